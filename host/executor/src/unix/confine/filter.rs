//! The seccomp filter, for what Landlock does not cover.
//!
//! It is put together here because seccompiler has one answer for all of a filter's rules, and none that asks.

use nix::errno::Errno;
use nix::libc::{self, c_int, c_long, c_ulong, sock_filter};

use super::Kernel;

/// As the kernel names it to a filter.
pub(super) const ARCHITECTURE: Option<u32> = match () {
    () if cfg!(all(target_arch = "x86_64", target_pointer_width = "64")) => Some(0xc000_003e),
    () if cfg!(all(target_arch = "aarch64", target_endian = "little")) => Some(0xc000_00b7),
    () => None,
};
/// From `fchmodat2` on, calls seem not to exist, so that a new kernel opens no new way out. That covers x32 too.
const FIRST_UNKNOWN: u32 = 452;
const F_SETOWN_EX: u32 = 15;
/// The kinds of `ioctl` for terminals and pipes, and for sockets. File systems have others that change files.
const TERMINAL: u32 = 0x5400;
const SOCKET: u32 = 0x8900;
const ALLOW: u32 = libc::SECCOMP_RET_ALLOW;

/// Ways to other processes, to the kernel's store of keys, or around this filter.
#[rustfmt::skip]
const ABSENT: [c_long; 20] = [
    libc::SYS_io_uring_setup, libc::SYS_bpf, libc::SYS_perf_event_open, libc::SYS_syslog,
    libc::SYS_add_key, libc::SYS_request_key, libc::SYS_keyctl, libc::SYS_mq_open, libc::SYS_mq_unlink,
    libc::SYS_shmget, libc::SYS_shmat, libc::SYS_shmctl, libc::SYS_semget, libc::SYS_semctl, libc::SYS_semop,
    libc::SYS_semtimedop, libc::SYS_msgget, libc::SYS_msgctl, libc::SYS_msgsnd, libc::SYS_msgrcv,
];
#[rustfmt::skip]
const ATTRIBUTES: [c_long; 6] = [
    libc::SYS_setxattr, libc::SYS_lsetxattr, libc::SYS_fsetxattr,
    libc::SYS_removexattr, libc::SYS_lremovexattr, libc::SYS_fremovexattr,
];
/// Landlock lets a process change the mode, the owner and the times of any of its user's files.
#[rustfmt::skip]
const METADATA: &[c_long] = &[
    libc::SYS_fchmod, libc::SYS_fchmodat, libc::SYS_fchown, libc::SYS_fchownat, libc::SYS_utimensat,
    #[cfg(target_arch = "x86_64")] libc::SYS_chmod,
    #[cfg(target_arch = "x86_64")] libc::SYS_chown,
    #[cfg(target_arch = "x86_64")] libc::SYS_lchown,
    #[cfg(target_arch = "x86_64")] libc::SYS_utime,
    #[cfg(target_arch = "x86_64")] libc::SYS_utimes,
    #[cfg(target_arch = "x86_64")] libc::SYS_futimesat,
];
/// The first argument of these is a process, or 0 for the caller.
#[rustfmt::skip]
pub(super) const STEERING: [c_long; 5] = [
    libc::SYS_prlimit64, libc::SYS_sched_setaffinity, libc::SYS_sched_setscheduler, libc::SYS_sched_setparam,
    libc::SYS_sched_setattr,
];
/// The first argument of these is a process too.
pub(super) const SIGNALLING: [c_long; 5] =
    [libc::SYS_kill, libc::SYS_tkill, libc::SYS_tgkill, libc::SYS_rt_sigqueueinfo, libc::SYS_rt_tgsigqueueinfo];

pub(super) struct Filter(Vec<sock_filter>);

