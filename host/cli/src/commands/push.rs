//! `hookwell push`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hookwell_author::{self as author, MANIFEST};
use hookwell_host::{Component, Language, Script};
use hookwell_runtime::{Dirs, SCHEME};
use oci_client::Reference;

use crate::registry::{self, Registry};

#[derive(clap::Args)]
#[command(
    allow_missing_positional = true,
    after_help = "Examples:
  hookwell push oci://registry.example/team/my-guard           Build the extension here, and tag it with its version
  hookwell push my-guard.py oci://registry.example/team/my-guard:latest"
)]
pub(crate) struct Args {
    /// A script or a component [default: the extension in this folder, which is built first]
    file: Option<PathBuf>,
    /// Where it goes. The default tag is the extension's version
    #[arg(value_name = "oci://REF")]
    reference: String,
    /// Replace a version that is already there with other code
    #[arg(long)]
    force: bool,
}

pub(crate) async fn run(dirs: &Dirs, args: Args) -> Result<()> {
    let push = async {
        let named = registry::parse(&args.reference)?;
        ensure!(named.digest().is_none(), "a digest follows from the content; give a tag");
        let component = match &args.file {
            Some(file) if Language::of(file).is_some() => author::load_script(dirs, Script::from_file(file)?).await?,
            Some(file) => Component::from_file(file)?,
            None if Path::new(MANIFEST).exists() => author::current(dirs, ".".as_ref()).await?,
            None => anyhow::bail!("there is no {MANIFEST} here; name the script or the component before the reference"),
        };
        let tag = named.tag().filter(|_| registry::names_version(&args.reference));
        let tag = tag.map_or_else(|| registry::tag_of(&component.manifest().version), Into::into);
        let reference = Reference::with_tag(named.registry().into(), named.repository().into(), tag);
        let digest = Registry::open(reference.clone(), "pull,push").await?.push(&component, args.force).await?;
        Ok(format!("{SCHEME}{}@{digest}", reference.whole()))
    };
    let what = args.file.as_ref().map_or("this extension".into(), |file| file.to_string_lossy());
    let pinned = push.await.with_context(|| format!("cannot push {what} to {}", args.reference))?;
    Ok(say!("{pinned}")?)
}
