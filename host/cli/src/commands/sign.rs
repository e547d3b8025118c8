//! `hookwell sign`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use hookwell_host::files::{self, Care};
use hookwell_runtime::Dirs;

use crate::signature::{self, Key, Signed};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookwell sign my-guard.py --key ~/.ssh/id_ed25519            Write my-guard.py.sig
  hookwell sign dist/my-guard.wasm --key ~/.ssh/id_ed25519.pub  The same with the key in your SSH agent")]
pub(crate) struct Args {
    /// A script or a component
    file: PathBuf,
    /// Your SSH key. For a key in your SSH agent, name its .pub file
    #[arg(long)]
    key: PathBuf,
}

pub(crate) async fn run(dirs: &Dirs, args: Args) -> Result<()> {
    let sign = async {
        let (key, component) = (Key::open(&args.key)?, super::push::component(dirs, Some(&args.file)).await?);
        let (Signed { text, signer }, path) = (key.sign(&component)?, signature::beside(&args.file.canonicalize()?));
        files::write(&path, text.as_bytes(), Care::Shared)?;
        anyhow::Ok(say!("Signed by {}. Publish {} beside it.", signature::describe(&signer), path.display())?)
    };
    sign.await.with_context(|| format!("cannot sign {}", args.file.display()))
}
