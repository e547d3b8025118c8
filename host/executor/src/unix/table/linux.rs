//! Processes, from `/proc`.
#![expect(unsafe_code, reason = "nix has no pidfd_send_signal")]

use std::fs::{self, File};
use std::io::Read;
use std::os::fd::AsRawFd;

use nix::libc;
use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, getpid};

use super::Process;

pub(in crate::unix) fn all() -> Vec<Process> {
    // The `/proc` of another pid namespace has ids that mean other processes here.
    if !fs::read_link("/proc/self").is_ok_and(|own| own.as_os_str() == getpid().to_string().as_str()) {
        return Vec::new();
    }
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| find(Pid::from_raw(entry.file_name().to_str()?.parse().ok()?))).collect()
}

/// Signals this very process, and never a later one with its id.
pub(in crate::unix) fn signal(process: &Process, signal: Signal) {
    // Opened before the check, so that it refers to the process that was checked.
    let pidfd = crate::unix::exit::pidfd(process.id);
    if !find(process.id).is_some_and(|now| now.is(process)) {
        return;
    }
    if let Ok(pidfd) = pidfd {
        let no_info = std::ptr::null::<libc::siginfo_t>();
        // SAFETY: the descriptor is open, and the call allows a null `info`.
        unsafe { libc::syscall(libc::SYS_pidfd_send_signal, pidfd.as_raw_fd(), signal as libc::c_int, no_info, 0) };
    } else {
        let _ = kill(process.id, signal);
    }
}

pub(in crate::unix) fn find(id: Pid) -> Option<Process> {
    let mut stat = [0; 1024];
    let length = File::open(format!("/proc/{id}/stat")).ok()?.read(&mut stat).ok()?;
    // The name before these fields is the process's to choose, and may hold spaces, brackets and any byte.
    let after_name = stat[..length].rsplit(|&byte| byte == b')').next()?;
    let fields: Vec<&str> = str::from_utf8(after_name).ok()?.split_ascii_whitespace().take(20).collect();
    let [state, parent, group, session, .., threads, _, born] = <[&str; 20]>::try_from(fields).ok()?;
    let pid = |field: &str| field.parse().ok().map(Pid::from_raw);
    Some(Process {
        id,
        born: born.parse().ok()?,
        parent: pid(parent)?,
        group: pid(group)?,
        session: pid(session)?,
        // A process whose first thread has ended shows as a zombie while the others run.
        zombie: matches!(state, "Z" | "X") && matches!(threads, "0" | "1"),
    })
}
