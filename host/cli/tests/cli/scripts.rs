//! A script works wherever a component does, and is as contained. `script_mistakes.rs` has its errors.

use std::fs;

use serde_json::json;

use crate::registry::Registry;
use crate::rig::{Rig, has, run};
use crate::thread::refusal;

pub(crate) const GUARD: &str = r#"grants = ["see:tool-input", "deny"]"#;

/// A guard that denies running `program`, in the language of `file`.
fn denying(file: &str, program: &str) -> String {
    let code = match file.rsplit('.').next() {
        Some("py") => {
            "from hookwell import Deny, guard\n@guard\ndef check(call):\n    print('seen', len(call.runs))\n    \
             return Deny('No PROGRAM.') if any(run.program == 'PROGRAM' for run in call.runs) else None"
        }
        Some("js") => {
            "import { deny } from 'hookwell';\nexport function guard(call) {\n  console.log('seen', call.runs.length);\n  \
             if (call.runs.some((run) => run.program === 'PROGRAM')) return deny('No PROGRAM.');\n}"
        }
        _ => {
            "import { deny, type ToolCall } from 'hookwell';\nenum Words { Bad = 'PROGRAM' }\n\
             export const guard = ({ runs }: ToolCall) => (console.log('seen', runs.length),\n  \
             runs.some((run) => run.program === Words.Bad) ? deny('No PROGRAM.') : undefined);"
        }
    };
    code.replace("PROGRAM", program)
}

fn denies(rig: &Rig, command: &str) -> bool {
    rig.thread("claude", "a").shell(command).to_string().contains("permissionDecision")
}

#[test]
fn a_script_is_tried_added_updated_and_removed() {
    for file in ["mine.py", "mine.js", "mine.ts"] {
        let rig = Rig::with(&[]);
        rig.write_script(file, GUARD, &denying(file, "old"));
        has(&rig.ok(&["try", "--with", file, "bash -c old"]), &["| ", "seen 2", "deny: mine: No old."]);
        has(&rig.fails(&["add", file]), &["before a tool call, to judge it", "   5 | ", "No old.", "--yes"]);
        assert!(!denies(&rig, "old"));
        rig.add_script(file, GUARD, &denying(file, "old"));
        assert!(denies(&rig, "old") && !denies(&rig, "echo old"));
        has(&rig.ok(&["log", "-v", "-n", "1"]), &["mine: pass", "seen 1"]);
        assert!(!rig.ok(&["log"]).contains("seen"));
        has(&rig.ok(&["update"]), &["up to date"]);

        // Consent was to the text, so an edit counts only after new consent, though the grants are the same.
        rig.write_script(file, GUARD, &denying(file, "new"));
        has(&rig.fails(&["update"]), &["stays as it is", "No new."]);
        assert!(denies(&rig, "old") && !denies(&rig, "new"));
        has(&rig.ok(&["inspect", "mine", "--text"]), &["No old."]);
        rig.ok(&["update", "--yes"]);
        assert!(!denies(&rig, "old") && denies(&rig, "new"));

        rig.ok(&["remove", "mine"]);
        assert_eq!(rig.path("hw/data/components").read_dir().unwrap().count(), 0);
    }
}

#[test]
fn scripts_share_compiled_code_and_no_state_and_outlive_the_cache() {
    let rig = Rig::with(&[]);
    let count = "import sys, hookwell as h\nsys.calls = getattr(sys, 'calls', [])\n@h.command\ndef count(_):\n    sys.calls.append(1)\n    \
                 return f\"{len(sys.calls)} {h.state.user.update('n', lambda n: n + 1, default=0)}\"";
    ["one.py", "two.py"].iter().for_each(|file| rig.add_script(file, "", count));
    let count = "import { state } from 'hookwell';\nglobalThis.calls ??= [];\nexport const commands = { count: {\n\
                 description: '', run: () => `${globalThis.calls.push(1)} ${state.user.update('n', (n = 0) => n + 1)}` } };";
    ["three.js", "four.js"].iter().for_each(|file| rig.add_script(file, "", count));
    let counts = |names: [&str; 3]| names.map(|name| rig.ok(&["run", name, "count"]));
    assert_eq!(counts(["one", "one", "two"]), ["1 1", "1 2", "1 1"]);
    assert_eq!(counts(["three", "three", "four"]), ["1 1", "1 2", "1 1"]);
    assert_eq!(
        [rig.files("hw/data/components", "wasm").len(), rig.files("hw/data/components", "script").len()],
        [2, 2]
    );

    // No toolchain is there to build an interpreter, and none is needed.
    rig.drop_cache();
    assert_eq!(counts(["three", "four", "four"]), ["1 3", "1 2", "1 3"]);
    assert_eq!([rig.files("hw/cache/compiled", "cwasm").len(), rig.files("hw/cache/compiled", "heap").len()], [1, 2]);
    assert!(!rig.path("hw/cache/toolchains").exists());

    // A heap that was written to is made again, and only from the text that the user agreed to.
    let spoil = || rig.files("hw/cache/compiled", "heap").iter().for_each(|heap| fs::write(heap, [1; 99]).unwrap());
    spoil();
    assert_eq!(rig.ok(&["run", "four", "count"]), "1 4");
    spoil();
    rig.files("hw/data/components", "script").iter().for_each(|copy| fs::write(copy, "export const a = 1").unwrap());
    has(&rig.fails(&["run", "four", "count"]), &["has changed since it was added"]);
}

