//! What a confined process can do, in real processes. Each refusal has a control that is not confined.
#![cfg(target_os = "linux")]

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use common::{Scratch, eventually};
use hookwell_executor::{Command, Confinement, Outcome};

/// `work` may be read, `work/out` changed, `work/a/key` is hidden, and `other` was not granted.
struct Site(Scratch);

impl Site {
    fn new() -> Self {
        let site = Self(Scratch::new());
        for folder in ["work/out", "work/a/b", "other"] {
            fs::create_dir_all(site.path(folder)).unwrap();
        }
        for file in ["work/file", "work/a/key", "work/a/b/file", "work/out/file", "other/file"] {
            site.0.write(file, "text");
        }
        site
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.0.path().canonicalize().unwrap().join(name)
    }

    fn confined(&self, script: &str) -> Command {
        let mut confinement = Confinement::default();
        (confinement.read, confinement.write) = (vec![self.path("work")], vec![self.path("work/out")]);
        confinement.hidden = vec![self.path("work/a/key")];
        self.0.sh(script).confine(confinement)
    }
}

async fn is_refused(script: &str) {
    let site = Site::new();
    let confined = site.confined(script).run().await;
    assert!(confined.exit_code.is_some_and(|code| code != 0), "{script}: {confined:?}");
    let control = site.0.sh(script).run().await;
    assert_eq!(control.exit_code, Some(0), "the control of {script}: {}", control.stderr.text());
}

fn python(code: &str) -> String {
    format!("python3 -c 'import ctypes, fcntl, os, resource, socket; c = ctypes.CDLL(None); {code}'")
}

#[tokio::test]
async fn files_outside_its_grant_cannot_be_read_or_changed() {
    for script in [
        "cat other/file",
        "ls other",
        "cat work/a/key",
        "ln work/a/key work/out/key",
        "ln -s ../a/key work/out/key; cat work/out/key",
        "ln -sf ../../other/file work/out/link; echo a > work/out/link",
        "cat /proc/self/cwd/other/file",
        "echo a > work/file",
        "echo a > work/new",
        "rm work/file",
        "mv work/file work/out/moved",
        "chmod 600 work/file",
        "chmod 600 other/file",
        "ln -sf ../file work/out/link; chmod 600 work/out/link",
        "touch -d 2001-01-01 work/file",
        "chgrp $(id -g) work/file",
        &python(r#"os.truncate("work/file", 0)"#),
        &python(r#"os.open("work/file", os.O_RDONLY | os.O_TRUNC)"#),
        &python(r#"os.fchmod(os.open("work/file", os.O_RDONLY), 0o600)"#),
        &python(r#"os.chmod("/proc/self/fd/%d" % os.open("other/file", os.O_PATH), 0o600)"#),
    ] {
        is_refused(script).await;
    }
}

#[tokio::test]
async fn other_processes_and_the_kernels_stores_are_out_of_reach() {
    for script in [
        "kill -0 $PPID",
        "cat /proc/$PPID/environ",
        "ls /proc/$PPID/fd/0/ /proc/$PPID/cwd/. 2>/dev/null | grep -q .",
        "renice -n $(nice) -p $PPID",
        &format!("exec {}", python("resource.prlimit(os.getppid(), resource.RLIMIT_NOFILE)")),
        &format!("exec {}", python("os.sched_setaffinity(os.getppid(), os.sched_getaffinity(os.getppid()))")),
        &python("socket.socketpair(type=socket.SOCK_DGRAM)"),
        &python("socket.socket(socket.AF_NETLINK, socket.SOCK_RAW)"),
        &python("segment = c.shmget(0, 1, 0o600); assert segment >= 0; c.shmctl(segment, 0, None)"),
    ] {
        is_refused(script).await;
    }
}

#[tokio::test]
async fn ordinary_work_goes_on() {
    let site = Site::new();
    let script = format!(
        r#"set -e
        cat work/file work/a/b/file /etc/passwd > /dev/null; ls work/a; echo a > /dev/stderr
        cd work/out; mkdir -p c/d; mv file c/d; ln -s c/d/file link; chmod 640 link; touch -d 2001-01-01 link; touch -h link
        cd "$TMPDIR"; printf '#!/bin/sh\necho ran' > script; chmod +x script; cp -a script copy; ./copy
        sleep 600 & kill $!; setsid sleep 600 & sleep 0.1; kill $!; nice -n 1 true
        {}"#,
        python("socket.socketpair(); os.sched_setaffinity(os.getpid(), os.sched_getaffinity(0))")
    );
    let finished = site.confined(&script).run().await;
    assert_eq!(
        (finished.exit_code, &*finished.stdout.text()),
        (Some(0), "b\nkey\nran\n"),
        "{}",
        finished.stderr.text()
    );
    let found = site.path("work/out/c/d/file").metadata().unwrap();
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&found) & 0o777, 0o640);
    assert!(found.modified().unwrap().elapsed().unwrap().as_secs() > 20 * 365 * 86_400);
}

#[tokio::test]
async fn its_temp_folder_is_its_own_and_goes_with_it() {
    let site = Site::new();
    for script in ["echo $TMPDIR", "echo $TMPDIR; mkdir -p $TMPDIR/a/b; chmod 0 $TMPDIR/a"] {
        let temp = site.confined(script).run().await.stdout.text().trim().to_owned();
        assert!(temp.contains("hookwell-"), "{temp}");
        eventually(|| (!Path::new(&temp).exists()).then_some(()));
    }
}

#[tokio::test]
async fn a_granted_path_with_a_link_in_it_gives_nothing() {
    let (site, mut confinement) = (Site::new(), Confinement::default());
    std::os::unix::fs::symlink("../other", site.path("work/link")).unwrap();
    confinement.read = vec![site.path("work/link"), site.path("work/link/file")];
    assert_eq!(site.0.sh("cat other/file").confine(confinement).run().await.exit_code, Some(1));
}

#[tokio::test]
async fn it_is_supervised_as_any_other() {
    let site = Site::new();
    let endless =
        site.confined("while :; do chmod 600 work/out/file; done").timeout(std::time::Duration::from_millis(300));
    assert_eq!(endless.run().await.outcome, Outcome::Timeout);
    assert_eq!(Command::new("./absent").confine(Confinement::default()).run().await.outcome, Outcome::SpawnError);
    assert!(site.confined("true").detach().is_err());
}
