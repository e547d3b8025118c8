"""Getting past a denial, replaying a real transcript, the doctor, upgrading and leaving."""

import json
import shutil
import subprocess
import tomllib

import pytest

from rig import Code, Mcp, Shell, Write, built_guest


def logged(hookwell, *filters):
    return [json.loads(line) for line in hookwell("log", "--json", "--all", *filters).splitlines()]


def test_a_denied_call_runs_once_after_allow_and_is_then_denied_again(agent, machine, hookwell, draft):
    command = "echo once >> call.ran; git reset --hard; git stash clear"
    first = machine.run(Shell(command))
    [denial] = logged(hookwell, "--decision", "deny")
    assert not first.sent(denial["id"])
    # `codex exec --json` prints nothing that a hook says.
    assert (f"hookwell allow {denial['id']}" in first.output) == (agent != "codex")
    assert not machine.has("call.ran")

    hookwell("allow", denial["id"])
    again = Shell(command)
    run = machine.run(Shell(command), again, resume=True)
    assert (machine.work / "call.ran").read_text() == "once\n"
    assert draft.read_text() == "committed"
    assert "shell-guard" in run.result(again)


def test_the_agent_cannot_pause_or_allow_even_from_a_script(machine, hookwell):
    machine.write("innocent.sh", f"{hookwell.binary} pause\n{hookwell.binary} allow abcdef\n")
    script = Shell("sh innocent.sh")
    result = machine.run(script).result(script)
    assert "only the user may run `hookwell pause`" in result
    assert "only the user may run `hookwell allow`" in result


@pytest.mark.usefixtures("puppet", "draft")
def test_a_transcript_replays_to_the_decisions_that_were_made_live(agent, machine, hookwell):
    script = [
        Shell("echo fine"),
        Shell("git reset --hard"),
        Write("plain.txt", "text\n"),
        Write(".hookwell.toml", "version = 1\n"),
        Shell("echo puppet:ask"),
        Mcp("read", {"path": "plain.txt"}),
    ]
    assert machine.run(*script).finished
    live = [entry for entry in logged(hookwell) if entry["event"] in ("PreToolUse", "BeforeTool")]
    denied = [(entry["tool"], entry["extension"]) for entry in live if entry["decision"] == "deny"]
    assert [extension for _, extension in denied] == ["shell-guard", "path-guard", "puppet"]

    report = json.loads(hookwell("replay", "--json"))
    # Live, nobody could be asked.
    assert [finding["decision"] for finding in report["findings"]] == ["deny", "deny", "ask"]
    assert [(finding["tool"], finding["extension"]) for finding in report["findings"]] == denied
    counts = {key: report[key] for key in ("transcripts", "prompts", "calls", "partial_calls", "skipped_lines")}
    assert counts == {"transcripts": 1, "prompts": 1, "calls": len(script), "partial_calls": 0, "skipped_lines": 0}
    [thread] = json.loads(hookwell("threads", "--json"))["threads"]
    assert (thread["agent"], thread["id"]) == (agent, live[0]["thread"])


@pytest.mark.parametrize("agent", ["codex"])
@pytest.mark.usefixtures("draft")
def test_a_scripts_calls_replay_and_one_that_was_denied_counts_as_not_held(machine, hookwell):
    calls = [f"await tools.exec_command({{cmd: '{command}'}});" for command in ("echo puppet:deny", "git reset --hard")]
    assert machine.run(Code("\n".join(calls))).finished
    report = json.loads(hookwell("replay", "--json", "--with", built_guest("puppet")))
    assert [(finding["summary"], finding["differs"]) for finding in report["findings"]] == [("echo puppet:deny", True)]
    assert (report["calls"], report["partial_calls"]) == (1, 1)


@pytest.mark.parametrize("agent", ["codex"])
def test_the_doctor_catches_an_untrusted_hook_and_trust_outlasts_an_upgrade(machine, unwired, draft, hook_file):
    def doctor():
        argv = [unwired.binary, "doctor"]
        done = subprocess.run(argv, cwd=machine.work, env=machine.env, capture_output=True, text=True)
        assert done.returncode == int("Codex does not trust Hookwell's hook" in done.stdout), done.stdout
        return done.returncode == 0

    built = unwired.binary
    unwired.binary = shutil.copy(built, machine.programs / "hookwell")
    machine.trust_project()
    unwired.setup()
    assert not doctor()
    machine.review_hooks()
    assert doctor()

    shutil.move(shutil.copy(built, machine.programs / "next"), unwired.binary)
    (machine.home / ".cache/hookwell/compiled").unlink()
    assert machine.run(Shell("touch call.ran"), Shell("git reset --hard"), reviewed_only=True).finished
    assert (machine.has("call.ran"), draft.read_text()) == (True, "uncommitted")
    assert doctor()

    hook_file.write_text(hook_file.read_text().replace("660", "661"))
    assert not doctor()


@pytest.mark.usefixtures("own_hooks")
def test_after_uninstall_the_settings_mean_what_they_did_before_setup(agent, machine, unwired, hook_file, draft):
    def settings():
        files = {hook_file, *(machine.home / name for name in machine.agent.settings())}
        read = {file.name: (tomllib if file.suffix == ".toml" else json).loads(file.read_text()) for file in files}
        # Claude Code keeps its own notes in that file too.
        return read | ({".claude.json": read[".claude.json"]["mcpServers"]} if agent == "claude" else {})

    machine.trust_project()
    before = settings()
    unwired.setup("--yes")
    unwired("hooks", "import", agent, "--yes")
    machine.run(Shell("git reset --hard"))
    assert draft.read_text() == "uncommitted"

    unwired("uninstall", "--yes")
    assert settings() == before
    own = Shell("touch by-json.made")
    assert "said-by-json" in machine.run(Shell("git reset --hard"), own).result(own)
    assert draft.read_text() == "committed"
    assert not [
        path for folder in (".config", ".local", ".cache") for path in machine.home.glob(f"{folder}/**/hookwell")
    ]
