//! `hookwell stage`: the files that a package or a crate carries and that git does not, made from this program.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap_complete::Shell;
use hookwell_host::files::{self, Care};
use hookwell_host::{Machine, precompile};
use hookwell_runtime::{Dirs, Package};

/// Where each shell looks, below a prefix such as `/usr/local`.
const COMPLETIONS: [(Shell, &str); 3] = [
    (Shell::Bash, "share/bash-completion/completions/hookwell"),
    (Shell::Fish, "share/fish/vendor_completions.d/hookwell.fish"),
    (Shell::Zsh, "share/zsh/site-functions/_hookwell"),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder that has `bin` and `libexec`
    folder: PathBuf,
    /// The folder is a copy of the repository, whose crates are to be packaged
    #[arg(long)]
    crates: bool,
}

pub(crate) async fn run(dirs: &Dirs, Args { folder, crates }: Args, whole: fn() -> clap::Command) -> Result<()> {
    let bundled = hookwell_bundled::ALL.iter().chain([hookwell_bundled::RULES]);
    if crates {
        for bundled in bundled {
            let file = format!("host/bundled/built/{}.wasm", bundled.name.replace('-', "_"));
            write(&folder.join(file), &bundled.component()?.bytes()?)?;
        }
        return write(&folder.join("host/author/sdks.txt"), hookwell_author::packed_sdks().as_bytes());
    }

    let package = Package::at(folder.clone());
    for bundled in bundled {
        let (name, code) = precompile(&bundled.component()?.bytes()?, Machine::Any)?;
        write(&package.compiled().join(name), &code)?;
    }
    hookwell_author::stage_interpreters(dirs, &package).await?;
    for (shell, file) in COMPLETIONS {
        write(&folder.join(file), super::completions(shell, whole())?.as_bytes())?;
    }
    let pages = folder.join("share/man/man1");
    std::fs::create_dir_all(&pages)?;
    Ok(clap_mangen::generate_to(whole(), pages)?)
}

fn write(path: &Path, content: &[u8]) -> Result<()> {
    Ok(files::write(path, content, Care::Shared)?)
}