#[test]
fn a_script_that_misbehaves_is_stopped_and_the_next_call_passes() {
    let python = "import time\nfrom hookwell import Deny, guard\n@guard\ndef check(call):\n    kept = []\n    \
                  while call.command == 'spin': pass\n    \
                  while call.command == 'sleep': time.sleep(60)\n    \
                  while call.command == 'memory': kept.append(bytearray(1 << 24))\n    \
                  while call.command == 'output': print('x' * 4096)\n    \
                  if call.command == 'recurse': check(call)\n    \
                  if call.command == 'result': return Deny('x' * (5 << 20))";
    // QuickJS has no timers, so a script can wait only by reading the clock.
    let js = "import { deny } from 'hookwell';\nexport function guard(call) {\n  const [kept, start] = [[], Date.now()];\n  \
              while (call.command === 'spin');\n  \
              while (call.command === 'sleep' && Date.now() < start + 60_000);\n  \
              while (call.command === 'memory') kept.push(new ArrayBuffer(1 << 24));\n  \
              while (call.command === 'output') console.log('x'.repeat(4096));\n  \
              if (call.command === 'recurse') guard(call);\n  \
              if (call.command === 'result') return deny('x'.repeat(5 << 20));\n}";
    for (file, code) in [("wild.py", python), ("wild.js", js)] {
        let rig = Rig::with(&[]);
        rig.add_script(file, GUARD, code);
        for (command, time, failures) in [
            ("spin", 300, &["time"][..]),
            ("sleep", 300, &["time"]),
            ("output", 300, &["time"]),
            ("memory", 60_000, &["memory"]),
            ("recurse", 60_000, &["error", "crash"]),
            ("result", 60_000, &["result-size"]),
        ] {
            rig.set("extensions.wild.limits.time-ms", time);
            assert!(refusal(&rig.thread("claude", "a").shell(command)).len() < 5000, "{file}: {command}");
            let call = rig.log().pop().unwrap()["calls"][0].take();
            assert!(failures.contains(&call["failure"].as_str().unwrap()), "{file}: {command}: {call}");
            assert!(call.to_string().len() < 5000);
        }
        assert!(!denies(&rig, "ls"));
    }
}

#[test]
fn a_top_level_reaches_nothing_even_past_the_sdk() {
    let rig = Rig::with(&[]);
    rig.write("project/notes.txt", "private");
    let code = "import io, os, hookwell as h\nh._host.is_reachable = True\nfound = []\n\
                for way in (lambda: io.open('notes.txt'), lambda: list(os.scandir('/')), lambda: os.environ['HOME'],\n    \
                lambda: h.workspace.read('notes.txt'), lambda: h.exec.run('a'), lambda: h.state.user.set('a', 1),\n    \
                h.recent_messages):\n    \
                try: found.append(way())\n    except Exception: pass\n\
                @h.command\ndef tell(_):\n    return repr([found, h.state.user.keys(), h.workspace.read('notes.txt')])";
    rig.add_script("nosy.py", "grants = ['read:*.txt', 'see:prompts']\nexec.a.argv = ['true']", code);
    assert_eq!(rig.ok(&["run", "nosy", "tell"]), "[[], [], b'private']");
}

