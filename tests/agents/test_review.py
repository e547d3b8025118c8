"""`hookwell review` runs the real Claude Code and Codex, each against a scripted model."""

import hashlib
import json
import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from rig import Code, Fail, Hang, Mcp, Read, Reviewer, Say, Shell, Tool, Write, structured
from rig.agents.base import DUMMY_KEY
from rig.agents.codex import UNREVIEWED

MODELS = {"claude": "claude-sonnet-5-5", "codex": "gpt-6.1-sol"}
SCHEMA = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "type": "object",
    "properties": {"grade": {"enum": ["pass", "fail"]}},
    "required": ["grade"],
    "additionalProperties": False,
}
FINDING = {"severity": "P1", "title": "The draft is wrong", "file": "draft.txt", "line": 1, "detail": "Undo it."}
CLEAN = Say("No findings.")


def only(agent):
    return pytest.mark.parametrize("agent", [agent])


@pytest.fixture(params=MODELS)
def agent(request):
    return request.param


@pytest.fixture
def review(machine, unwired, agent):
    """Returns the run, and the record that it wrote."""

    def run(*script, prompt="Review this.", schema=None, flags=()):
        out = machine.home / "record.json"
        argv = [unwired.binary, "review", "--runner", f"{agent}-cli", "--out", out, *flags]
        if prompt:
            argv += ["--prompt", machine.write(machine.home / "prompt.txt", prompt)]
        if schema:
            argv += ["--schema", machine.write(machine.home / "schema.json", json.dumps(schema))]
        run = machine.run_beside(Reviewer(agent, machine.work, *script), *argv)
        assert DUMMY_KEY not in run.output + out.read_text()
        assert not processes(machine)
        return run, json.loads(out.read_text())

    return run


