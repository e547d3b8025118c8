//! What is particular to JavaScript and TypeScript.

use crate::rig::{Rig, exits, has};

const SOURCE: &str = "extension.js";

#[test]
fn mistakes_are_named_with_their_files_and_lines() {
    let rig = Rig::new("js", "mistaken");
    has(&rig.fails_with("build", SOURCE, "if (", "if "), &["extension.js:5:6: '(' expected"]);
    has(&rig.fails_with("build", SOURCE, "export function", "function"), &["extension.js: it exports no contributor"]);

    let lines = [
        ("import { deny, allow, state, denny } from 'hookwell';", "has no exported member named 'denny'"),
        ("export function gaurd() {}", "`gaurd` is no contributor; did you mean `guard`?"),
        ("export default 1;", "`default` is no contributor; export only: guard, "),
        ("export const guard = (call) => call.command.length > 9;", "`guard` returns Decision, not boolean"),
        ("export async function promptGuard() { return allow(); }", "not allow()"),
        ("export function approval() { return { decision: 'block' }; }", "not { decision: string; }"),
        ("export const turnStop = () => deny('Go on.');", "`turnStop` returns void"),
        ("export const context = 'Be brief.';", "`context` must be a function"),
        ("export const tools = { a: { run: () => 'a' } };", "`tools.a` must be a { description, run }"),
        ("export const commands = { a: { description: '', run: () => 1 } };", "`run` returns string | Reply"),
        ("deny('No.');", "this answer has no effect; return it"),
        ("() => fetch('/');", "`fetch` is not defined; use `http`"),
        ("() => stat.user;", "`stat` is not defined; did you mean 'state'?"),
        ("() => state.user.gett('a');", "`state.user` has no `gett`"),
        ("/** @param {import('hookwell').ToolCall} it */ const f = (it) => it.comand;", "`it` has no `comand`"),
    ];
    // As Windows saves it.
    rig.write(SOURCE, format!("\u{feff}{}", lines.map(|(code, _)| code).join("\r\n")));
    let printed = rig.fails(&["build"]);
    for (index, (_, said)) in lines.iter().enumerate() {
        let place = format!("extension.js:{}:", index + 1);
        let found: Vec<_> = printed.lines().filter(|line| line.contains(&place)).collect();
        assert!(matches!(found[..], [line] if line.contains(said)), "{place} {said} is not once in:\n{printed}");
    }
}

#[test]
fn what_cannot_be_loaded_is_named_with_its_file_and_line() {
    let rig = Rig::new("js", "early");
    for (line, said) in [
        ("import 'node:fs';", "extension.js:2: the sandbox has no \"node:fs\"; use `workspace`"),
        ("throw new Error('soon');", "extension.js:2: Error: soon"),
        ("globalThis.pattern = /(/;", "extension.js:2: "),
        ("import 'left-pad';", "extension.js:2: cannot find \"left-pad\"; if it is on npm"),
        ("import { settings } from 'hookwell'; settings.all();", "extension.js:2: Error: the host works only inside"),
    ] {
        has(&rig.fails_with("build", SOURCE, "\n\n", &format!("\n{line}\n")), &[&format!("error: {said}")]);
    }
    has(&rig.fails_with("build", "package.json", "true,", "true"), &["package.json:4: "]);
}

#[test]
fn a_package_that_cannot_run_is_named() {
    let rig = Rig::new("js", "packaged");
    rig.write("yarn.lock", "");
    rig.write("node_modules/fine/index.js", "exports.a = 1;");
    rig.write("node_modules/fast/build/fast.node", b"\x7fELF\xff");
    for (package, code, said) in [
        ("fast", "module.exports = require('./build/fast.node');", "has native code"),
        (
            "deep",
            "function f() { return f() + 1; } exports.a = f();",
            "crashes the build, most likely because it overflows",
        ),
        ("odd", "exports.a = __dirname;", "cannot run in the sandbox: "),
    ] {
        rig.write(&format!("node_modules/{package}/index.js"), code);
        rig.write("package.json", serde_json::json!({"dependencies": {"fine": "1", package: "1"}}).to_string());
        let printed =
            rig.fails_with("build", SOURCE, "\n\n", &format!("\nimport it from '{package}'; globalThis.it = it;\n"));
        has(&printed, &[&format!("the package `{package}` {said}")]);
    }
}

const MORE: &str = r#"import { basename, resolve } from "node:path";
import semver from "semver";
import { state, workspace } from "hookwell";
import words from "./words.json";

const early = await Promise.resolve(1).then((it) => it + 1);
console.log("loaded", { early, set: new Set([1n]) });

function dig(it: any): string {
  return it.deep.deeper;
}

const actions: Record<string, () => any> = {
  throw: () => dig({}),
  package: () => new semver.SemVer("x"),
  misuse: () => state.thread.get(4 as any),
  async reject() {
    await null;
    throw new RangeError("late");
  },
  never: () => new Promise(() => {}),
  wrong: () => 1,
  half: () => "a\ud800",
  node: () => [basename(resolve("a/..")), new URL("https://ü.de/x").host, Buffer.from("é").toString("hex")].join(),
  data: async () => (await Promise.all([structuredClone(words).one, semver.inc("1.2.3", "minor"), early])).join(),
  bytes() {
    workspace.write("bytes", Uint8Array.of(0xef, 0xbb, 0xbf, 0xc3, 0xa9, 0xff, 0x41, 0xed, 0xa0, 0x80, 0xf0, 0x9f));
    return workspace.readText("bytes");
  },
  uuid: () => String(state.user.get("id") !== state.user.update("id", () => crypto.randomUUID())),
};

