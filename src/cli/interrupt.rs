//! Ctrl-C, which ends a running capture and not the run.

#[cfg(unix)]
use signal_hook::{consts::SIGINT, flag};
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// The first Ctrl-C sets the flag, and a second ends the process.
#[cfg(unix)]
pub(super) fn catch(stop: &Arc<AtomicBool>) -> io::Result<()> {
    if !is_ignored() {
        flag::register_conditional_default(SIGINT, Arc::clone(stop))?;
        flag::register(SIGINT, Arc::clone(stop))?;
    }
    Ok(())
}

/// Through the console. The C runtime's imitation of signals crashes under Wine.
#[cfg(windows)]
pub(super) fn catch(stop: &Arc<AtomicBool>) -> io::Result<()> {
    const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;
    let stop = Arc::clone(stop);
    ctrlc::set_handler(move || {
        if stop.swap(true, std::sync::atomic::Ordering::Relaxed) {
            std::process::exit(STATUS_CONTROL_C_EXIT.cast_signed());
        }
    })
    .map_err(io::Error::other)
}

/// As it is for a script's background job. Only Linux tells that to safe code.
#[cfg(unix)]
fn is_ignored() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (SIGINT - 1) & 1 == 1)
}
