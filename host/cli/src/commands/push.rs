//! `hookwell push`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use hookwell_author::{self as author, MANIFEST};
use hookwell_host::{Component, Language, Script};
use hookwell_runtime::{Dirs, SCHEME};
use oci_client::Reference;

use crate::registry::{self, Registry};
use crate::signature::{self, Key, Signed};

#[derive(clap::Args)]
#[command(
    allow_missing_positional = true,
    after_help = "Examples:
  hookwell push oci://registry.example/team/my-guard           Build the extension here, and tag it with its version
  hookwell push my-guard.py oci://registry.example/team/my-guard:latest
  hookwell push oci://registry.example/team/my-guard --sign ~/.ssh/id_ed25519"
)]
pub(crate) struct Args {
    /// A script or a component [default: the extension in this folder, which is built first]
    file: Option<PathBuf>,
    /// Where it goes. The default tag is the extension's version
    #[arg(value_name = "oci://REF")]
    reference: String,
    /// Sign it with this SSH key. For a key in your SSH agent, name its .pub file
    #[arg(long, value_name = "KEY")]
    sign: Option<PathBuf>,
    /// Replace a version that is already there with other code, or another's signature with yours
    #[arg(long)]
    force: bool,
}

pub(crate) async fn run(dirs: &Dirs, args: Args) -> Result<()> {
    let push = async {
        let is_file = args.sign.is_some() && Path::new(&args.reference).is_file();
        ensure!(
            !is_file,
            "that is no registry; to put a signature beside the file, run `hookwell sign FILE --key KEY`"
        );
        let named = registry::parse(&args.reference)?;
        ensure!(named.digest().is_none(), "a digest follows from the content; give a tag");
        let key = args.sign.as_deref().map(Key::open).transpose()?;
        let component = component(dirs, args.file.as_deref()).await?;
        let signed = key.map(|key| key.sign(&component)).transpose()?;
        let beside = args.file.as_ref().and_then(|file| std::fs::read_to_string(signature::beside(file)).ok());
        let signed = signed.or_else(|| Signed::checked(&component, beside?).ok());
        let tag = named.tag().filter(|_| registry::names_version(&args.reference));
        let tag = tag.map_or_else(|| registry::tag_of(&component.manifest().version), Into::into);
        let reference = Reference::with_tag(named.registry().into(), named.repository().into(), tag);
        let registry = Registry::open(reference.clone(), "pull,push").await?;
        if let Some(tag) = registry.tag_other_than(&component).filter(|_| signed.is_some()) {
            bail!("it has version {}, so users would refuse it under the tag {tag}", component.manifest().version);
        }
        let digest = registry.push(&component, signed.as_ref(), args.force).await?;
        if let Some(Signed { signer, .. }) = signed {
            eprintln!("Signed by {}.", signature::describe(&signer));
        } else if registry.has_signatures().await
            && registry.signature_of(&component).await.is_ok_and(|it| it.is_none())
        {
            eprintln!(
                "warning: other releases are signed, so their users will refuse this one. Push it again with --sign."
            );
        }
        Ok(format!("{SCHEME}{}@{digest}", reference.whole()))
    };
    let what = args.file.as_ref().map_or("this extension".into(), |file| file.to_string_lossy());
    let pinned = push.await.with_context(|| format!("cannot push {what} to {}", args.reference))?;
    Ok(say!("{pinned}")?)
}

/// A script or a component, or else the extension in this folder.
pub(super) async fn component(dirs: &Dirs, file: Option<&Path>) -> Result<Component> {
    Ok(match file {
        Some(file) if Language::of(file).is_some() => author::load_script(dirs, Script::from_file(file)?).await?,
        Some(file) => Component::from_file(file)?,
        None if Path::new(MANIFEST).exists() => author::current(dirs, ".".as_ref()).await?,
        None => bail!("there is no {MANIFEST} here; name the script or the component before the reference"),
    })
}
