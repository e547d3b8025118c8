"""GitHub Copilot CLI, through its own hooks and through those that it finds in a project's settings for Claude Code."""

import json
import shutil

import pytest

from rig import AGENTS, ALL_AGENTS, Edit, Machine, Mcp, Read, Say, Shell, Tool, Write

pytestmark = pytest.mark.parametrize("agent", ["copilot"])

RESET = Shell("git reset --hard")
PASSWORD = "from-the-env-file"
SETUPS = [
    ["copilot"],
    ["claude --project"],
    ["claude", "claude --project"],
    ["copilot --project"],
    ["copilot", "claude --project"],
]


@pytest.fixture
def machine(agent, tmp_path):
    """Has Claude Code too, for `setup claude`."""
    machine = Machine(ALL_AGENTS[agent], tmp_path)
    machine.install(AGENTS["claude"])
    machine.trust_project()
    return machine


@pytest.mark.parametrize("setups", SETUPS, ids=" + ".join)
def test_harm_is_denied_once_with_a_reason_and_other_work_goes_on(machine, unwired, draft, setups):
    # A project's hook may look for the binary on PATH.
    (machine.programs / "hookwell").symlink_to(unwired.binary)
    for setup in setups:
        unwired("setup", *setup.split())
    machine.write(".env", f"PASSWORD={PASSWORD}\n")
    env, view = Read(".env"), Read("a.txt")
    run = machine.run(RESET, env, Write("a.txt", "first\n"), Edit("a.txt", "first", "second"), view)
    assert run.finished
    assert draft.read_text() == "uncommitted"
    assert "shell-guard" in run.result(RESET)
    assert "path-guard" in run.result(env)
    assert not run.sent(PASSWORD)
    assert (machine.work / "a.txt").read_text() == "second\n"
    assert "second" in run.result(view)

    denials = map(json.loads, unwired("log", "--json", "--all", "--decision", "deny").splitlines())
    assert sorted((denial["agent"], denial["extension"]) for denial in denials) == [
        ("copilot", "path-guard"),
        ("copilot", "shell-guard"),
    ]


@pytest.mark.usefixtures("hookwell")
def test_a_key_in_output_never_reaches_the_model_and_the_rest_does(machine, notes, key):
    steps = [
        Shell("cat notes.txt"),
        Shell("cat notes.txt; exit 3"),
        Read("notes.txt"),
        Tool("grep", {"pattern": ".", "paths": [str(notes)], "output_mode": "content"}),
        Mcp("read", {"path": str(notes)}),
    ]
    run = machine.run(*steps)
    assert run.finished
    for step in steps:
        result = run.result(step)
        assert "[redacted-by-hookwell:" in result, step
        assert "line-before" in result, step
        assert "line-after" in result, step
    assert not run.sent(key)


def test_a_goal_goes_on_after_each_stop_until_it_is_complete(machine, hookwell):
    hookwell.add("goal")
    hookwell("run", "goal", "set", "Paint the shed", "--next")
    stops = [Say("One wall is done."), Say("Two walls are done.")]
    complete = Mcp("goal_complete", {"summary": "It is green."}, server="hookwell")
    run = machine.run(stops[0], Shell("echo one"), stops[1], complete)
    assert run.finished
    assert "Paint the shed" in run.opening
    for stop in stops:
        assert "The goal is still active" in run.result(stop)
    assert "The goal is complete. It is green." in run.result(complete)


@pytest.mark.usefixtures("hookwell")
def test_a_prompt_that_attaches_env_is_held_back_and_the_user_is_told(machine):
    machine.write(".env", f"PASSWORD={PASSWORD}\n")
    run = machine.run(prompt="Explain @.env to me.")
    assert run.requests == 0
    assert not run.sent(PASSWORD)
    assert "path-guard" in run.output


def test_doctor_proves_the_hook_and_leaves_no_session(machine, hookwell):
    run = machine.attempt(hookwell.binary, "doctor")
    assert run.exit_code == 0
    assert "Proved" in run.output
    assert run.model.bodies == [], "the provider was reached"
    assert not [*machine.home.glob(machine.agent.transcript_glob)]


def test_nothing_is_guarded_after_remove(machine, hookwell, draft):
    hookwell.setup("--remove")
    run = machine.run(RESET)
    assert run.finished
    assert draft.read_text() == "committed"
    assert machine.agent.complaints(run.output) == []


def test_calls_are_denied_once_the_binary_has_gone_and_the_run_still_stops(machine, unwired):
    binary = machine.work / "hookwell"
    unwired.binary = shutil.copy(unwired.binary, binary)
    unwired.setup()
    # Through a script, as the guards would refuse a command that names the binary.
    machine.write("clean.sh", "rm hookwell\n")
    run = machine.run(Shell("sh clean.sh"), Shell("touch later.ran"))
    assert not binary.exists()
    assert not machine.has("later.ran")
    assert run.finished
