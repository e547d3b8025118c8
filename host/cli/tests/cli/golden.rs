//! Whole messages. Each file in `golden/` has lines for a shell, after `$`, with all that they print.
//! `SNAPSHOTS=overwrite` writes them anew.

use std::path::Path;

use crate::rig::{Rig, run};

#[test]
fn messages_are_as_recorded() {
    let files: Vec<_> =
        hookwell_host::files::ending_in("txt", &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/golden"))
            .collect();
    assert!(!files.is_empty());
    for file in files {
        let (rig, mut text) = (Rig::guarded(), String::new());
        rig.provide("mkdir rm");
        for line in std::fs::read_to_string(&file).unwrap().lines().filter_map(|line| line.strip_prefix("$ ")) {
            let ran = run(rig.shell(&format!("exec 2>&1; {line}")).env("HOOKWELL_HOME", rig.path("hw")), "");
            let code = ran.code.filter(|code| *code != 0).map_or(String::new(), |code| format!("[exit {code}]\n"));
            let end = if ran.out.is_empty() || ran.out.ends_with('\n') { "" } else { "\n" };
            text +=
                &format!("$ {line}\n{}{end}{code}", ran.out.replace(rig.text_path("").trim_end_matches('/'), "ROOT"));
        }
        let denials = hookwell_host::files::ending_in("json", &rig.path("hw/data/denials"));
        let text = denials.fold(text, |text, file| text.replace(file.file_stem().unwrap().to_str().unwrap(), "ID"));
        snapbox::assert_data_eq!(text, snapbox::Data::read_from(&file, None).raw());
    }
}
