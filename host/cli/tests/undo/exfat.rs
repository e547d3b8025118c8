//! A file system that ignores case, in an image file. As on a Mac, it keeps the spelling that a file was made with.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

/// It is unmounted and detached when it is dropped, also after a failure.
pub(crate) struct Exfat {
    device: String,
    folder: PathBuf,
}

impl Exfat {
    pub(crate) fn mount(image: &Path, folder: &Path) -> Self {
        File::create(image).unwrap().set_len(64 << 20).unwrap();
        run(tool("mkfs.exfat").arg(image));
        let disk = Self { device: run(tool("losetup").args(["--find", "--show"]).arg(image)), folder: folder.into() };
        run(tool("mount.exfat-fuse").arg(&disk.device).arg(folder));
        disk
    }
}

impl Drop for Exfat {
    fn drop(&mut self) {
        let unmounted = tool("umount").arg("--lazy").arg(&self.folder).status();
        let detached = tool("losetup").args(["--detach", &self.device]).status();
        let is_done = [unmounted, detached].into_iter().all(|status| status.is_ok_and(|it| it.success()));
        assert!(is_done || std::thread::panicking(), "{} is still in use", self.device);
    }
}

/// FUSE remembers each spelling of a file for a second, and so shows even git an old size. A Mac does not.
pub(crate) fn settle() {
    std::thread::sleep(std::time::Duration::from_millis(1_100));
}

/// `scripts/get-tools` unpacks those that the machine lacks.
fn tool(name: &str) -> Command {
    let unpacked = Path::new(env!("CARGO_TARGET_TMPDIR")).join("../tools/exfat");
    let mut command = Command::new(name);
    command.env("PATH", format!("{}:{}:/usr/sbin:/sbin", unpacked.display(), std::env::var("PATH").unwrap()));
    command.env("LD_LIBRARY_PATH", unpacked);
    command
}

#[track_caller]
fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap().trim().into()
}
