//! Ctrl-C, which ends a running capture and not the run.

use signal_hook::consts::SIGINT;
use signal_hook::flag;
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// The first Ctrl-C sets the flag, and a second ends the process.
pub(super) fn catch(stop: &Arc<AtomicBool>) -> io::Result<()> {
    if !is_ignored() {
        flag::register_conditional_default(SIGINT, Arc::clone(stop))?;
        flag::register(SIGINT, Arc::clone(stop))?;
    }
    Ok(())
}

/// As it is for a script's background job. Only Linux tells that to safe code.
fn is_ignored() -> bool {
    if !cfg!(target_os = "linux") {
        return false;
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (SIGINT - 1) & 1 == 1)
}