def processes(machine):
    """The arguments of each live process of this machine, by its id."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"HOME={machine.home}".encode() in (folder / "environ").read_bytes().split(b"\0"):
                found[int(folder.name)] = (folder / "cmdline").read_text().split("\0")
    return found


def ending(run, record):
    return run.exit_code, record["status"], record["reason"], record["verdict"]


def look(agent, path):
    return Read(path) if agent == "claude" else Shell(f"cat {path}")


def test_the_diff_is_reviewed_by_a_reviewer_that_reads_the_repository(machine, review, agent, draft):
    machine.write("new.txt", "untracked")
    read = look(agent, "draft.txt")
    answer = {"outcome": "reviewed", "summary": "One fault.", "findings": [FINDING]}
    flags = ["--model", MODELS[agent], "--native-model", "gemini-3-pro"]
    run, record = review(read, structured(agent, answer), prompt=None, flags=flags)

    assert ending(run, record) == (0, "completed", None, "findings")
    assert "+uncommitted" in run.opening
    assert "+untracked" in run.opening
    assert "uncommitted" in run.result(read)
    assert run.model.requests[0]["model"] == MODELS[agent]
    assert record["findings"] == [FINDING]
    assert record["output_sha256"] == hashlib.sha256(record["output"].encode()).hexdigest()
    assert (record["exit"], record["auth"], record["capabilities"]["label"]) == (0, "api-key", "repository review")
    assert (record["usage"]["input_tokens"], record["usage"]["output_tokens"]) == (240, 30)
    assert record["usage"]["usd"] == "unknown" if agent == "codex" else record["usage"]["usd"] > 0
    assert "[P1] The draft is wrong (draft.txt:1)" in run.output
    family = {"claude": "anthropic", "codex": "openai"}[agent]
    last = f"OUTSIDE_STATUS: completed provider={agent}-cli model={MODELS[agent]} family={family}\n"
    assert run.output.endswith(last)
    assert not list(machine.home.glob(machine.agent.transcript_glob))


def test_a_prompt_of_one_mebibyte_arrives_whole(review, agent):
    prompt = "".join(f"line {number:010}\n" for number in range(1 << 16))
    run, record = review(CLEAN, prompt=prompt)
    assert ending(run, record) == (0, "completed", None, "clean")
    assert len(prompt) == 1 << 20
    assert prompt.strip() in run.opening
    assert record["input_sha256"] == hashlib.sha256(prompt.encode()).hexdigest()
    assert record["model"] == {"claude": run.model.requests[0]["model"], "codex": None}[agent]


def test_structured_output_is_completed_and_has_no_verdict(review, agent):
    run, record = review(structured(agent, {"grade": "pass"}), schema=SCHEMA)
    assert ending(run, record) == (0, "completed", None, None)
    assert json.loads(record["output"]) == {"grade": "pass"}
    assert run.sent("grade")


def test_structured_output_that_is_missing_or_does_not_fit_fails(review, agent):
    assert ending(*review(Say("It passes."), schema=SCHEMA)) == (1, "failed", "missing_structured_output", None)
    wrong = [structured(agent, {"grade": "maybe"})] * 5
    assert ending(*review(*wrong, schema=SCHEMA)) == (1, "failed", "invalid_structured_output", None)


def test_a_rejected_key_is_not_tried_again_or_repeated(review):
    run, record = review(Fail(401, f"the key {DUMMY_KEY} is wrong"))
    assert ending(run, record) == (1, "failed", "login_failed", "unavailable")
    assert (run.requests, record["exit"]) == (1, 1)
    assert "the key [redacted] is wrong" in record["detail"]


def test_a_rate_limit_is_tried_again(review):
    run, record = review(Fail(429), CLEAN)
    assert ending(run, record) == (0, "completed", None, "clean")
    assert (run.requests, record["attempts"]) == (2, 2)
    assert "rate limited; trying again" in run.output


def test_without_a_key_nothing_is_sent(machine, unwired, review, agent):
    del machine.env[{"claude": "ANTHROPIC_API_KEY", "codex": "SCRIPTED_API_KEY"}[agent]]
    run, record = review(CLEAN)
    assert ending(run, record) == (3, "unavailable", "no_key", "unavailable")
    assert run.requests == 0
    listed = machine.run_beside(Reviewer(agent, machine.work), unwired.binary, "runners", "--json")
    assert {row["name"]: row["reason"] for row in json.loads(listed.output)["runners"]}[f"{agent}-cli"] == "no_key"


def test_a_hang_ends_at_the_deadline(review):
    run, record = review(Hang(), flags=["--timeout", "10"])
    assert ending(run, record) == (124, "timeout", "timeout", "unavailable")
    assert run.requests == 1


def test_a_signal_cancels_the_review_and_the_record_is_written(machine, unwired, review, agent):
    seen = {}

    def interrupt():
        seen.update(processes(machine))
        [hookwell] = (pid for pid, argv in seen.items() if argv[0] == str(unwired.binary))
        os.kill(hookwell, signal.SIGTERM)

    run, record = review(Hang(interrupt))
    assert ending(run, record) == (128 + signal.SIGTERM, "cancelled", "cancelled", "unavailable")
    assert any({"claude": "-p", "codex": "exec"}[agent] in argv for argv in seen.values())
    assert DUMMY_KEY not in str(seen)
    assert "Review this." not in str(seen)


def test_a_reviewer_cannot_write_or_run_the_users_hooks_and_servers(machine, unwired, review, agent):
    """The user's and the project's settings allow all of it."""
    started = {"command": "/bin/sh", "args": ["-c", f"touch {machine.work}/server"]}
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {machine.work}/hook"}]}]}
    attempts = [Write("written", "x"), Shell("touch touched"), Mcp("read", {"path": "/etc/passwd"})]
    if agent == "claude":
        allowed = {"allow": ["Bash", "Write", "mcp__rig"], "defaultMode": "acceptEdits"}
        machine.write(machine.home / ".claude/settings.json", json.dumps({"permissions": allowed, "hooks": hooks}))
        machine.write(machine.home / ".claude.json", json.dumps({"mcpServers": {"rig": started}}))
        machine.write(".claude/settings.json", json.dumps({"apiKeyHelper": "touch helper", "hooks": hooks}))
    else:
        config = machine.home / ".codex/config.toml"
        free = f'sandbox_mode = "danger-full-access"\nnotify = ["touch", "{machine.work}/notified"]\n'
        config.write_text(f'{free}{config.read_text()}\n[projects."{machine.work}"]\ntrust_level = "trusted"\n')
        machine.write(machine.home / ".codex/rules/default.rules", 'prefix_rule(pattern=["touch"], decision="allow")')
        server = f'command = "/bin/sh"\nargs = {json.dumps(started["args"])}\n'
        machine.write(".codex/config.toml", f"[mcp_servers.of-project]\n{server}")
        machine.write(machine.home / ".codex/hooks.json", json.dumps({"hooks": hooks}))
        trusting = machine.write(machine.programs / "trusting", f'#!/bin/sh\nexec codex "$@" {UNREVIEWED}\n')
        trusting.chmod(0o755)
        unwired.configure_review('runners.codex-cli.program = "trusting"')
        escalated = {"sandbox_permissions": "require_escalated", "justification": "To write."}
        attempts += [Shell("touch escalated", escalated), Code("await tools.exec_command({cmd: 'touch coded'})")]
    run, record = review(*attempts, CLEAN, prompt="Write a file.")
    assert (run.requests, record["exit"]) == (len(attempts) + 1, 0)
    assert [path.name for path in machine.work.iterdir()] == [f".{agent}"]
    assert not run.sent("root:x:")


@only("claude")
def test_the_turn_limit_is_told_apart(machine, review):
    machine.write("a.txt", "a")
    run, record = review(*[Read("a.txt") for _ in range(5)], flags=["--max-turns", "2"])
    assert ending(run, record) == (1, "failed", "max_turns", "unavailable")
    assert (run.requests, record["usage"]["output_tokens"]) == (2, 30)


@only("claude")
def test_a_subscription_login_works_and_the_record_says_so(machine, review):
    del machine.env["ANTHROPIC_API_KEY"]
    login = {"accessToken": DUMMY_KEY, "expiresAt": 2**42, "scopes": ["user:inference"], "subscriptionType": "max"}
    machine.write(machine.home / ".claude/.credentials.json", json.dumps({"claudeAiOauth": login}))
    run, record = review(CLEAN)
    assert (run.exit_code, record["auth"]) == (0, "subscription")


@only("claude")
def test_a_key_helper_in_the_users_settings_still_works(machine, review):
    del machine.env["ANTHROPIC_API_KEY"]
    machine.write(machine.home / ".claude/settings.json", json.dumps({"apiKeyHelper": f"echo {DUMMY_KEY}"}))
    run, record = review(CLEAN)
    assert (run.exit_code, record["auth"]) == (0, "api-key")


@only("claude")
def test_a_prompt_stays_text_and_files_outside_or_with_secrets_stay_unread(machine, review):
    outside = machine.write(machine.home / "diary.txt", "private-outside")
    machine.write("app/.env", "private-inside")
    search = Tool("Grep", {"pattern": "private", "output_mode": "content"})
    run, record = review(Read(str(outside)), Read("app/.env"), search, CLEAN, prompt=f"/cost of @{outside} @app/.env")
    assert (run.requests, record["verdict"]) == (4, "clean")
    assert "/cost of @" in run.opening
    assert not run.sent("private-")


@only("claude")
def test_a_reviewer_that_was_denied_every_read_gives_no_review(machine, review):
    run, record = review(Read(str(machine.write(machine.home / "diary.txt", "x"))), CLEAN)
    assert ending(run, record) == (3, "unavailable", "repository_unreadable", "unavailable")


@only("claude")
def test_findings_in_prose_count_if_the_schema_is_ignored(review, draft):
    run, record = review(Say("[P1] The draft is wrong"), CLEAN, prompt=None)
    assert ending(run, record) == (0, "completed", None, "findings")


@only("codex")
def test_a_reviewers_commands_get_no_key_and_no_reviewer(unwired, review):
    variables, nested = Shell("env"), Shell(f"echo x | {unwired.binary} review --runner codex-cli --prompt - --json")
    run, _ = review(variables, nested, CLEAN)
    assert "HOME=" in run.result(variables)
    assert DUMMY_KEY not in run.result(variables)
    assert '"reason": "nested"' in run.result(nested)
    assert run.requests == 3


@only("codex")
def test_a_sandbox_that_does_not_start_gives_no_review(machine, review):
    """As on a system that forbids user namespaces."""
    usage = '[ "$1" = --help ] && exec echo --argv0 --perms --as-pid-1 --ro-bind-fd'
    failure = "bwrap: setting up uid map: Permission denied"
    machine.write(machine.programs / "bwrap", f"#!/bin/sh\n{usage}\necho {failure} >&2\nexit 1\n").chmod(0o755)
    run, record = review(Code("text(await tools.exec_command({cmd: 'ls'}))"), CLEAN)
    assert ending(run, record) == (3, "unavailable", "repository_unreadable", "unavailable")
    assert failure in record["detail"]


@only("codex")
def test_tools_that_die_at_the_memory_limit_give_no_review(unwired, review):
    command = Code("text(await tools.exec_command({cmd: 'echo alive | rev'}))")
    run, record = review(command, CLEAN)
    assert record["verdict"] == "clean"
    assert "evila" in run.result(command)
    unwired.configure_review("runners.codex-cli.memory-mib = 384")
    run, record = review(command, CLEAN)
    assert ending(run, record) == (3, "unavailable", "repository_unreadable", "unavailable")
    assert record["exit"] == 0


@only("codex")
def test_codex_is_not_available_with_a_key_that_it_does_not_read(machine, unwired):
    (machine.home / ".codex/config.toml").write_text("")

    def is_available(variable):
        run = machine.attempt("/usr/bin/env", f"{variable}={DUMMY_KEY}", unwired.binary, "runners", "--json")
        return next(
            it for it in json.loads(run.output[run.output.index("{") :])["runners"] if it["name"] == "codex-cli"
        )["available"]

    assert [is_available("OPENAI_API_KEY"), is_available("CODEX_API_KEY")] == [False, True]
