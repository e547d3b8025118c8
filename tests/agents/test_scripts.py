"""Scripts of a few lines, as `hookwell new` writes them, in the real agents."""

import json

import pytest

from rig import Reply, Say, Shell, Usage
from rig.machine import TERMINAL

EVERY_AGENT = ["claude", "codex", "gemini", "copilot"]


@pytest.mark.parametrize(("agent", "end"), [*zip(EVERY_AGENT, ["py", "js", "py", "ts"], strict=True)])
def test_a_script_turns_npm_into_pnpm_and_leaves_a_here_document_alone(end, machine, hookwell, new):
    for program in "npm", "pnpm":
        machine.write(machine.programs / program, f'#!/bin/sh\necho "{program} $* $FOO" > ran\n').chmod(0o755)
    machine.write("x/package.json", "{}")
    hookwell.add(new(f"use-pnpm.{end}", "rewriter"))
    # A login shell sets a PATH of its own.
    install = Shell(f"export PATH={machine.programs}:$PATH; cd x && FOO=1 npm i")
    document = Shell(f"cat > {machine.work}/notes.md <<'END'\nnpm i\nEND")
    run = machine.run(install, document)
    assert run.finished
    assert (machine.work / "x/ran").read_text() == "pnpm i 1\n"
    assert (machine.work / "notes.md").read_text() == "npm i\n"
    assert "This project uses pnpm" in run.result(install)
    assert "This project uses pnpm" not in run.result(document)


@pytest.mark.parametrize(("agent", "end"), [*zip(EVERY_AGENT, ["js", "py", "ts", "py"], strict=True)])
@pytest.mark.usefixtures("draft")
def test_a_script_sends_the_model_back_until_a_failing_test_passes(end, machine, hookwell, new):
    hookwell.add(new(f"tests-pass.{end}", "before-stop"), {"command": "echo one is broken && test -e fixed"})
    first, second = Say("It is done."), Say("Now it is.")
    run = machine.run(Shell("touch feature"), first, second, Shell("touch fixed"))
    assert run.finished
    assert all("The tests fail:\none is broken" in run.result(stop) for stop in (first, second))


HEARS = """// /// hookwell
// grants = ["see:prompts", "see:messages"]
// ///
import { recentMessages, state } from "hookwell";

const keep = (key) => state.user.set(key, recentMessages(50).map((it) => `${it.kind}: ${it.text}`));
export const toolStart = () => keep("tool");
export const event = (it) => keep(it.name);
"""


def heard(hookwell):
    values = json.loads(hookwell("state", "hears", "--json"))["entries"]
    return {it["key"]: json.loads(it["text"]) for it in values}


def test_a_script_reads_what_the_user_and_the_model_have_said(machine, hookwell, new):
    script = new("hears.js")
    script.write_text(HEARS)
    hookwell.add(script)
    first = Reply([Say("I will look."), Shell("echo output")])
    second = Reply([Shell("true")], meanwhile=lambda: machine.await_transcript("I will look."))
    assert machine.run(first, second, prompt="Find the fault.").finished
    assert heard(hookwell)["tool"] == ["user-message: Find the fault.", "message: I will look."]


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_script_hears_of_a_compaction_while_the_messages_are_still_there(agent, machine, hookwell, new):
    script = new("hears.js")
    script.write_text(HEARS)
    hookwell.add(script)
    if agent == "claude":
        machine.run(Say("Noted."), prompt="Remember this.")
        machine.run(Say("<summary>Short.</summary>"), prompt="/compact", resume=True)
    else:
        full = Reply([Shell("true")], Usage(input=90_000))
        machine.run(full, Say("Short."), prompt="Remember this.", flags=["-c", "model_auto_compact_token_limit=50000"])
    assert "user-message: Remember this." in heard(hookwell)["before-compaction"]
    assert "compaction" in heard(hookwell)


@pytest.mark.parametrize("agent", ["claude"])
def test_the_question_of_consent_offers_a_scripts_text(machine, hookwell, new):
    dialogue = [("or s to show the text]", "s\r"), ('| return Deny("Running', "y\r"), ("Added mine", "")]
    add = ["sh", "-c", '"$0" add "$1"; exec sleep 60', hookwell.binary, new("mine.py")]
    machine.call(*TERMINAL, json.dumps(dialogue), *add)
    assert "deny: mine" in hookwell("try", "forbidden")
