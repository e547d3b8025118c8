//! How the small program finds the rest of its package. A script stands in for the whole program.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

/// Other processes copy the files. One that this process had open for writing could be too busy to run.
fn package() -> TempDir {
    let prefix = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let script = r#"umask 022 && mkdir -p bin libexec/hookwell && cp "$0" bin/hookwell && cd libexec/hookwell &&
        printf '#!/bin/sh\necho whole "$@"' > hookwell && chmod +x hookwell"#;
    let mut install = Command::new("sh");
    assert!(
        install
            .args(["-c", script, env!("CARGO_BIN_EXE_hookwell-hook")])
            .current_dir(&prefix)
            .status()
            .unwrap()
            .success()
    );
    prefix
}

fn printed(program: &Path) -> String {
    let output = Command::new(program).arg("list").output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn it_hands_a_command_over_through_a_link_to_it_or_to_its_folder() {
    let prefix = package();
    let at = |path| prefix.path().join(path);
    fs::create_dir_all(at("dot/files")).unwrap();
    symlink(at("bin/hookwell"), at("dot/files/link")).unwrap();
    assert_eq!(printed(&at("dot/files/link")), "whole list\n");

    fs::rename(at("bin"), at("dot/files/bin")).unwrap();
    symlink(at("dot/files/bin"), at("bin")).unwrap();
    assert_eq!(printed(&at("bin/hookwell")), "whole list\n");
}

#[test]
fn it_runs_nothing_from_a_folder_that_all_may_write() {
    for folder in ["libexec", "libexec/hookwell"] {
        let prefix = package();
        fs::set_permissions(prefix.path().join(folder), PermissionsExt::from_mode(0o777)).unwrap();
        let printed = printed(&prefix.path().join("bin/hookwell"));
        assert!(printed.contains("open to other users"), "{folder}: {printed}");
    }
}
