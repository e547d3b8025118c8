//! Opens files whatever stands in their place, and stages new ones so that a kill leaves nothing for good.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;

use tempfile::NamedTempFile;

const STAGED_PREFIX: &str = ".hookwell-";
const STAGED_SUFFIX: &str = ".staged";

/// Opens a file for reading. See [`open_with`].
pub fn open(path: &Path) -> io::Result<File> {
    open_with(path, File::options().read(true))
}

/// Reads a whole text file. See [`open_with`].
pub fn read_to_string(path: &Path) -> io::Result<String> {
    io::read_to_string(open(path)?)
}

/// Opens a file, and never waits for the other end of a named pipe. The error is `NotFound` only if the
/// file is really absent, and not if a link on the way to it leads nowhere.
pub fn open_with(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    #[cfg(unix)]
    {
        use nix::fcntl::OFlag;
        std::os::unix::fs::OpenOptionsExt::custom_flags(options, (OFlag::O_NONBLOCK | OFlag::O_NOCTTY).bits());
    }
    match options.open(path) {
        Ok(file) => refuse_pipe(&file.metadata()?).map(|()| file),
        Err(error) if error.kind() == ErrorKind::NotFound => refuse_broken_link(path).and(Err(error)),
        Err(error) => fs::metadata(path).map_or(Ok(()), |found| refuse_pipe(&found)).and(Err(error)),
    }
}

/// Whether there is a file, without opening it. A named pipe or a broken link is an error.
pub fn exists(path: &Path) -> io::Result<bool> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => refuse_broken_link(path).map(|()| false),
        found => refuse_pipe(&found?).map(|()| true),
    }
}

#[cfg(unix)]
fn refuse_pipe(metadata: &fs::Metadata) -> io::Result<()> {
    if std::os::unix::fs::FileTypeExt::is_fifo(&metadata.file_type()) {
        return Err(io::Error::new(ErrorKind::InvalidInput, "it is a named pipe, not a file; delete it"));
    }
    Ok(())
}

#[cfg(not(unix))]
fn refuse_pipe(_: &fs::Metadata) -> io::Result<()> {
    Ok(())
}

/// Fails if a path that was not found ends at a link.
fn refuse_broken_link(path: &Path) -> io::Result<()> {
    match path.ancestors().find_map(|part| Some((part, part.symlink_metadata().ok()?))) {
        Some((link, found)) if found.is_symlink() && !link.exists() => {
            let (target, link) = (fs::read_link(link)?, link.display());
            let cause = format!("{link} is a link to {}, which does not exist", target.display());
            Err(io::Error::other(format!("{cause}; restore that, or delete the link")))
        }
        _ => Ok(()),
    }
}

/// A new file in `folder`, to be filled and then renamed. It is locked for as long as its writer lives.
pub fn stage(folder: &Path, builder: &mut tempfile::Builder<'_, '_>) -> io::Result<NamedTempFile> {
    loop {
        let file = builder.prefix(STAGED_PREFIX).suffix(STAGED_SUFFIX).tempfile_in(folder)?;
        // Until it is locked, another process may take it for a leftover.
        if !matches!(file.as_file().try_lock(), Err(TryLockError::WouldBlock)) && file.path().try_exists()? {
            return Ok(file);
        }
    }
}

/// The name for a file that is staged in another way. Lock it for as long as it is written.
pub(crate) fn staged_name(unique: &str) -> String {
    [STAGED_PREFIX, unique, STAGED_SUFFIX].concat()
}

/// Removes the file if it was staged by a process that was then killed, and tells whether it did.
pub fn remove_if_left_over(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name.starts_with(STAGED_PREFIX)
        && name.ends_with(STAGED_SUFFIX)
        && open_with(path, File::options().write(true))
            .is_ok_and(|file| file.try_lock().is_ok() && fs::remove_file(path).is_ok())
}

/// The same for all of a folder.
pub fn remove_leftovers(folder: &Path) {
    fs::read_dir(folder).into_iter().flatten().flatten().for_each(|entry| _ = remove_if_left_over(&entry.path()));
}

/// Whether a folder is on anything but Linux's own file systems: a memory stick, or a Mac's or Windows's folder that
/// a container or WSL has mounted.
#[cfg(target_os = "linux")]
pub(crate) fn may_ignore_case(folder: &Path) -> bool {
    use nix::sys::statfs::{BTRFS_SUPER_MAGIC, EXT4_SUPER_MAGIC, OVERLAYFS_SUPER_MAGIC, TMPFS_MAGIC};

    // nix has no name for it with musl.
    const XFS: nix::sys::statfs::FsType = nix::sys::statfs::FsType(0x5846_5342);
    let own = [EXT4_SUPER_MAGIC, BTRFS_SUPER_MAGIC, XFS, OVERLAYFS_SUPER_MAGIC, TMPFS_MAGIC];
    nix::sys::statfs::statfs(folder).is_ok_and(|found| !own.contains(&found.filesystem_type()))
}
