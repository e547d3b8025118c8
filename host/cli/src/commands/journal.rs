//! Logs a command that changes what is enforced.

use hookwell_runtime::{ConfiguredHost, Dirs, Entry, HostOptions};

/// `entry` says what it was about. It gets the current folder, and the policy that now holds there.
pub(super) fn record(dirs: &Dirs, command: &str, entry: Entry) {
    let policy = ConfiguredHost::in_project(dirs, HostOptions::dry_run(None)).ok().map(|it| it.policy());
    let workspace = std::env::current_dir().ok().map(|it| it.to_string_lossy().into());
    Entry { event: Some(command.into()), decision: "command".into(), policy, workspace, ..entry }.append(
        dirs,
        &[],
        &[],
    );
}

pub(super) fn of_extension(dirs: &Dirs, command: &str, name: &str) {
    record(dirs, command, Entry { extension: Some(name.into()), ..Entry::default() });
}

pub(super) fn of_subject(dirs: &Dirs, command: &str, subject: impl ToString) {
    record(dirs, command, Entry { subject: Some(subject.to_string()), ..Entry::default() });
}
