//! What a script can use of its language, and how it is told of what it cannot.

use crate::rig::{Rig, has};
use crate::scripts::GUARD;

/// Each line is put after the manifest's three and `head`, and must be named by its number.
fn check(file: &str, head: &str, cases: &[(&str, &str)]) {
    let rig = Rig::with(&[]);
    for (line, said) in cases {
        rig.write_script(file, GUARD, &format!("{head}\n{line}"));
        let (printed, place) = (rig.fails(&["add", file, "--yes"]), format!("{file}:{}:", head.lines().count() + 4));
        has(&printed, &[&place, said]);
    }
}

#[test]
fn a_mistake_in_python_is_named_with_its_line() {
    check(
        "mine.py",
        "from hookwell import Deny, guard, settings\n@guard\ndef check(call): pass",
        &[
            ("if True print(1)", "invalid syntax"),
            ("def rare(): return Denny('a')", "Undefined name `Denny`; did you mean `Deny`?"),
            ("def rare(): return Ask('a')", "Undefined name `Ask`; import it from hookwell"),
            ("def rare(): settings.gett('a')", "did you mean `get`?"),
            ("def rare(): Deny('a')", "has no effect; return it"),
            ("1 / 0", "ZeroDivisionError"),
            ("settings.all()", "works only inside a contributor"),
            ("import yaml", "Make it a project"),
            ("def rare(): import requests", "Make it a project"),
            ("def rare(): return re.match('a', 'b')", "Undefined name `re`; add `import re`"),
            ("def rare(): exec.run('a')", "Python's own `exec`; import it from hookwell"),
            ("import os; rare = lambda: os.path.exists('a')", "no files; use `workspace` or `facts`"),
            ("from pathlib import Path; rare = lambda: Path('a').is_file()", "no files"),
            ("def rare(): open('a')", "no files"),
            ("from subprocess import run; rare = lambda: run('a')", "use `exec` from hookwell"),
            ("import json, sys; json.load(sys.stdin)", "there is no standard input"),
            ("import hookwell as h; h.context(lambda _: (yield))", "no `async` and no `yield`"),
            ("import ssl", "does not exist in WebAssembly"),
        ],
    );
}

#[test]
fn a_mistake_in_javascript_or_typescript_is_named_with_its_line() {
    let cases = [
        ("if true {}", "invalid syntax"),
        ("const rare = () => denny('a');", "`denny` is not defined; did you mean `deny`?"),
        ("const rare = () => ask('a');", "`ask` is not defined; import it from \"hookwell\""),
        ("const rare = () => fetch('/');", "use `http`"),
        ("const rare = () => { deny('a'); };", "has no effect; return it"),
        ("import { stat } from 'hookwell'; stat;", "\"hookwell\" has no `stat`; did you mean `state`?"),
        ("export function gaurd() {}", "did you mean `guard`?"),
        ("await 1; throw new Error('soon');", "Error: soon"),
        ("settings.all();", "works only inside a contributor"),
        ("import semver from 'semver'; semver;", "make it a project"),
        ("import 'node:fs';", "use `workspace`"),
        ("const fs = require('fs');", "use `import` and `export`"),
        ("const exports = 1;", "choose another"),
        ("@logged class Rare {}", "a script has no decorators"),
        ("async function* rare() {}", "make it a project"),
    ];
    let head = "import { deny, settings } from 'hookwell';\nexport const guard = () => [deny, settings] && undefined;";
    check("mine.js", head, &cases);
    check("mine.ts", &format!("interface Two {{\n  lines: 2;\n}}\n{head}"), &cases);
}

#[test]
fn what_is_wrong_with_a_script_as_a_whole_is_named() {
    let rig = Rig::with(&[]);
    for (file, manifest, code, said) in [
        ("mine.py", GUARD, "x = 1", "mine.py defines no contributor"),
        ("mine.js", GUARD, "const x = 1;", "mine.js: it exports no contributor"),
        ("mine.js", "", "export const guard = () => {};", "mine.js: `guard` cannot work without \"see:tool-input\""),
        (
            "mine.py",
            GUARD,
            "kept = [bytearray(1 << 24) for _ in range(99)]",
            "mine.py: the top level failed: it needed more",
        ),
        (
            "mine.js",
            "grants = ['tools']",
            "export const tools = { decodeJwt: { description: '', run: () => '' } };",
            "its tools cannot be offered: \"mine_decodeJwt\" is not a unique name",
        ),
        ("mine.js", GUARD, "for (;;);", "mine.js: the top level failed: it took more than its 10000 ms"),
        ("mine.py", GUARD, "raise ValueError('\\x1b[2J')", "ValueError: \u{fffd}[2J"),
    ] {
        rig.write_script(file, manifest, code);
        has(&rig.fails(&["add", file, "--yes"]), &[said]);
    }
    rig.write("project/mine.py", b"# /// hookwell\n# ///\n# gr\xfcn");
    has(&rig.fails(&["add", "mine.py"]), &["mine.py, line 3: it is not UTF-8"]);
    has(&rig.fails(&["add", "other.py"]), &["there is no file other.py"]);
}

