//! A script of 50 lines in each language, against a plain hook with the same logic, and the time from an edit to its
//! effect.

use std::fs;
use std::time::Duration;

use crate::machine::{EVERYDAY, Machine, answer};
use crate::measure::{Row, Times, interleaved};

struct Language {
    name: &'static str,
    end: &'static str,
    /// The system's, not a version manager's shim, which is slower.
    program: &'static str,
    logic: &'static str,
    /// What makes that an extension, before and after it.
    around: [&'static str; 2],
    /// The file of the plain hook, and its end.
    plain: [&'static str; 2],
    most: f64,
}

const LANGUAGES: [Language; 2] = [
    Language {
        name: "Python",
        end: "py",
        program: "/usr/bin/python3",
        logic: include_str!("judge.py"),
        around: [
            "# /// hookwell\n# grants = ['see:tool-input', 'deny']\n# ///\nfrom hookwell import Deny, guard\n",
            "\n\n@guard\ndef check(call):\n    reason = judge(call.command)\n    return reason and Deny(reason)\n",
        ],
        plain: [
            "hook.py",
            "import json, sys\nreason = judge(json.load(sys.stdin)['tool_input']['command'])\n\
             print(json.dumps({'decision': 'block', 'reason': reason} if reason else {}))",
        ],
        most: 0.5,
    },
    Language {
        name: "JavaScript",
        end: "js",
        program: "/usr/bin/node",
        logic: include_str!("judge.js"),
        around: [
            "// /// hookwell\n// grants = ['see:tool-input', 'deny']\n// ///\nimport { deny } from 'hookwell';\n",
            "\nexport function guard(call) {\n  const reason = judge(call.command);\n  return reason && deny(reason);\n}\n",
        ],
        plain: [
            "hook.cjs",
            "const reason = judge(JSON.parse(require('node:fs').readFileSync(0, 'utf8')).tool_input.command);\n\
             console.log(JSON.stringify(reason ? { decision: 'block', reason } : {}));",
        ],
        most: 0.15,
    },
];

pub(crate) fn run() -> Vec<Row> {
    LANGUAGES.iter().flat_map(Language::measure).chain(rebuild()).collect()
}

fn within(work: &str, times: &Times, most: Duration) -> Row {
    Row::new(work, times).target(format!("< {most:?}"), times.median() < most)
}

impl Language {
    fn measure(&self) -> [Row; 4] {
        let (machine, Self { name, end, around: [head, tail], .. }) = (Machine::without_guards(), self);
        let logic = self.logic.replace("export ", "");
        let save = |file: &str, word: &str| {
            let text = [*head, &logic.replace("yank", word), tail].concat();
            assert_eq!(text.lines().count(), 50);
            fs::write(machine.path("project").join(file), text).unwrap();
        };
        let (file, plain, event) = (format!("one.{end}"), machine.path(self.plain[0]), machine.shell(EVERYDAY));
        fs::write(&plain, logic.clone() + self.plain[1]).unwrap();
        save(&file, "yank");
        machine.run(&["add", "--yes", &file]);
        let plain = [self.program, plain.to_str().unwrap()];
        let [plain, hook] = interleaved(200, [&mut || answer(&plain, &event), &mut || machine.hook(&event)]);

        let mut edits = (0..).map(|number| format!("word{number}"));
        let mut edit = || {
            let word = edits.next().unwrap();
            save(&file, &word);
            machine.run(&["update", "--yes"]);
            assert!(machine.run(&["try", &format!("cargo {word}")]).contains("deny: one"), "the edit is not in force");
        };
        let [edited] = interleaved(10, [&mut edit]);

        for number in 1..10 {
            let file = format!("more-{number}.{end}");
            save(&file, &format!("other{number}"));
            machine.run(&["add", "--yes", &file]);
        }
        let [ten] = interleaved(100, [&mut || machine.hook(&event)]);
        let compiled = fs::read_dir(machine.path("home/cache/compiled")).unwrap().map(|entry| entry.unwrap().path());
        let compiled = compiled.filter(|path| path.extension().is_some_and(|it| it == "cwasm")).count();
        [
            Row::new(format!("A plain {name} hook of 50 lines"), &plain),
            Row::ratio(&format!("The whole hook, with that as a {name} script"), &hook, &plain, "plain", self.most),
            within("From saving it to its new decision", &edited, Duration::from_secs(2)),
            Row::new("The whole hook with ten such scripts", format!("{ten}, files of compiled code: {compiled}"))
                .target("1 file", compiled == 1),
        ]
    }
}

fn rebuild() -> [Row; 2] {
    let machine = Machine::without_guards();
    machine.run(&["new", "only", "--lang", "python"]);
    let after_editing = |file: &str| {
        let path = machine.path("project/only").join(file);
        fs::write(&path, fs::read_to_string(&path).unwrap() + "# More.\n").unwrap();
        machine.run(&["build", "-C", "only"]);
    };
    let [code, manifest] =
        interleaved(10, [&mut || after_editing("extension.py"), &mut || after_editing("hookwell.toml")]);
    [
        within("`build` of a Python project after an edit", &code, Duration::from_millis(4500)),
        Row::new("The same after an edit of the manifest alone", &manifest),
    ]
}
