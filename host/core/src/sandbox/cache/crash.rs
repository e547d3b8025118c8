//! Removes files if the process crashes: the stamps of the code that it ran, which the disk may have damaged.

use std::ffi::CString;
use std::path::Path;
use std::sync::OnceLock;

/// As many as the cache has entries.
static FILES: [OnceLock<CString>; super::MAX_ENTRIES] = [const { OnceLock::new() }; _];

/// Adds a file to those that a crash removes.
pub(super) fn removes(file: &Path) {
    if let Ok(file) = CString::new(file.as_os_str().as_encoded_bytes()) {
        FILES.iter().any(|slot| *slot.get_or_init(|| file.clone()) == file);
    }
}

/// Takes the signals of a crash, once. Each still has the effect that it had before.
#[cfg(unix)]
pub(super) fn watch() {
    use nix::sys::signal::Signal::{self, SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};
    use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, raise, sigaction};

    const SIGNALS: [Signal; 6] = [SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT];
    static BEFORE: OnceLock<[Option<SigAction>; SIGNALS.len()]> = OnceLock::new();

    fn set(signal: Signal, action: &SigAction) -> Option<SigAction> {
        #[expect(unsafe_code, reason = "a signal needs a handler")]
        // SAFETY: the handler is the one from before, or `crashed`, which only reads atomics and makes system calls.
        unsafe { sigaction(signal, action) }.ok()
    }

    extern "C" fn crashed(number: std::ffi::c_int) {
        for file in FILES.iter().map_while(OnceLock::get) {
            let _ = nix::unistd::unlink(file.as_c_str());
        }
        let Some(index) = SIGNALS.iter().position(|&signal| signal as std::ffi::c_int == number) else { return };
        let default = SigAction::new(SigHandler::SigDfl, SaFlags::empty(), SigSet::empty());
        set(SIGNALS[index], &BEFORE.get().and_then(|before| before[index]).unwrap_or(default));
        let _ = raise(SIGNALS[index]);
    }

    let action = SigAction::new(SigHandler::Handler(crashed), SaFlags::SA_ONSTACK, SigSet::empty());
    BEFORE.get_or_init(|| SIGNALS.map(|signal| set(signal, &action)));
}

#[cfg(not(unix))]
pub(super) fn watch() {}
