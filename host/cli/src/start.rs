//! Starts the program in place of Rust's own code for that, which reads `/proc/self/maps` only so that it can name
//! a stack overflow. That takes a thirtieth of a hook's time. The rest of what Rust does is done here.
#![expect(unsafe_code, reason = "it is C's `main`")]

use std::os::fd::{AsRawFd, IntoRawFd};
use std::process::ExitCode;

use nix::libc;

#[unsafe(no_mangle)]
extern "C" fn main() -> libc::c_int {
    // SAFETY: it installs no handler. A write to a closed pipe then fails, and does not end the process.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    // A file that took the place of a closed standard stream would get what is printed.
    let null = || std::fs::File::options().read(true).write(true).open("/dev/null").ok();
    while null().filter(|file| file.as_raw_fd() <= libc::STDERR_FILENO).map(IntoRawFd::into_raw_fd).is_some() {}
    let code = std::panic::catch_unwind(crate::main).unwrap_or(101.into());
    std::process::exit((0..=u8::MAX).find(|&it| ExitCode::from(it) == code).map_or(1, Into::into))
}
