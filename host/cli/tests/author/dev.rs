//! `hookwell dev`, and what an interruption leaves.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::rig::{Rig, has};

/// A process whose lines are read as they come. It is killed when this is dropped.
struct Running(Child, Receiver<String>);

impl Running {
    fn start(mut command: Command) -> Self {
        let ((reader, writer), (sender, lines)) = (std::io::pipe().unwrap(), channel());
        let child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        std::thread::spawn(move || BufReader::new(reader).lines().try_for_each(|line| sender.send(line.unwrap())));
        Self(child, lines)
    }

    /// All that it prints up to the end of its next round. The first may have to install a toolchain.
    fn round(&self) -> String {
        let lines = std::iter::repeat_with(|| self.1.recv_timeout(Duration::from_secs(600)).unwrap() + "\n");
        lines.take_while(|line| !line.starts_with("Watching")).collect()
    }

    fn interrupt(&mut self) {
        kill(Pid::from_raw(self.0.id() as i32), Signal::SIGINT).unwrap();
        assert_eq!(self.0.wait().unwrap().code(), Some(130));
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
    }
}

#[test]
fn dev_tests_again_on_every_save_and_outlives_errors() {
    let rig = Rig::new("c", "guard");
    let mut dev = Running::start(rig.command(&["dev"]));
    has(&dev.round(), &["1 scenario passed"]);
    for (file, old, new, part) in [
        ("src/extension.c", "hw_pass()", "hw_ask(\"Sure?\"", "src/extension.c:11"),
        ("src/extension.c", "\"Sure?\"", "\"Sure?\")", "+ \"ask\""),
        ("tests/guard.toml", "\"pass\"", "\"ask\"", "1 scenario passed"),
        ("hookwell.toml", "grants", "grant", "hookwell.toml, line 5"),
        ("hookwell.toml", "grant", "grants", "1 scenario passed"),
    ] {
        // As many editors save. A round that a build's own files started would be out of step here.
        rig.write(".saving", rig.read(file).replace(old, new));
        std::fs::rename(rig.path(".saving"), rig.path(file)).unwrap();
        has(&dev.round(), &[part]);
    }
    dev.interrupt();
}

#[test]
fn dev_follows_a_script_and_its_scenario() {
    let rig = Rig::empty();
    rig.ok(&["new", "guard.js"]);
    let mut dev = Running::start(rig.command(&["dev", "guard.js"]));
    has(&dev.round(), &["1 scenario passed"]);
    for (file, old, new, part) in [
        ("guard.js", "return deny", "return denny", "guard.js:11: `denny` is not defined"),
        ("guard.js", "denny(\"Running `forbidden`", "deny(\"That", "reason does not contain"),
        ("guard.test.toml", "contains = \"forbidden\"", "contains = \"That\"", "1 scenario passed"),
    ] {
        rig.write(".saving", rig.read(file).replace(old, new));
        std::fs::rename(rig.path(".saving"), rig.path(file)).unwrap();
        has(&dev.round(), &[part]);
    }
    dev.interrupt();
}

#[test]
fn an_interrupted_installation_ends_its_installer_and_starts_again() {
    let rig = Rig::new("c", "guard");
    rig.drop_cache();
    let build_with_python = |script: &str| {
        rig.write("../bin/python3", format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(rig.path("../bin/python3"), PermissionsExt::from_mode(0o755)).unwrap();
        let mut build = rig.command(&["build"]);
        build.env("PATH", rig.path("../bin")).env("PID_FILE", rig.path("../pid"));
        build
    };
    let mut build = Running::start(build_with_python(": > half; echo $$ > \"$PID_FILE\"; exec /bin/sleep 600"));
    let pid = loop {
        assert!(build.0.try_wait().unwrap().is_none(), "{:?}", build.1.iter().collect::<Vec<_>>());
        match std::fs::read_to_string(rig.path("../pid")).unwrap_or_default().trim().parse() {
            Ok(pid) => break Pid::from_raw(pid),
            Err(_) => std::thread::sleep(Duration::from_millis(10)),
        }
    };
    build.interrupt();
    assert!(kill(pid, None).is_err(), "the installer lives on");

    let again = crate::rig::exits(1, &mut build_with_python("[ -e half ] || echo 'a clean start'; exit 1"));
    has(&again, &["Installing zig", "a clean start"]);
}