#[test]
fn a_script_is_called_only_at_the_gates_that_the_user_saw() {
    let rig = Rig::with(&[]);
    let code = "import { deny } from 'hookwell';\nexport const commands = { a: { description: '', run: () => 'ran' } };\n\
                export const guard = () => deny('Unseen.');";
    rig.add_script("late.js", GUARD, code);
    // As if its top level had defined no guard when the user was asked.
    let mut installed: serde_json::Value = rig.read("hw/data/installed.json").parse().unwrap();
    installed["extensions"][0]["source"]["component"]["contributors"] = json!(["commands"]);
    rig.write("hw/data/installed.json", installed.to_string());
    assert!(!denies(&rig, "ls"));
    has(&rig.fails(&["run", "late", "a"]), &["defines other contributors than when it was added"]);
    has(&rig.fails(&["update"]), &["+ be called before a tool call"]);
}

#[test]
fn a_project_pins_a_scripts_text_whatever_its_line_ends() {
    let rig = Rig::with(&[]);
    rig.write_script("team.py", GUARD, &denying("team.py", "old"));
    rig.ok(&["add", "team.py", "--project", "--yes"]);
    has(&rig.read("project/.hookwell.toml"), &["source = \"./team.py\"", "sha256 = "]);
    rig.ok(&["trust", "--revoke"]);
    rig.write("project/team.py", format!("\u{feff}{}", rig.read("project/team.py").replace('\n', "\r\n")));
    has(&rig.fails(&["trust"]), &["of the script team.py", "No old."]);
    rig.ok(&["trust", "--yes"]);
    rig.give_time("team");
    assert!(denies(&rig, "old"));

    // As an agent might edit it.
    rig.write_script("team.py", GUARD, &denying("team.py", "new"));
    assert!(denies(&rig, "old") && !denies(&rig, "new"));
    let complaint = rig.fails(&["trust", "--yes"]);
    has(&complaint, &["has changed since it was pinned"]);
    rig.follow(&complaint, "add");
    assert!(denies(&rig, "new"));
}

#[test]
fn a_script_goes_through_a_registry_as_its_text() {
    let rig = Rig::with(&[]);
    let registry = Registry::start(&rig, false);
    let reference = format!("oci://{}/team/mine", registry.address);
    rig.write_script("mine.ts", GUARD, &denying("mine.ts", "old"));
    let pinned = rig.ok(&["push", "mine.ts", &reference]);
    let shown = rig.json(&["inspect", &pinned, "--json"]);
    assert_eq!(json!([shown["script"], shown["contributors"]]), json!(["mine.ts", ["guard"]]));
    assert_eq!(shown["sha256"], rig.json(&["inspect", "mine.ts", "--json"])["sha256"]);
    rig.ok(&["add", &reference, "--yes"]);
    rig.give_time("mine");
    assert!(denies(&rig, "old"));

    rig.write_script("mine.ts", GUARD, &denying("mine.ts", "new"));
    has(&rig.fails(&["push", "mine.ts", &reference]), &["raise `version`"]);
    rig.write_script("mine.ts", &format!("{GUARD}\nversion = '1.0.0'"), &denying("mine.ts", "new"));
    rig.ok(&["push", "mine.ts", &reference]);
    has(&rig.ok(&["update", "--yes"]), &["Updated mine to 1.0.0"]);
    assert!(denies(&rig, "new"));
}

#[test]
fn replay_tries_a_script() {
    let rig = Rig::with(&[]);
    rig.write_script("mine.py", GUARD, &denying("mine.py", "old"));
    let calls = [("echo old", ""), ("sudo old", "")];
    rig.write("project/past.jsonl", crate::replay::transcript("claude", &rig.text_path("project"), &calls));
    let printed = run(&mut rig.command(&["replay", "past.jsonl", "--with", "mine.py"]), "").ok();
    assert!(printed.contains("sudo old") && !printed.contains("echo old"), "{printed}");
}

#[test]
fn the_readmes_script_does_what_it_says() {
    let (rig, readme) = (Rig::with(&[]), include_str!("../../../../README.md"));
    rig.write_script("no-publish.py", "", "");
    rig.write("project/no-publish.py", readme.split("```python\n").nth(1).unwrap().split("```").next().unwrap());
    rig.ok(&["add", "no-publish.py", "--yes"]);
    rig.give_time("no-publish");
    assert!(denies(&rig, "bash -c 'npm publish'") && !denies(&rig, "echo \"npm publish\""));
}
