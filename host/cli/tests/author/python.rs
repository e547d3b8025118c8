//! What is particular to Python.

use std::process::Command;

use crate::rig::{Rig, exits, has};

const SOURCE: &str = "extension.py";

#[test]
fn a_mistake_is_named_with_its_file_and_line() {
    let rig = Rig::new("python", "mistaken");
    let deny = "return Deny(";
    for (old, new, parts) in [
        ("@guard", "@gaurd", ["extension.py:4:", "Undefined name `gaurd`"]),
        ("ToolCall, guard", "ToolCall, gaurd as guard", ["extension.py:1:", "no `gaurd`; did you mean `guard`?"]),
        ("@guard", "import hookwell\n@hookwell.gaurd", ["extension.py:5:", "did you mean `guard`?"]),
        ("return None", "from hookwell import state; state.threads.get('a')", ["extension.py:8:", "mean `thread`?"]),
        ("call.runs):", "call.runs)", ["extension.py:6:", "syntax"]),
        ("return None", "return True", ["extension.py:8:", "a @guard returns Deny, Ask or None, not bool"]),
        ("return None", "return None if call else {'decision': 'block'}", ["extension.py:8:", "not dict"]),
        ("return None", "return Deny", ["extension.py:8:", "not the class Deny itself"]),
        ("-> Decision", "-> str | None", ["extension.py:5:", "not str"]),
        (deny, "Deny(", ["extension.py:7:", "has no effect; return it"]),
        (deny, "raise Deny(", ["extension.py:7:", "is no exception; return it"]),
    ] {
        let printed = rig.fails_with("build", SOURCE, old, new);
        has(&printed, &parts);
    }
    has(&rig.fails_with("build", "pyproject.toml", "dependencies = []", "dependencies = 1"), &["pyproject.toml:5: "]);
    let pasted = rig.fails_with("build", "pyproject.toml", "dependencies = []", "dependencies = [“six”]");
    has(&pasted, &["pyproject.toml:5: ", "a curly quote"]);

    // As Windows saves it, in a file of its own.
    rig.write("lib/more.py", "\u{feff}from hookwell import context\r\n\r\n@context\r\ndef f(_):\r\n    return 1\r\n");
    has(&rig.fails(&["build"]), &["lib/more.py:5:", "not int"]);
}

#[test]
fn an_exception_at_the_top_level_fails_the_build_with_its_line() {
    let rig = Rig::new("python", "early");
    let printed = rig.fails_with("build", SOURCE, "\n\n", "\nfrom hookwell import settings\nsettings.all()\n");
    has(&printed, &["error: extension.py:3: RuntimeError: ", "only inside a contributor", "    settings.all()"]);
}

const MORE: &str = r#"import json, logging, random, sys
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal
from hookwell import Deny, Reply, command, state, tool, turn_stop as at_the_end

WORD = (Path(__file__).parent / "word.txt").read_text()
print("loaded")

@at_the_end
def stop(turn):
    return json.loads(turn.last_message)

def divide(number):
    return 1 / number

@command
def go_on(arguments):
    match arguments[0]:
        case "raise": divide(0)
        case "exit": sys.exit(2)
        case "misuse": state.thread.get(4)
        case "append": state.thread.update("list", lambda it: it.append(1), default=[])
        case "deep": return go_on(arguments)
        case "half": return json.loads('"a\\ud800"')
        case "log": logging.getLogger("mine").info("told"); print("no newline", end="")
        case "late":
            import tomllib, idna
            from .late import WORD as late
            return f"{WORD} {late} {tomllib.loads('a=1')} {idna.encode('ü.de')} {datetime.strptime('07', '%m').month}"
        case "later": return __import__("html.parser").escape("<") + "é".encode("cp850").hex()
    return "done"

@tool(read_only=True)
def paint(what: Annotated[str, "The wall"], colour: Literal["red", "blue"] = "red", coats: list[float] | None = None):
    """Paints."""
    return Reply(f"{what} {colour} {coats}", success=True)
"#;

const SCENARIO: &str = r#"limits = { time-ms = 60_000, tool-time-ms = 60_000 }

[[step]]
command = { name = "go-on", arguments = ["raise"] }
expect.failure.contains = "parts/more.py:15: ZeroDivisionError: division by zero"
expect.log = { contains = ['File "parts/more.py", line 20, in go_on', "return 1 / number"], lacks = "hookwell/" }

[[step]]
turn-stop.last-message = "[]"
expect.failure.contains = "parts/more.py:10: TypeError: a @turn_stop returns None, not list"

[[step]]
command = { name = "go-on", arguments = ["exit"] }
expect.failure.contains = "parts/more.py:21: SystemExit: 2"

[[step]]
command = { name = "go-on", arguments = ["misuse"] }
expect.failure.contains = "parts/more.py:22: TypeError: expected str, not int"

[[step]]
command = { name = "go-on", arguments = ["append"] }
expect = { failure.contains = "returned None", state.thread = {} }

[[step]]
command = { name = "go-on", arguments = ["deep"] }
expect.failure.contains = "parts/more.py:24: RecursionError"

[[step]]
command = { name = "go-on", arguments = ["half"] }
expect.text = "a\ufffd"

[[step]]
command = { name = "go-on", arguments = ["log"] }
expect.log = "INFO:mine:told\nno newline"

[[step]]
command = { name = "go-on", arguments = ["late"] }
expect.text = "grüß spät {'a': 1} b'xn--tda.de' 7"

[[step]]
command = { name = "go-on", arguments = ["later"] }
expect.text = "&lt;82"