impl Filter {
    /// If it `asks`, the warden decides what a filter cannot.
    pub(super) fn new(kernel: Kernel, network: bool, asks: bool) -> Self {
        let ask = if asks { libc::SECCOMP_RET_USER_NOTIF } else { fail(Errno::EPERM) };
        let families: &[u32] = if network { &[libc::AF_INET as u32, libc::AF_INET6 as u32] } else { &[] };
        // A socket can be told to signal any process.
        let controls: &[u32] = if network && kernel.scopes_signals() { &[TERMINAL, SOCKET] } else { &[TERMINAL] };
        // One of a pair for datagrams can still send to any local socket.
        let pairs = [libc::SOCK_STREAM as u32, libc::SOCK_SEQPACKET as u32];
        let mut rules = vec![
            (libc::SYS_socket, by_argument(0, !0, families, [ALLOW, fail(Errno::EACCES)])),
            (libc::SYS_socketpair, by_argument(1, 0xf, &pairs, [ALLOW, fail(Errno::EACCES)])),
            (libc::SYS_ioctl, by_argument(1, 0xff00, controls, [ALLOW, fail(Errno::ENOTTY)])),
        ];
        let mut add = |calls: &[c_long], code: Vec<_>| rules.extend(calls.iter().map(|call| (*call, code.clone())));
        add(&ABSENT, vec![answer(fail(Errno::ENOSYS))]);
        add(&ATTRIBUTES, vec![answer(fail(Errno::ENOTSUP))]);
        add(METADATA, vec![answer(ask)]);
        add(&[libc::SYS_setpriority, libc::SYS_ioprio_set], vec![answer(ask)]);
        add(&STEERING, by_argument(0, !0, &[0], [ALLOW, ask]));
        if !kernel.scopes_signals() {
            add(&SIGNALLING, vec![answer(ask)]);
            add(&[libc::SYS_pidfd_send_signal], vec![answer(fail(Errno::ENOSYS))]);
            add(
                &[libc::SYS_fcntl],
                by_argument(1, !0, &[libc::F_SETOWN as u32, F_SETOWN_EX], [fail(Errno::EPERM), ALLOW]),
            );
        }
        rules.sort_by_key(|rule| rule.0);
        let mut code = vec![
            load(4),
            jump(libc::BPF_JEQ, ARCHITECTURE.unwrap_or_default(), 1, 0),
            answer(libc::SECCOMP_RET_KILL_PROCESS),
            load(0),
            jump(libc::BPF_JGE, FIRST_UNKNOWN, 0, 1),
            answer(fail(Errno::ENOSYS)),
        ];
        code.extend(search(&rules));
        Self(code)
    }

    /// Runs in the child, so it only makes a system call. Returns the listener, if the flags ask for one.
    pub(super) fn install(&self, flags: c_ulong) -> nix::Result<c_int> {
        let program = libc::sock_fprog { len: self.0.len() as u16, filter: self.0.as_ptr().cast_mut() };
        // SAFETY: the program points at its instructions, which the kernel only reads.
        let result =
            unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program) };
        Errno::result(result as c_int)
    }
}

/// Finds a call's rule by halving, since the kernel runs a new filter once for every call that there is.
fn search(rules: &[(c_long, Vec<sock_filter>)]) -> Vec<sock_filter> {
    if rules.len() > 8 {
        let (low, high) = rules.split_at(rules.len() / 2);
        let low = search(low);
        return [vec![jump(libc::BPF_JGE, high[0].0 as u32, low.len(), 0)], low, search(high)].concat();
    }
    let rule =
        |(call, code): &(c_long, Vec<_>)| [&[jump(libc::BPF_JEQ, *call as u32, 0, code.len())], &code[..]].concat();
    rules.iter().flat_map(rule).chain([answer(ALLOW)]).collect()
}

/// One answer if the masked argument is among the values, and another if not. The kernel reads only the low half
/// of each of these arguments.
fn by_argument(index: u32, mask: u32, values: &[u32], [among, other]: [u32; 2]) -> Vec<sock_filter> {
    let mut code = vec![load(16 + 8 * index), statement(libc::BPF_ALU | libc::BPF_AND | libc::BPF_K, mask)];
    code.extend(values.iter().enumerate().map(|(at, value)| jump(libc::BPF_JEQ, *value, values.len() - at, 0)));
    [code, vec![answer(other), answer(among)]].concat()
}

fn fail(errno: Errno) -> u32 {
    libc::SECCOMP_RET_ERRNO | errno as u32
}

fn statement(code: u32, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: 0, k }
}

/// `offset` is into `seccomp_data`.
fn load(offset: u32) -> sock_filter {
    statement(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset)
}

fn answer(action: u32) -> sock_filter {
    statement(libc::BPF_RET | libc::BPF_K, action)
}

fn jump(test: u32, value: u32, if_so: usize, if_not: usize) -> sock_filter {
    let [jt, jf] = [if_so, if_not].map(|far| u8::try_from(far).expect("no part of the filter is that long"));
    sock_filter { jt, jf, ..statement(libc::BPF_JMP | test | libc::BPF_K, value) }
}
