//! `hookwell push`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use hookwell_host::{Component, Manifest};
use oci_client::Reference;

use super::say;
use crate::files;
use crate::registry::{self, Registry, SCHEME};

#[derive(clap::Args)]
#[command(
    allow_missing_positional = true,
    after_help = "Examples:
  hookwell push oci://registry.example/team/my-guard           What `hookwell build` made here, tagged with its version
  hookwell push my_guard.wasm oci://registry.example/team/my-guard:latest"
)]
pub(crate) struct Args {
    /// The component [default: dist/NAME.wasm]
    file: Option<PathBuf>,
    /// Where it goes. The default tag is the extension's version
    #[arg(value_name = "oci://REF")]
    reference: String,
}

pub(crate) async fn run(args: Args) -> Result<()> {
    let file = args.file.map_or_else(built_here, Ok)?;
    let push = async {
        let (component, named) = (Component::from_file(&file)?, registry::parse(&args.reference)?);
        ensure!(named.digest().is_none(), "a digest follows from the content; give a tag");
        let has_tag = args.reference.rsplit('/').next().is_some_and(|name| name.contains(':'));
        // A tag can hold no `+`.
        let tag =
            named.tag().filter(|_| has_tag).map_or_else(|| component.manifest().version.replace('+', "_"), Into::into);
        let reference = Reference::with_tag(named.registry().into(), named.repository().into(), tag);
        let digest = Registry::open(reference.clone()).await?.push(&component).await?;
        Ok(format!("{SCHEME}{}@{digest}", reference.whole()))
    };
    let pinned = push.await.with_context(|| format!("cannot push {} to {}", file.display(), args.reference))?;
    Ok(say!("{pinned}")?)
}

fn built_here() -> Result<PathBuf> {
    let Some(text) = files::read_text("hookwell.toml".as_ref())? else {
        bail!("there is no hookwell.toml here; name the component's file before the reference")
    };
    let path = PathBuf::from(format!("dist/{}.wasm", text.parse::<Manifest>()?.name()));
    ensure!(path.exists(), "there is no {}; run `hookwell build` first", path.display());
    Ok(path)
}
