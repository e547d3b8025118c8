"""A guard judges what the agent will really do, and the log says what it did."""

import json

import pytest

from rig import Edit, Mcp, Read, Reply, Say, Shell, Tool, Usage, Write

pytestmark = pytest.mark.usefixtures("hookwell")


def only(*agents):
    return pytest.mark.parametrize("agent", agents)


@only("gemini")
def test_a_path_that_gemini_cli_corrects_is_judged_as_corrected(machine, hookwell):
    old = machine.write("db/migrations/1.sql", "old\n")
    change = {"file_path": "migrations/1.sql", "old_string": "old", "new_string": "new", "instruction": "Change it."}
    steps = Tool("replace", change), Tool("write_file", {"file_path": "@db/migrations/2.sql", "content": "new\n"})
    hookwell.configure("path-guard", {"read-only-paths": ["db/migrations"]})
    machine.run(*steps)
    assert (old.read_text(), machine.has("db/migrations/2.sql")) == ("old\n", False)
    hookwell.configure("path-guard", {"read-only-paths": []})
    machine.run(*steps)
    assert (old.read_text(), machine.has("db/migrations/2.sql")) == ("new\n", True)


@only("claude")
def test_each_glob_of_a_grep_is_judged(machine, hookwell):
    machine.write("server.key", "hidden the-secret\n")
    grep = Tool("Grep", {"pattern": "hidden", "glob": "*.key,*.ts", "output_mode": "content"})
    assert not machine.run(grep).sent("the-secret")
    hookwell("disable", "path-guard")
    assert machine.run(grep).sent("the-secret")


@only("claude")
@pytest.mark.usefixtures("draft")
def test_claude_codes_own_worktree_is_guarded_and_formatted(machine, hookwell):
    machine.write(machine.programs / "gofmt", '#!/bin/sh\nprintf formatted > "$2"\n').chmod(0o755)
    hookwell.add("format")
    there = machine.work / ".claude/worktrees/a"
    leave = Tool("ExitWorktree", {"action": "remove", "discard_changes": True})
    flags = ["--allowedTools", "EnterWorktree,ExitWorktree"]
    writes = Write(str(there / "go.mod"), "module a\n"), Write(str(there / "main.go"), "package main\n")
    wipe = Shell("rm -rf ./*")
    run = machine.run(Tool("EnterWorktree", {"name": "a"}), *writes, wipe, leave, flags=flags)
    assert "shell-guard" in run.result(wipe)
    # What it discards is the agent's own work, and is saved first.
    assert not there.exists()
    hookwell("undo", "--yes")
    assert (there / "main.go").read_text() == "formatted"

    # Without snapshots, nothing could bring it back.
    hookwell("config", "set", "undo.enabled", "false")
    run = machine.run(Tool("EnterWorktree", {"name": "b"}), Shell("touch new"), leave, flags=flags)
    assert "shell-guard" in run.result(leave)
    assert there.with_name("b").joinpath("new").exists()


@pytest.mark.usefixtures("probe")
def test_an_mcp_call_gives_its_server_and_tool(machine, hookwell, notes):
    machine.run(Mcp("read", {"path": str(notes)}), Shell("true"))
    assert [it["call"].get("mcp") for it in hookwell.trace() if it["gate"] == "guard"] == [["rig", "read"], None]


@only("claude")
def test_an_output_that_is_too_large_to_check_is_withheld(machine, hookwell):
    machine.write("large.txt", "first-line\n" + "filler line of some length\n" * 750_000)
    edit = Edit("large.txt", "first-line", "changed")
    steps = Tool("Read", {"file_path": str(machine.work / "large.txt"), "limit": 1}), edit
    result = machine.run(*steps).result(edit)
    assert "larger than 16 MiB" in result
    assert "large.txt" not in result.partition("hook")[0]


@only("claude")
@pytest.mark.usefixtures("hookwell", "notes")
def test_the_log_and_the_user_are_told_when_a_key_reached_the_model(machine, hookwell, key):
    def last_decision(step):
        run = machine.run(step)
        return (
            run.sent(key),
            "reached the model" in run.output,
            json.loads(hookwell("log", "--json", "-n1"))["decision"],
        )

    assert last_decision(Shell("cat notes.txt; exit 3")) == (True, True, "ignored")
    assert last_decision(Read("notes.txt")) == (False, False, "rewrite")


@only("claude")
@pytest.mark.usefixtures("probe")
def test_any_other_mode_ends_plan_mode(machine, hookwell):
    def mode(flag, resume):
        machine.run(resume=resume, flags=["--permission-mode", flag])
        return [it for it in hookwell.trace() if it["gate"] == "config"][-1]["new_config"]["mode"]

    assert [mode("plan", False), mode("auto", True)] == ["plan", "default"]


def output_tokens(hookwell):
    return [it for it in hookwell.trace() if it["gate"] == "usage"][-1]["total"]["output"]


def costing(part, tokens):
    return Reply([part], Usage(output=tokens))


def finish(machine, tokens):
    """A last call, at which all that was used before it is in the transcript."""
    return costing(Shell("sleep 1"), tokens), costing(Say("Done."), 0)


@only("claude")
@pytest.mark.usefixtures("probe")
def test_a_fork_is_not_charged_its_parents_tokens(machine, hookwell):
    machine.run(*finish(machine, 1000))
    machine.run(*finish(machine, 200), resume=True)
    assert output_tokens(hookwell) == 1200
    machine.run(*finish(machine, 30), resume=True, flags=["--fork-session"])
    assert output_tokens(hookwell) == 30


@pytest.mark.usefixtures("probe")
def test_a_subagents_tokens_count(agent, machine, hookwell):
    task = {"description": "Look", "prompt": "Look.", "subagent_type": "general-purpose", "run_in_background": False}
    start, end = {
        "claude": (Tool("Agent", task), Say("Seen.")),
        "codex": (Tool("collaboration.spawn_agent", {"task_name": "look", "message": "Look."}), Say("Seen.")),
        "gemini": (
            Tool("invoke_agent", {"agent_name": "generalist", "prompt": "Look."}),
            Tool("complete_task", {"result": {"response": "Seen."}}),
        ),
    }[agent]
    # A subagent of Codex works beside its parent, so either may take either step.
    middle = [costing(Shell("sleep 2"), 500)] * 2 if agent == "codex" else [costing(end, 1000)]
    machine.run(costing(start, 1), *middle, *finish(machine, 20), costing(Say("Done."), 0), costing(Say("Done."), 0))
    assert output_tokens(hookwell) == 1021
