//! Linux's cheap way: the child borrows this process's memory until it execs, as in `posix_spawn`.
//!
//! `posix_spawn` itself can set neither a limit nor a subreaper, and `fork` costs more the more memory the host has.
#![expect(unsafe_code, reason = "no safe interface runs code between vfork and exec")]

use std::convert::Infallible;
use std::ffi::{CString, OsStr, c_char, c_int, c_uint, c_ulong, c_void};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::{AtomicI32, Ordering};
use std::{io, ptr};

use nix::errno::Errno;
use nix::libc;
use nix::sys::signal::{SigSet, SigmaskHow};
use nix::unistd::{Pid, chdir, dup2_stderr, dup2_stdin, dup2_stdout, setsid};

use super::{Limits, Role};
use crate::Command;

/// The child needs a few frames, and room for the dynamic linker to save the vector registers.
const STACK_BYTES: usize = 64 << 10;

/// Where a program is looked for if the child has no `PATH`.
const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// All that the child needs, made beforehand as it may not allocate.
struct Plan<'a> {
    candidates: Vec<CString>,
    args: Strings,
    variables: Strings,
    cwd: Option<CString>,
    stdio: [OwnedFd; 3],
    limits: Limits,
    role: Role<'a>,
    errno: AtomicI32,
}

/// C strings, and the null-terminated array that points to them.
struct Strings {
    pointers: Vec<*const c_char>,
    _owners: Vec<CString>,
}

impl Strings {
    fn new(parts: impl Iterator<Item = io::Result<CString>>) -> io::Result<Self> {
        let owners = parts.collect::<io::Result<Vec<_>>>()?;
        Ok(Self { pointers: owners.iter().map(|it| it.as_ptr()).chain([ptr::null()]).collect(), _owners: owners })
    }
}

pub(in crate::unix) fn spawn(command: &Command, role: Role, mut stdio: [OwnedFd; 3]) -> io::Result<Pid> {
    for fd in &mut stdio {
        // A copy is numbered 3 or more, where the child's `dup2` cannot overwrite it.
        if std::os::fd::AsRawFd::as_raw_fd(fd) <= 2 {
            *fd = fd.try_clone()?;
        }
    }
    let variables = command.variables()?;
    let path = variables.iter().find(|(name, _)| name == "PATH").map_or(DEFAULT_PATH.as_ref(), |(_, path)| &**path);
    let plan = Plan {
        candidates: candidates(&command.program, path)?,
        args: Strings::new([&command.program].into_iter().chain(&command.args).map(|arg| join(&[arg])))?,
        variables: Strings::new(variables.iter().map(|(name, value)| join(&[name, "=".as_ref(), value])))?,
        cwd: command.cwd.as_ref().map(|cwd| join(&[cwd.as_ref()])).transpose()?,
        stdio,
        limits: Limits::of(command)?,
        role,
        errno: AtomicI32::new(0),
    };
    let mut stack = Box::<[u8]>::new_uninit_slice(STACK_BYTES);
    let top = stack.as_mut_ptr_range().end.map_addr(|address| address & !15);
    let descriptors = if matches!(role, Role::Confined(_)) { libc::CLONE_FILES } else { 0 };
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD | descriptors;

    // One of our handlers must never run in the child, on memory that it shares with us.
    let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_SETMASK)?;
    // SAFETY: this thread is suspended until the child has exec'd or exited, so `plan` and `stack` outlive its use
    // of them. It writes only to that stack, to the plan's atomics and to this thread's `errno`.
    let child = Errno::result(unsafe { libc::clone(enter, top.cast(), flags, ptr::from_ref(&plan).cast_mut().cast()) });
    // It fails only for an invalid `how`.
    let _ = mask.thread_set_mask();

    let child = Pid::from_raw(child?);
    match plan.errno.load(Ordering::Acquire) {
        0 => Ok(child),
        errno => {
            let _ = crate::unix::exit::reap(child);
            Err(io::Error::from_raw_os_error(errno))
        }
    }
}

/// The paths to try in turn. The child does that, since a relative one depends on its working folder.
fn candidates(program: &OsStr, path: &OsStr) -> io::Result<Vec<CString>> {
    if program.is_empty() || program.as_bytes().contains(&b'/') {
        return Ok(vec![join(&[program])?]);
    }
    std::env::split_paths(path).map(|folder| join(&[folder.join(program).as_ref()])).collect()
}

fn join(parts: &[&OsStr]) -> io::Result<CString> {
    let mut bytes = Vec::with_capacity(parts.iter().map(|part| part.len()).sum::<usize>() + 1);
    parts.iter().for_each(|part| bytes.extend_from_slice(part.as_bytes()));
    CString::new(bytes).map_err(|_| io::Error::new(io::ErrorKind::InvalidInput, "the command contains a NUL byte"))
}

extern "C" fn enter(plan: *mut c_void) -> c_int {
    // SAFETY: `spawn` passed a `Plan`, and keeps it alive.
    let plan = unsafe { &*plan.cast::<Plan>() };
    let Err(errno) = exec(plan);
    plan.errno.store(errno as i32, Ordering::Release);
    127
}

/// Runs in the child, beside this process's other threads: it must not allocate, lock or panic.
fn exec(plan: &Plan) -> nix::Result<Infallible> {
    if let Role::Confined(cell) = plan.role {
        cell.enter()?;
    }
    setsid()?;
    if !matches!(plan.role, Role::Detached) {
        // Orphans then become children of this process rather than of init, and stay in the tree.
        // SAFETY: the call takes no pointer.
        unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as c_ulong) };
    }
    let [stdin, stdout, stderr] = &plan.stdio;
    dup2_stdin(stdin)?;
    dup2_stdout(stdout)?;
    dup2_stderr(stderr)?;
    // Descriptors that this process inherited may lack close-on-exec. Before Linux 5.9 those stay open.
    // SAFETY: the child has a descriptor table of its own, and uses none of these again.
    unsafe { libc::syscall(libc::SYS_close_range, 3, c_uint::MAX, 0) };
    if let Some(cwd) = &plan.cwd {
        chdir(cwd.as_c_str())?;
    }
    plan.limits.apply()?;
    for signal in 1..=libc::SIGRTMAX() {
        // SAFETY: the child has a table of handlers of its own. A signal that cannot be reset is refused.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    SigSet::empty().thread_set_mask()?;

    let mut failure = Errno::ENOENT;
    for candidate in &plan.candidates {
        // SAFETY: the path is a C string, and both arrays are null-terminated arrays of C strings.
        unsafe { libc::execve(candidate.as_ptr(), plan.args.pointers.as_ptr(), plan.variables.pointers.as_ptr()) };
        match Errno::last() {
            Errno::ENOENT | Errno::ENOTDIR => {}
            Errno::EACCES => failure = Errno::EACCES,
            errno => return Err(errno),
        }
    }
    Err(failure)
}
