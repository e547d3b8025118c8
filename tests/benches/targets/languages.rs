//! The guard of `hookwell new` in Python and in JavaScript, against a script with the same logic.

use crate::machine::{EVERYDAY, Machine, answer};
use crate::measure::{Row, interleaved};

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
        let machine = Machine::without_guards();
        let script = machine.path(file);
        std::fs::write(&script, source).unwrap();
        machine.run(&["new", "only", "--lang", language]);
        machine.run(&["build", "-C", "only"]);
        machine.add(&machine.path("project/only/dist/only.wasm"));
        assert!(machine.run(&["try", "forbidden"]).contains("deny: only"), "the guard is not in force");

        let (script, event) = ([interpreter, script.to_str().unwrap()], machine.shell(EVERYDAY));
        let [script, hook] = interleaved(200, [&mut || answer(&script, &event), &mut || machine.hook(&event)]);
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
