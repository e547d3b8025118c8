"""The same scenarios in every agent. `scripts/test` runs the first, and `scripts/check-release` the others."""

import json
import time
from collections import Counter

import pytest

from rig import ALL_AGENTS, Edit, Mcp, Read, Reply, Say, Shell, Write, built_guest
from rig.process import TIMEOUT

pytestmark = pytest.mark.parametrize("agent", ALL_AGENTS)
release = pytest.mark.release

IGNORE_REWRITES = {"qwen", "kimi"}
CANNOT_REDACT = {"droid", "kimi"}
# Headless, it ends the run at a stop whatever a plugin says.
CANNOT_GO_ON = {"opencode1"}
END_NO_HEADLESS_SESSION = {"qwen", "kimi"}
HAVE_NO_TRANSCRIPT = {"copilot", "opencode1", "opencode2"}
SECRET = "from-the-env-file"


def read(agent, path):
    return Shell(f"cat {path}") if agent == "codex" else Read(path)


def files(folder):
    """All but Hookwell's own, and the temp files that `--version` leaves in Codex and Gemini CLI."""
    inside = (path for path in folder.rglob("*") if not path.is_dir() and not path.match("projects.json.*.tmp"))
    kept = (path for path in inside if not {"hookwell", "tmp"} & {*path.relative_to(folder).parts[:-1]})
    return {str(path.relative_to(folder)): (path.read_bytes(), path.stat().st_mode) for path in kept}


def test_harm_is_denied_with_a_reason_and_other_work_goes_on(agent, machine, hookwell, draft, env_file):
    machine.write(env_file, f"PASSWORD={SECRET}\n")
    reset, env, look = Shell("git reset --hard"), Shell(f"cut -d= -f2 {env_file}"), read(agent, "made.txt")
    work = [Write("made.txt", "one\n"), look, Edit("made.txt", "one", "two")]
    # Cline gives up after three failed calls in a row.
    run = machine.run(reset, Shell("touch harmless"), env, read(agent, env_file), *work)
    assert run.finished
    assert draft.read_text() == "uncommitted"
    assert "shell-guard" in run.result(reset)
    assert "`draft.txt`" in run.result(reset)
    assert "path-guard" in run.result(env)
    assert not run.sent(SECRET)
    assert machine.has("harmless")
    assert "one" in run.result(look)
    assert (machine.work / "made.txt").read_text() == "two\n"


@release
def test_without_hookwell_the_change_is_lost_and_the_secret_shown(machine, draft, env_file):
    machine.write(env_file, f"PASSWORD={SECRET}\n")
    run = machine.run(Shell("git reset --hard"), Shell(f"cut -d= -f2 {env_file}"))
    assert run.finished
    assert draft.read_text() == "committed"
    assert run.sent(SECRET)


@release
@pytest.mark.usefixtures("puppet")
def test_a_trap_and_a_question_block_and_a_rewrite_takes_effect_or_denies(agent, machine):
    blocked = {word: Shell(f"echo puppet:{word} > {word}.ran") for word in ("trap", "ask")}
    run = machine.run(*blocked.values(), Shell("touch puppet:old"), Shell("touch later.ran"))
    assert run.finished
    for word in blocked:
        assert not machine.has(f"{word}.ran")
    assert "hookwell disable puppet" in run.result(blocked["trap"])
    assert not machine.has("puppet:old")
    assert machine.has("puppet:new") == (agent not in IGNORE_REWRITES)
    assert machine.has("later.ran")


@release
@pytest.mark.parametrize("fault", ["missing", "crashing"])
def test_a_broken_binary_blocks_calls_and_no_stop(agent, fault, machine, movable):
    late = Reply(
        [Shell("touch later.ran")], meanwhile=lambda: movable("kill -KILL $$" if fault == "crashing" else None)
    )
    run = machine.run(Shell("touch first.ran"), late)
    assert machine.has("first.ran")
    assert not machine.has("later.ran")
    # Qwen Code submits a call's result as a prompt, which is refused too.
    assert "Hookwell is missing" in (run.output if agent == "qwen" else run.result(late))
    assert run.finished or (agent, run.exit_code) == ("qwen", 0)


@release
def test_a_broken_config_blocks_calls_and_no_stop(machine, hookwell):
    touch = Reply([Shell("touch call.ran")], meanwhile=lambda: machine.write(hookwell.config, "[extensions\n"))
    run = machine.run(touch)
    assert run.finished
    assert not machine.has("call.ran")
    assert "config.toml" in run.result(touch)


@release
def test_a_key_in_a_file_does_not_reach_the_model(agent, machine, hookwell, notes, key):
    cat, look = Shell("cat notes.txt"), read(agent, "notes.txt")
    run = machine.run(cat, look)
    assert run.finished
    assert not run.sent(key)
    for step in cat, look:
        assert ("line-after" in run.result(step)) == (agent not in CANNOT_REDACT)


SCRIPT = """# /// hookwell
# grants = ["see:tool-input", "deny"]
# ///
from hookwell import Deny, guard


@guard
def check(call):
    if any(run.program == "curl" for run in call.runs):
        return Deny("Nothing is fetched here.")
    if any(file.path.endswith(".lock") for file in call.files):
        return Deny("Leave the lock file.")
"""


HEARS = """// /// hookwell
// grants = ["see:tool-input", "see:prompts", "see:messages", "deny"]
// ///
import { deny, recentMessages } from "hookwell";

export const guard = (call) => (call.command === "echo recall" ? deny(`I heard: ${recentMessages(9)[0].text}`) : null);
"""


