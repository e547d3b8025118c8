//! The guard of `hookwell new` in Python and in JavaScript, against a script with the same logic.

use std::process::Command;

use serde_json::json;

use crate::measure::{Row, interleaved};
use crate::process::{EVERYDAY, answer, event, hookwell};

const PYTHON: &str = r#"import json, sys
command = json.load(sys.stdin)["tool_input"]["command"]
print(json.dumps({"decision": "block", "reason": "forbidden"} if "forbidden" in command else {}))"#;

const NODE: &str = r#"const { command } = JSON.parse(require("node:fs").readFileSync(0, "utf8")).tool_input;
console.log(JSON.stringify(command.includes("forbidden") ? { decision: "block", reason: "forbidden" } : {}));"#;

pub(crate) fn run() -> Vec<Row> {
    // The system's, not a version manager's shim, which is slower.
    [
        ("Python", "python", "/usr/bin/python3", "hook.py", PYTHON, 0.75),
        ("JavaScript", "js", "/usr/bin/node", "hook.cjs", NODE, 0.1),
    ]
    .into_iter()
    .flat_map(|(name, language, interpreter, file, source, most)| {
        let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let [program, home, script] = [hookwell(), scratch.path().join("home"), scratch.path().join(file)];
        std::fs::write(&script, source).unwrap();
        let [program, home, script] = [&program, &home, &script].map(|path| path.to_str().unwrap());
        let run = |line: &str| {
            let mut command = Command::new(program);
            let output = command.current_dir(&scratch).args(["--home", home]).args(line.split(' ')).output().unwrap();
            assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
            String::from_utf8(output.stdout).unwrap()
        };
        run(&format!("new only --lang {language}"));
        run("build -C only");
        for line in ["add --yes only/dist/only.wasm", "disable shell-guard", "disable path-guard"] {
            run(line);
        }
        assert!(run("try forbidden").contains("deny: only"), "the guard is not in force");

        let event = event(scratch.path(), "Bash", json!({"command": EVERYDAY}));
        let (script, hook) = ([interpreter, script], [program, "--home", home, "hook", "claude"]);
        let [script, hook] = interleaved(300, [&mut || answer(&script, &event), &mut || answer(&hook, &event)]);
        [
            Row::new(format!("A guard as a {name} script"), &script),
            Row::ratio(
                &format!("`hookwell hook claude`, only that guard in {name}"),
                &hook,
                &script,
                "the script",
                most,
            ),
        ]
    })
    .collect()
}
