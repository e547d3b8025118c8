//! The seccomp filter, for what Landlock does not cover.
//!
//! It is put together here because seccompiler has one answer for all of a filter's rules, and none that asks.

use std::collections::BTreeMap;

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

#[derive(Clone)]
pub(super) struct Filter(Vec<sock_filter>);

impl Filter {
    pub(super) fn new(kernel: Kernel, network: bool) -> Self {
        let families: &[u32] = if network { &[libc::AF_INET as u32, libc::AF_INET6 as u32] } else { &[] };
        // A socket can be told to signal any process.
        let controls: &[u32] = if network && kernel.scopes_signals() { &[TERMINAL, SOCKET] } else { &[TERMINAL] };
        // One of a pair for datagrams can still send to any local socket.
        let pairs = [libc::SOCK_STREAM as u32, libc::SOCK_SEQPACKET as u32];
        let mut code = Backwards::default();
        let [allow, ask] = [libc::SECCOMP_RET_ALLOW, libc::SECCOMP_RET_USER_NOTIF].map(|it| code.answer(it));
        let [refuse, absent, unsupported, no_control] =
            [Errno::EPERM, Errno::ENOSYS, Errno::ENOTSUP, Errno::ENOTTY].map(|it| code.answer(fail(it)));
        let mut rules: Vec<(&[c_long], Label)> = vec![
            (&[libc::SYS_socket], code.by_argument(0, !0, families, [allow, refuse])),
            (&[libc::SYS_socketpair], code.by_argument(1, 0xf, &pairs, [allow, refuse])),
            (&[libc::SYS_ioctl], code.by_argument(1, 0xff00, controls, [allow, no_control])),
            (&STEERING, code.by_argument(0, !0, &[0], [allow, ask])),
            (&[libc::SYS_setpriority, libc::SYS_ioprio_set], ask),
            (METADATA, ask),
            (&ATTRIBUTES, unsupported),
            (&ABSENT, absent),
        ];
        if !kernel.scopes_signals() {
            let fcntl = code.by_argument(1, !0, &[libc::F_SETOWN as u32, F_SETOWN_EX], [refuse, allow]);
            rules.extend([
                (&SIGNALLING[..], ask),
                (&[libc::SYS_pidfd_send_signal], absent),
                (&[libc::SYS_fcntl], fcntl),
            ]);
        }
        // Each number at which the answer changes.
        let mut steps = BTreeMap::from([(0, allow), (FIRST_UNKNOWN, absent)]);
        for (call, label) in rules.iter().flat_map(|(calls, label)| calls.iter().map(|it| (*it as u32, *label))) {
            steps.insert(call, label);
            steps.entry(call + 1).or_insert(allow);
        }
        let mut steps = Vec::from_iter(steps);
        steps.dedup_by_key(|step| step.1);
        code.search(&steps);
        let (own, other) = (code.load(0), code.answer(libc::SECCOMP_RET_KILL_PROCESS));
        code.jump(libc::BPF_JEQ, ARCHITECTURE.unwrap_or_default(), [own, other]);
        code.load(4);
        Self(code.0.into_iter().rev().collect())
    }

    /// The same, but it refuses whatever this one asks the warden.
    pub(super) fn never_asking(mut self) -> Self {
        let asks = |it: &&mut sock_filter| u32::from(it.code) == libc::BPF_RET && it.k == libc::SECCOMP_RET_USER_NOTIF;
        self.0.iter_mut().filter(asks).for_each(|it| it.k = fail(Errno::EPERM));
        self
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

fn fail(errno: Errno) -> u32 {
    libc::SECCOMP_RET_ERRNO | errno as u32
}

/// An instruction's place, counted from the end.
type Label = usize;

/// A program from its last instruction to its first. It can only jump forwards, so each target is known by then.
/// The kernel compiles it for each child, and so it is kept short.
#[derive(Default)]
struct Backwards(Vec<sock_filter>);

impl Backwards {
    fn push(&mut self, code: u32, k: u32, [jt, jf]: [u8; 2]) -> Label {
        self.0.push(sock_filter { code: code as u16, jt, jf, k });
        self.0.len()
    }

    fn answer(&mut self, action: u32) -> Label {
        self.push(libc::BPF_RET, action, [0, 0])
    }

    /// `offset` is into `seccomp_data`.
    fn load(&mut self, offset: u32) -> Label {
        self.push(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset, [0, 0])
    }

    /// To the first target if the test holds, and else to the second.
    fn jump(&mut self, test: u32, value: u32, targets: [Label; 2]) -> Label {
        let distances = targets.map(|it| u8::try_from(self.0.len() - it).expect("the filter is not that long"));
        self.push(libc::BPF_JMP | test, value, distances)
    }

    /// To one target if the masked argument is among the values, and to another if not. The kernel reads only the
    /// low half of each of these arguments.
    fn by_argument(&mut self, index: u32, mask: u32, values: &[u32], [among, other]: [Label; 2]) -> Label {
        if values.is_empty() {
            return other;
        }
        values.iter().fold(other, |next, value| self.jump(libc::BPF_JEQ, *value, [among, next]));
        self.push(libc::BPF_ALU | libc::BPF_AND, mask, [0, 0]);
        self.load(16 + 8 * index)
    }

    /// Finds the step that a call's number is on, by halving.
    fn search(&mut self, steps: &[(u32, Label)]) -> Label {
        let (low @ [_, ..], high) = steps.split_at(steps.len() / 2) else { return steps[0].1 };
        let targets = [self.search(high), self.search(low)];
        self.jump(libc::BPF_JGE, high[0].0, targets)
    }
}