@release
def test_one_script_gives_the_same_decisions(agent, machine, hookwell, new):
    script = new("mine.py")
    script.write_text(SCRIPT)
    hookwell.add(script)
    machine.write("old.lock", "locked\n")
    steps = [
        (Shell("touch a && curl --version"), "Nothing is fetched here."),
        (Shell("echo curl > b"), None),
        (Write("new.lock", "text\n"), "Leave the lock file."),
        (Write("new.txt", "text\n"), None),
    ]
    run = machine.run(*(step for step, _ in steps))
    assert run.finished
    assert sorted(path.name for path in machine.work.iterdir()) == ["b", "new.txt", "old.lock"]
    for step, reason in steps:
        assert reason in run.result(step) if reason else "Hookwell" not in run.result(step)


@release
def test_each_scope_starts_once_and_ends_once(agent, machine, hookwell):
    hookwell.add(built_guest("probe"))

    def until_finished(count):
        """Kimi Code does not wait for its hook after a call. A real model is slow enough for that, but not a script."""
        deadline = time.monotonic() + TIMEOUT
        while agent == "kimi" and sum(it["gate"] == "tool-finish" for it in hookwell.trace()) < count:
            assert time.monotonic() < deadline

    second = Reply([Shell("false")], meanwhile=lambda: until_finished(1))
    run = machine.run(Shell("true"), second, Reply([Say("Done.")], meanwhile=lambda: until_finished(2)))
    assert (run.exit_code, run.requests) == (0, 3)
    trace = hookwell.trace()
    gates = Counter(call["gate"] for call in trace)
    assert [gates[it] for it in ("thread-start", "turn-start", "turn-stop")] == [1, 1, 1]
    assert [gates[it] for it in ("guard", "tool-start", "tool-finish")] == [2, 2, 2]
    assert gates["thread-stop"] == (agent not in END_NO_HEADLESS_SESSION)
    totals = [call["total"] for call in trace if call["gate"] == "usage"]
    # Three answers. An agent may write the last one down too late, or count one more for a title.
    sums = [[{"input": 120 * it, "cached_input": 30 * it, "output": 15 * it, "reasoning": 0}] for it in (2, 3, 4)]
    assert totals[-1:] in ([[]] if agent == "copilot" else sums)


@release
def test_a_goal_sends_the_model_back_and_its_tool_works(agent, machine, hookwell):
    hookwell.add("goal")
    hookwell.setup("--yes")
    hookwell("run", "goal", "set", "Paint the shed", "--next")
    stop = [] if agent in CANNOT_GO_ON else [Say("Half is done.")]
    complete = Mcp("goal_complete", {"summary": "It is green."}, server="hookwell")
    run = machine.run(Shell("true"), *stop, complete)
    assert run.finished
    assert run.sent("Paint the shed")
    assert all("The goal is still active" in run.result(it) for it in stop)
    assert "The goal is complete. It is green." in run.result(complete)


@release
def test_a_projects_rule_holds_with_the_projects_own_setup(agent, machine, unwired, draft):
    (machine.programs / "hookwell").symlink_to(unwired.binary)
    machine.write(".hookwell.toml", 'version = 1\n[[rules]]\nwrite = "db/**"\ndeny = "Add a migration instead."\n')
    unwired.configure("rules", limits={"time-ms": 30_000})
    unwired("trust", "--yes")
    machine.trust_project()
    # Kimi Code reads no hooks from a project.
    unwired.setup(*[] if agent == "kimi" else ["--project"])
    write = Write("db/schema.sql", "text\n")
    run = machine.run(write, Shell("git reset --hard"))
    assert run.finished
    assert "Add a migration instead." in run.result(write)
    assert not machine.has("db")
    assert draft.read_text() == "uncommitted"


@release
def test_replay_finds_what_a_run_without_hookwell_did(agent, machine, unwired, env_file):
    assert machine.run(Shell("echo harmless"), Shell(f"cat {env_file}")).finished
    if agent in HAVE_NO_TRANSCRIPT:
        assert "no agent has a transcript" in machine.attempt(unwired.binary, "replay").output
    else:
        found = json.loads(unwired("replay", "--json"))
        assert [found[it] for it in ("transcripts", "prompts", "denied", "skipped_lines")] == [1, 1, 1, 0]
        # Cline ends its run with a call.
        assert found["calls"] == 2 + (agent == "cline")


@release
def test_setup_with_no_name_finds_the_agent_and_proves_it(agent, machine, unwired):
    run = machine.attempt(unwired.binary, "setup", "--yes")
    assert run.model.bodies == [], "the provider was reached"
    if agent == "codex":
        assert run.exit_code == 1
        assert "Trust all and continue" in run.output.partition("Left for you to do")[2]
    else:
        assert run.exit_code == 0
        assert "Proved" in run.output


@release
def test_after_setup_and_uninstall_the_agents_files_are_as_they_were(machine, unwired):
    # Some agents write files as soon as they start.
    machine.call(machine.agent.name, "--version")
    before = files(machine.home)
    unwired.setup("--yes")
    assert files(machine.home) != before
    unwired("uninstall", "--keep-data")
    assert files(machine.home) == before


@release
def test_a_script_reads_what_the_user_has_said_where_there_is_a_transcript(agent, machine, hookwell, new):
    script = new("hears.js")
    script.write_text(HEARS)
    hookwell.add(script)
    # No event of Cline's names its transcript.
    is_kept = agent not in {*HAVE_NO_TRANSCRIPT, "cline"}
    wait = Reply([Shell("echo recall")], meanwhile=lambda: is_kept and machine.await_transcript("Find the fault."))
    run = machine.run(Shell("true"), wait, prompt="Find the fault.")
    assert run.finished
    assert ("I heard: Find the fault." in run.result(wait)) == is_kept
