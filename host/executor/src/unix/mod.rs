//! Sessions, signals and pipes.

#[cfg(target_os = "linux")]
pub(crate) mod confine;
mod exit;
#[cfg(target_os = "linux")]
mod lifeline;
mod pipes;
mod spawn;
mod table;
mod tree;

use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use nix::libc;
use tokio::signal::unix::{SignalKind, signal as listen};

use self::exit::Exit;
use self::pipes::{Input, Output};
use self::spawn::Role;
pub(crate) use self::tree::Tree;
use crate::Command;

/// What a run awaits.
pub(crate) struct Child {
    pub(crate) exit: Exit,
    pub(crate) input: Input,
    pub(crate) output: Output,
    pub(crate) errors: Output,
    /// It must be served while a confined child runs.
    #[cfg(target_os = "linux")]
    pub(crate) warden: Option<std::sync::Arc<confine::Warden>>,
}

pub(crate) fn spawn(command: &Command) -> io::Result<(Tree, Child)> {
    // All that can fail comes first, so that no process is left without an owner.
    let (input, stdin) = Input::new(&command.stdin)?;
    let (output, stdout) = Output::new()?;
    let (errors, stderr) = Output::new()?;
    #[cfg(target_os = "linux")]
    let lifeline = lifeline::Lifeline::new()?;
    let stdio = [stdin.into(), stdout.into(), stderr.into()];
    #[cfg(target_os = "linux")]
    if let Some(confinement) = &command.confinement {
        let (cell, command) = confine::Cell::prepare(confinement, command)?;
        let leader = spawn::spawn(&command, Role::Confined(&cell), stdio)?;
        let tree = Tree::new(leader, [output.pipe(), errors.pipe()], lifeline.tie(leader));
        return Ok((
            tree,
            Child { exit: Exit(leader), input, output, errors, warden: Some(cell.watch(leader).into()) },
        ));
    }
    let leader = spawn::spawn(command, Role::Supervised, stdio)?;
    let tree = Tree::new(
        leader,
        [output.pipe(), errors.pipe()],
        #[cfg(target_os = "linux")]
        lifeline.tie(leader),
    );
    let child = Child {
        exit: Exit(leader),
        input,
        output,
        errors,
        #[cfg(target_os = "linux")]
        warden: None,
    };
    Ok((tree, child))
}

pub(crate) fn detach(command: &Command) -> io::Result<()> {
    // A file takes input of any size at once, where a pipe would need this process to stay and write.
    // The packages run with glibc 2.17, which lacks this call.
    #[cfg(target_os = "linux")]
    let mut stdin = File::from(rustix::fs::memfd_create("stdin", rustix::fs::MemfdFlags::CLOEXEC)?);
    #[cfg(not(target_os = "linux"))]
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(&command.stdin)?;
    stdin.rewind()?;
    let null = File::options().write(true).open("/dev/null")?;
    let (sender, receiver) = std::sync::mpsc::sync_channel(1);
    std::thread::Builder::new().name("hookwell-reaper".into()).spawn(move || receiver.recv().map(exit::reap))?;
    let child = spawn::spawn(command, Role::Detached, [stdin.into(), null.try_clone()?.into(), null.into()])?;
    sender.send(child).map_err(io::Error::other)
}

pub(crate) fn signal(status: ExitStatus) -> Option<i32> {
    status.signal()
}

pub(crate) async fn termination() -> io::Result<i32> {
    let mut terminate = listen(SignalKind::terminate())?;
    let mut interrupt = listen(SignalKind::interrupt())?;
    let mut hangup = listen(SignalKind::hangup())?;
    Ok(tokio::select! {
        _ = terminate.recv() => libc::SIGTERM,
        _ = interrupt.recv() => libc::SIGINT,
        _ = hangup.recv() => libc::SIGHUP,
    })
}