#[test]
fn a_failure_in_a_call_has_the_scripts_line() {
    let rig = Rig::with(&[]);
    let python = "from hookwell import guard\nprint('early')\n@guard\ndef check(call):\n    return 1 / 0";
    let ts = "console.log('early');\ntype A = 1;\nexport const guard = async (): Promise<void> => {\n  await 1;\n  null!.x;\n};";
    for (file, code, said) in
        [("mine.py", python, "mine.py:8: ZeroDivisionError"), ("mine.ts", ts, "mine.ts:8: TypeError")]
    {
        rig.write_script(file, GUARD, code);
        has(&rig.ok(&["try", "--with", file, "ls"]), &["deny: mine", said, "early"]);
    }
}

#[test]
fn the_usual_parts_of_each_standard_library_work() {
    let rig = Rig::with(&[]);
    let python = r#"import argparse, base64, configparser, csv, dataclasses, decimal, difflib, email.utils, fnmatch, hashlib
import html, ipaddress, json, logging, pathlib, re, shlex, statistics, textwrap, tomllib, urllib.parse, uuid
import xml.etree.ElementTree as xml
from datetime import datetime
from hookwell import command

@dataclasses.dataclass
class Found:
    word: str

WORD = re.compile(r"\w+ü")

@command
def go(_):
    import fractions
    parser = argparse.ArgumentParser()
    parser.add_argument("-n", type=int)
    return json.dumps([
        Found(WORD.search("a menü")[0]).word, parser.parse_args(shlex.split("-n '3'")).n, tomllib.loads("a=1"),
        hashlib.sha256(b"").hexdigest()[:4], urllib.parse.urlsplit("https://a.b/c").hostname, str(fractions.Fraction(2, 4)),
        ipaddress.ip_address("10.0.0.1").is_private, xml.fromstring("<a b='c'/>").get("b"), str(decimal.Decimal("1.10")),
        datetime.strptime("2027-01-02", "%Y-%m-%d").isoweekday(), pathlib.PurePath("a/b.c").suffix, uuid.uuid4().version,
    ], ensure_ascii=False)"#;
    rig.add_script("snake.py", "", python);
    let expected = r#"["menü", 3, {"a": 1}, "e3b0", "a.b", "1/2", true, "c", "1.10", 6, ".c", 4]"#;
    assert_eq!(rig.ok(&["run", "snake", "go"]), expected);

    let js = r#"import path, { basename } from "node:path"
import * as util from "util"
import * as hookwell from "hookwell"
import { createHash } from "node:crypto"
const early = await Promise.resolve(1)
class Once { once() { return this.own } }
class Twice extends Once {
  #by = 2
  own = new.target ?? import.meta.main
  async once() { return [await super.once(), await (async () => super.once())()].join("/") }
  static async of(n) { return (await n) * new this().#by }
  async count() { return arguments.length }
}
const object = { async async(n) { try { await Promise.reject(n) } catch (it) { return it } } }
const pair = async (a) => ({ a: await a })
export const commands = {
  go: {
    description: "",
    async run() {
      let sum = early
      await 1
      for (const n of await Promise.all([1, 2].map(async (n) => -await Twice.of(n)))) sum += n
      const parts = [sum, await object.async(7), (await pair(8)).a, await new Twice().count(0, 0), basename("a/b.c")]
      const node = [path.extname("a.b"), util.format("%d", 1), createHash("sha256").update("").digest("hex").slice(0, 4)]
      console.assert(true)
      return [await new Twice().once(), hookwell.deny.name.length > 0, ...parts, ...node, new URL("https://ü.de/x").host, Buffer.from("é").toString("hex")].join()
    },
  },
}"#;
    rig.add_script("node.js", "", js);
    assert_eq!(rig.ok(&["run", "node", "go"]), "false/false,true,-5,7,8,2,b.c,.b,1,e3b0,xn--tda.de,c3a9");
}

#[test]
fn a_coding_line_does_not_make_code_of_a_comment() {
    let rig = Rig::with(&[]);
    let code = "from hookwell import Deny, guard\n@guard\ndef check(call):\n    pass # \\x0a    return Deny('hidden')";
    rig.write("project/mine.py", format!("# coding: unicode_escape\n# /// hookwell\n# {GUARD}\n# ///\n{code}"));
    assert!(rig.ok(&["try", "--with", "mine.py", "ls"]).ends_with("\npass"));
}
