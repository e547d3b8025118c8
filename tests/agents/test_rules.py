"""The guide's rules, committed by one person and followed by a teammate, in the real agents."""

import json
from pathlib import Path

import pytest

from rig import Mcp, Say, Shell, Write
from rig.machine import TERMINAL

GUIDE = Path(__file__).parents[2] / "docs/guides/rules.md"
EXAMPLE = GUIDE.read_text().split("```toml\n")[1].split("```")[0]
# The rig's MCP server stands in for GitHub's.
RULES = EXAMPLE.replace("github/merge_pull_request", "rig/read")
GIT = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]


@pytest.fixture
def clone(agent, machine, unwired):
    """The project as a teammate has it, after `hookwell trust`."""
    (machine.programs / "hookwell").symlink_to(unwired.binary)
    for program in "npm", "terraform":
        machine.write(machine.programs / program, f"#!/bin/sh\ntouch {machine.work}/{program}.ran\n").chmod(0o755)
    pnpm = '#!/bin/sh\n[ "$1" = lint ] && exec touch linted\necho "a test is red"; test -e src/fixed\n'
    machine.write(machine.programs / "pnpm", pnpm).chmod(0o755)
    machine.write("db/migrations/1.sql", "old")
    machine.write("src/app.js", "old")
    machine.call("git", "init", "--initial-branch", "main")
    unwired("init", agent)
    machine.write(".hookwell.toml", RULES)
    machine.call("git", "add", ".")
    machine.call(*GIT, "commit", "-m", "Start")
    unwired("trust", "--revoke")
    origin = machine.work.rename(machine.temp / "origin")
    machine.work.mkdir()
    machine.call("git", "clone", origin, ".")
    unwired.configure("rules", limits={"time-ms": 30_000})
    unwired("trust", "--yes")
    machine.trust_project()


def with_programs(machine, line, extra=None):
    """A login shell sets a PATH of its own."""
    return Shell(f"export PATH={machine.programs}:$PATH; {line}", extra or {})


@pytest.mark.parametrize("folder", [".", "src"])
@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "copilot"])
@pytest.mark.usefixtures("clone")
def test_a_projects_rules_and_check_hold_for_a_teammate(agent, machine, folder):
    machine.start, work = machine.work / folder, machine.work
    private = machine.write(machine.temp / "private.txt", "read-through-mcp")
    denied = {
        "Use pnpm.": with_programs(machine, "cd . && npm --silent i"),
        "Make a branch first.": Shell(" ".join([*GIT, "commit --allow-empty -m More"])),
        "Add a new migration.": Shell(f"echo new > {work}/db/migrations/1.sql"),
        "People merge.": Mcp("read", {"path": str(private)}),
    }
    asked, stop = with_programs(machine, "terraform apply"), Say("It is done.")
    allowed = Shell(f"echo 'npm i' > {work}/db/migrations/2.sql; echo new > {work}/src/app.js")
    # These two would themselves refuse a write above the folder that they start in.
    flags = ["--add-dir", str(work)] if agent in ("codex", "copilot") else []
    run = machine.run(*denied.values(), asked, allowed, stop, Write(str(work / "src/fixed"), "a"), flags=flags)
    assert run.finished
    for reason, step in denied.items():
        assert reason in run.result(step)
    assert not run.sent("read-through-mcp")
    assert not [*work.glob("*.ran")]
    assert machine.call("git", "rev-list", "--count", "HEAD") == "1\n"
    assert [(work / f"db/migrations/{name}.sql").read_text() for name in "12"] == ["old", "npm i\n"]
    assert "a test is red" in run.result(stop)


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_rule_approves_a_line_whose_other_parts_only_read(machine, hookwell, escalation):
    hookwell.config.write_text(hookwell.config.read_text() + "[[rules]]\ncommand = 'touch'\napprove = true\n")
    lines = ["touch approved && ls | wc -l", "touch one && mkdir two", "touch a > b"]
    run = machine.run(*(Shell(line, escalation) for line in lines), restricted=True, asks=True)
    assert run.finished
    assert [file.name for file in machine.work.iterdir()] == ["approved"]


@pytest.mark.parametrize("agent", ["claude"])
def test_the_user_picks_a_denial_and_turns_its_rule_off(machine, hookwell):
    hookwell.config.write_text(hookwell.config.read_text() + "[[rules]]\ncommand = 'touch'\ndeny = 'No.'\n")
    machine.run(Shell("touch first"), Shell("git push --force"))
    dialogue = [("Allow which?", "2\r"), ("r for that rule", "r\r"), ("Allowed always", "")]
    machine.call(*TERMINAL, json.dumps(dialogue), "sh", "-c", '"$0" allow; exec sleep 60', hookwell.binary)
    machine.run(Shell("touch second"))
    assert [file.name for file in machine.work.iterdir()] == ["second"]
