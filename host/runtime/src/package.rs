//! The files that a wheel, an npm package or an archive installs. A build from source is one program, with none.
//!
//! ```text
//! bin/hookwell                  the small program, which answers events
//! libexec/hookwell/hookwell     the whole program, for everything else
//! libexec/hookwell/compiled/    the bundled extensions' machine code
//! libexec/hookwell/LANGUAGE-interpreter/
//! ```

use std::convert::Infallible;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use hookwell_host::files::FileError;

use crate::{Error, Result};

const SMALL: &str = "bin/hookwell";
const FOLDER: &str = "libexec/hookwell";

static OWN: OnceLock<Option<Package>> = OnceLock::new();

#[derive(Debug)]
pub struct Package {
    prefix: PathBuf,
    /// Whether this process is the small program.
    is_small: bool,
}

impl Package {
    /// One that is yet to be filled.
    pub fn at(prefix: PathBuf) -> Self {
        Self { prefix, is_small: false }
    }

    /// The one that this process is part of.
    pub fn own() -> Option<&'static Self> {
        OWN.get_or_init(|| Self::of_whole_program(&running().ok()?)).as_ref()
    }

    fn of_whole_program(program: &Path) -> Option<Self> {
        let folder = program.parent().filter(|folder| folder.ends_with(FOLDER))?;
        Some(Self::at(folder.ancestors().nth(2)?.into())).filter(|it| it.small_program().is_file())
    }

    /// Only the small program calls this, before anything else.
    pub fn of_small_program() -> Result<&'static Self> {
        let program = running()?;
        let around = |path: &Path| Self { prefix: path.ancestors().nth(2).unwrap_or(path).into(), is_small: true };
        let trusted = |path: &Path| Some(around(path)).filter(|it| is_trusted(&program, &it.folder()));
        // Where `bin` is a link to another folder, only the path that was used leads to `libexec`.
        let Some(package) = trusted(&program).or_else(|| trusted(&started_as()?)) else {
            return Err(Error::HalfInstalled { folder: around(&program).folder(), program });
        };
        Ok(OWN.get_or_init(|| Some(package)).as_ref().expect("nothing has looked for the package yet"))
    }

    pub fn small_program(&self) -> PathBuf {
        self.prefix.join(SMALL)
    }

    pub fn whole_program(&self) -> PathBuf {
        self.folder().join("hookwell")
    }

    /// It is trusted as the programs are, since whoever can write there can replace one of them.
    pub fn folder(&self) -> PathBuf {
        self.prefix.join(FOLDER)
    }

    pub fn compiled(&self) -> PathBuf {
        self.folder().join("compiled")
    }

    pub(crate) fn is_small(&self) -> bool {
        self.is_small
    }

    /// Becomes the whole program, with the same arguments.
    pub fn hand_over(&self) -> Result<Infallible> {
        let mut whole = std::process::Command::new(self.whole_program());
        whole.args(std::env::args_os().skip(1));
        #[cfg(unix)]
        let error = std::os::unix::process::CommandExt::exec(&mut whole);
        #[cfg(not(unix))]
        let error = whole.status().map_or_else(|error| error, |it| std::process::exit(it.code().unwrap_or(1)));
        Err(FileError::io("start", &self.whole_program())(error).into())
    }
}

/// The program that users and agents start.
pub fn own_program() -> Result<PathBuf> {
    Package::own().map_or_else(running, |package| Ok(package.small_program()))
}

/// Linux tells the real path. macOS tells the one by which the program was started, which may be a link.
fn running() -> Result<PathBuf> {
    let real =
        |path: PathBuf| -> io::Result<_> { if cfg!(target_os = "linux") { Ok(path) } else { path.canonicalize() } };
    Ok(std::env::current_exe().and_then(real).map_err(FileError::io("find", "Hookwell's own program".as_ref()))?)
}

fn started_as() -> Option<PathBuf> {
    #[cfg(target_os = "linux")]
    let path = rustix::param::linux_execfn().to_str().ok()?;
    #[cfg(not(target_os = "linux"))]
    let path = std::env::current_exe().ok()?;
    std::path::absolute(path).ok()
}

/// A copy of the small program in `/tmp/somewhere` must not run what another user has put in `/tmp/libexec`.
fn is_trusted(program: &Path, folder: &Path) -> bool {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let Ok(program) = program.metadata() else { return false };
        let owners = [0, nix::unistd::geteuid().as_raw(), program.uid()];
        // Some file systems show every file as one that all may write.
        let is_sound = |it: std::fs::Metadata| {
            owners.contains(&it.uid()) && (it.is_symlink() || it.mode() & !program.mode() & 0o002 == 0)
        };
        let mut both = folder.ancestors().take(2);
        both.all(|it| it.symlink_metadata().is_ok_and(is_sound) && it.metadata().is_ok_and(is_sound))
    }
    #[cfg(not(unix))]
    {
        program.is_file() && folder.is_dir()
    }
}
