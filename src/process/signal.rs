//! Signals only set a flag. Work stops at the next check, and clean-up never checks, so no number
//! of interrupts can cut a restore short.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Once};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

use crate::error::{Error, Result};

static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// From here on a signal no longer ends the process by itself.
pub fn defer() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
            // Registering fails only for signals that cannot be caught.
            let _ = signal_hook::flag::register_usize(signal, RECEIVED.clone(), signal as usize);
        }
    });
}

pub fn check() -> Result<()> {
    match RECEIVED.load(Ordering::SeqCst) {
        0 => Ok(()),
        number => Err(Error::signal(number as u8)),
    }
}

/// A place where the crash tests kill the process. It does nothing in other builds.
#[cfg(not(feature = "crash-points"))]
pub fn crash_point() {}

/// Dies as by `kill -9` at the call that `GIT_FIX_CRASH_AT` counts to.
#[cfg(feature = "crash-points")]
pub fn crash_point() {
    static PASSED: AtomicUsize = AtomicUsize::new(0);
    let passed = PASSED.fetch_add(1, Ordering::SeqCst) + 1;
    if std::env::var("GIT_FIX_CRASH_AT").is_ok_and(|at| at.parse() == Ok(passed)) {
        let _ = signal_hook::low_level::raise(signal_hook::consts::SIGKILL);
    }
}
