//! Snapshots, `hookwell undo` and what guards know of files and secrets, with real repositories and processes.

#![cfg(unix)]

mod cases;
mod command;
mod desk;
#[cfg(target_os = "linux")]
mod exfat;
mod git;
mod limits;
mod mishaps;
mod own_secrets;
mod places;
mod random;
mod secret_cases;
#[cfg(target_os = "linux")]
mod spellings;
mod stop_checks;

/// The release check sets `HOOKWELL_SWEEP`, for the long runs.
fn rounds(quick: u32, long: u32) -> u32 {
    if std::env::var_os("HOOKWELL_SWEEP").is_some() { long } else { quick }
}