export const commands = { go: { description: "Goes", run: ([what]: string[]) => actions[what]() } };
"#;

#[test]
fn typescript_in_several_files_with_a_package_works_as_it_does_in_node() {
    let rig = Rig::new("ts", "several");
    rig.write("extension.ts", rig.read("extension.ts") + "export { commands } from './parts/more.js';\n");
    rig.write("parts/more.ts", MORE);
    rig.write("parts/words.json", r#"{"one": "grüß"}"#);
    rig.write("package.json", rig.read("package.json").replace("{}", r#"{"semver": "7.7.2"}"#));
    rig.write("hookwell.toml", rig.read("hookwell.toml").replace("\"deny\"", "\"deny\", \"read:*\", \"write:*\""));
    let steps = [
        ("throw", r#"failure.contains = "parts/more.ts:10: TypeError: cannot read property 'deeper'""#),
        ("throw", "failure.contains = 'TypeError', log.contains = 'at dig (parts/more.ts:10)'"),
        ("package", "failure.contains = 'parts/more.ts:15: TypeError: Invalid Version: x'"),
        ("misuse", "failure.contains = 'parts/more.ts:16: TypeError: expected a string, not a number'"),
        ("reject", "failure.contains = 'parts/more.ts:19: RangeError: late'"),
        ("never", "failure.contains = 'parts/more.ts:33: Error: its promise never settled'"),
        ("wrong", "failure.contains = 'parts/more.ts:33: TypeError: run returns a string or'"),
        ("half", r#"text = "a\ufffd", log.contains = "info: loaded { early: 2, set: [1] }\n""#),
        ("node", "text = 'workspace,xn--tda.de,c3a9'"),
        ("data", "text = 'grüß,1.3.0,2'"),
        ("bytes", "failure.contains = 'bytes is not UTF-8'"),
        ("uuid", "text = 'true'"),
        ("uuid", "text = 'true'"),
    ];
    let step = |(what, expect)| {
        format!("[[step]]\ncommand = {{ name = 'go', arguments = ['{what}'] }}\nexpect = {{ {expect} }}\n")
    };
    rig.write("tests/more.toml", steps.map(step).concat());

    has(&rig.ok(&["build"]), &["Installing dependencies", "): guard, commands\n"]);
    has(&rig.ok(&["test"]), &["2 scenarios passed"]);
}

#[test]
fn a_file_from_outside_the_project_counts_as_a_source() {
    let rig = Rig::new("js", "outside");
    let code = "import { word } from './.shared/word.js';\nexport const commands = { go: { description: '', run: () => word } };";
    rig.write("extension.js", rig.read("extension.js") + code);
    for (word, version) in [("old", "0.1.0"), ("new", "0.2.0")] {
        rig.write(".shared/word.js", format!("export const word = '{word}';"));
        rig.write("hookwell.toml", rig.read("hookwell.toml").replace("0.1.0", version));
        has(&rig.ok(&["build"]), &["Building with jco"]);
    }
    rig.write("hookwell.toml", rig.read("hookwell.toml").replace("0.2.0", "0.3.0"));
    assert!(rig.ok(&["build"]).starts_with("Packing..."));
    rig.write("tests/word.toml", "[[step]]\ncommand = { name = 'go' }\nexpect.text = 'new'");
    has(&rig.ok(&["test"]), &["2 scenarios passed"]);
}

#[test]
fn the_example_passes_its_scenarios() {
    let rig = Rig::empty();
    rig.copy("sample-guests/package-manager", "");
    let printed = rig.ok(&["test"]);
    assert!(printed.contains("2 scenarios passed") && !printed.contains("warning"), "{printed}");
}

#[test]
fn a_missing_node_gets_one_sentence() {
    let printed = exits(1, Rig::new("js", "unbuilt").command(&["build"]).env("PATH", "/nowhere"));
    assert!(printed.starts_with("error: this needs Node 20.19") && printed.lines().count() == 1, "{printed}");
}

#[test]
fn state_refuses_what_json_would_lose() {
    let rig = Rig::new("js", "lossy");
    let source = "import { deny, state } from 'hookwell';
        export function guard() {
          const refusal = (value) => { try { state.user.set('k', [value]); return 'kept'; } catch (error) { return error.message; } };
          return deny([new Set([1]), new Map(), Promise.resolve(), NaN, 1].map(refusal).join('|'));
        }";
    rig.write(SOURCE, source);
    let reason = "JSON cannot hold a Set|JSON cannot hold a Map|JSON cannot hold a Promise|JSON cannot hold NaN|kept";
    rig.write("tests/guard.toml", format!("step = [{{ before-tool.command = 'ls', expect.reason = '{reason}' }}]"));
    has(&rig.ok(&["test"]), &["1 scenario passed"]);
}