[[step]]
tools = {}
expect.tools.paint = { description = "Paints.", read-only = true, schema.required = ["what"], schema.properties = {
    what = { type = "string", description = "The wall" },
    colour = { type = "string", enum = ["red", "blue"] },
    coats.anyOf = [{ type = "array", items.type = "number" }, { type = "null" }],
} }

[[step]]
tool = { name = "paint", input = { what = "all", coats = [1, 0.5] } }
expect = { success = true, text = "all red [1, 0.5]" }
"#;

#[test]
fn an_extension_of_several_files_and_a_package_works_as_python_does() {
    let rig = Rig::new("python", "several");
    rig.write(SOURCE, format!("import parts.more\n{}", rig.read(SOURCE)));
    rig.write("parts/more.py", MORE);
    rig.write("parts/late.py", "\u{feff}WORD = 'spät'\r\n");
    rig.write("parts/word.txt", "grüß");
    rig.write("pyproject.toml", rig.read("pyproject.toml").replace("[]", "['idna==3.10']"));
    rig.write("hookwell.toml", rig.read("hookwell.toml").replace("\"deny\"", "\"deny\", \"tools\", \"see:messages\""));
    let misfit = |(input, reason): (&str, &str)| {
        format!(
            "[[step]]\ntool = {{ name = 'paint', input = {input} }}\nexpect = {{ success = false, text = '{reason}' }}\n"
        )
    };
    let misfits = [
        ("{}", "`what` is missing"),
        ("{ what = 1 }", "`what` must be of type string, not integer"),
        ("{ what = '', colour = 'tan' }", r#"`colour` must be one of ["red", "blue"]"#),
        ("{ what = '', coats = [true] }", "each item of `coats` must be of type number, not boolean"),
        ("{ what = '', name = '' }", "there is no parameter `name`"),
    ];
    rig.write("tests/more.toml", SCENARIO.to_owned() + &misfits.map(misfit).concat());

    // `turn_stop` has another name there, which only running the top level shows.
    has(&rig.ok(&["build"]), &["loaded\n", "): guard, turn-lifecycle, tools, commands\n"]);
    has(&rig.ok(&["test"]), &["2 scenarios passed"]);
    // That ran on the interpreter's machine code, and this is the component by itself.
    has(&rig.ok(&["test", "--no-build"]), &["2 scenarios passed"]);
    assert!(!rig.path("__pycache__").exists() && !rig.path("parts/__pycache__").exists());
}

#[test]
fn a_word_that_the_sdk_does_not_know_is_kept() {
    let rig = Rig::new("python", "native");
    let script = "import hookwell as h; print(h.ToolKind('shell') is h.ToolKind.SHELL, h.ToolKind('from-the-future'))";
    let mut python = Command::new("python3");
    let printed = exits(0, python.args(["-c", script]).current_dir(&rig.here).env("PYTHONPATH", ".hookwell/sdk"));
    assert_eq!(printed, "True from-the-future\n");
}

#[test]
fn a_package_that_cannot_run_is_named() {
    let rig = Rig::new("python", "packaged");
    rig.ok(&["build"]);
    let install = |file: &str, code: &str| rig.write(&format!(".hookwell/dependencies/{file}"), code);
    install(
        "fast/__init__.py",
        "try:\n    from . import _core\nexcept ImportError:\n    raise ImportError('Reinstall.')",
    );
    install("fast/_core.cpython-311-x86_64-linux-gnu.so", "");
    install("alone.abi3.so", "");
    install("secure.py", "import ssl");
    install("fine.py", "");
    install("outer.py", "import deep");
    install("recursive.py", "def f(): f()\nf()");
    install(
        "deep.py",
        "import fine, sys\nsys.setrecursionlimit(1 << 30)\nit = ()\nfor _ in range(1 << 19): it = (it,)\nhash(it)",
    );
    for (package, said) in [
        ("fast", "The package `fast` has native code"),
        ("alone", "The package `alone` has native code"),
        ("secure", "The package `secure` needs it"),
        ("recursive", "The package `recursive` needs a deeper stack"),
        ("outer", "the top level failed while it imported the package `deep`: it crashed"),
    ] {
        has(&rig.fails_with("build", SOURCE, "\n\n", &format!("\nimport {package}\n")), &[said]);
    }
}

#[test]
fn a_change_to_the_manifest_alone_only_packs_again_and_a_failed_build_is_never_mixed_in() {
    let rig = Rig::new("python", "repacked");
    has(&rig.ok(&["build"]), &["Running its top level"]);
    rig.write("hookwell.toml", rig.read("hookwell.toml").replace("0.1.0", "0.2.0"));
    let printed = rig.ok(&["build"]);
    assert!(printed.starts_with("Packing...\nBuilt "), "{printed}");
    has(&rig.ok(&["inspect", "dist/repacked.wasm"]), &["repacked 0.2.0"]);

    let other = "import hookwell as h\n@h.context\ndef more(_): pass\n@guard\ndef check(call): pass\n\ndef unused";
    has(&rig.fails_with("test", SOURCE, "@guard\ndef check", other), &["`context` cannot work without"]);
    has(&rig.ok(&["test"]), &["1 scenario passed"]);
}

#[test]
fn the_example_passes_its_scenarios() {
    let rig = Rig::empty();
    rig.copy("sample-guests/syntax-check", "");
    let printed = rig.ok(&["test"]);
    assert!(printed.contains("1 scenario passed") && !printed.contains("warning"), "{printed}");
}
