//! One signal that makes the epoch's first tick. Most hook processes end before it comes, and so never pay for a thread.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst, fence};

use wasmtime::Engine;

static RUNG: AtomicBool = AtomicBool::new(false);

/// True for whoever has seen the alarm's tick.
pub(super) fn has_rung() -> bool {
    fence(SeqCst);
    RUNG.load(SeqCst)
}

/// Tells whether the alarm is set, which it can be once in a process.
#[cfg(target_os = "linux")]
pub(super) fn set(engine: &Engine) -> bool {
    use std::sync::OnceLock;
    use std::time::Duration;

    use nix::sys::signal::{SaFlags, SigAction, SigEvent, SigHandler, SigSet, SigevNotify, Signal, sigaction};
    use nix::sys::timer::{Expiration, Timer, TimerSetTimeFlags};
    use nix::time::ClockId;

    const DELAY: Duration = Duration::from_millis(10);
    const SIGNAL: Signal = Signal::SIGVTALRM;
    static ENGINE: OnceLock<Engine> = OnceLock::new();

    extern "C" fn ring(_: std::ffi::c_int) {
        RUNG.store(true, SeqCst);
        fence(SeqCst);
        if let Some(engine) = ENGINE.get() {
            engine.increment_epoch();
        }
    }

    let set = || {
        let action =
            SigAction::new(SigHandler::Handler(ring), SaFlags::SA_RESTART | SaFlags::SA_ONSTACK, SigSet::empty());
        #[expect(unsafe_code, reason = "a signal needs a handler")]
        // SAFETY: `ring` touches only atomics, and wasmtime promises that `increment_epoch` is safe in a handler.
        unsafe { sigaction(SIGNAL, &action) }?;
        // The parent may have left it blocked.
        SigSet::from(SIGNAL).thread_unblock()?;
        let event = SigEvent::new(SigevNotify::SigevSignal { signal: SIGNAL, si_value: 0 });
        let mut timer = std::mem::ManuallyDrop::new(Timer::new(ClockId::CLOCK_MONOTONIC, event)?);
        timer.set(Expiration::OneShot(DELAY.into()), TimerSetTimeFlags::empty())
    };
    ENGINE.set(engine.clone()).is_ok() && set().is_ok()
}

#[cfg(not(target_os = "linux"))]
pub(super) fn set(_: &Engine) -> bool {
    false
}
