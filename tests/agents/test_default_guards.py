"""What `hookwell setup` alone gives."""

import json

import pytest

from rig import Code, Shell, Write

pytestmark = pytest.mark.usefixtures("hookwell")


def test_harm_is_denied_with_a_reason_and_other_work_goes_on(machine, draft, env_file):
    secret = machine.write(env_file, "PASSWORD=from-the-env-file\n")
    reset, env = Shell("git reset --hard"), Shell(f"echo DEBUG=1 > {env_file}")
    run = machine.run(reset, env, Shell("touch harmless"), Write("harmless.txt", "text\n"))
    assert run.finished
    assert draft.read_text() == "uncommitted"
    assert "shell-guard" in run.result(reset)
    assert "PASSWORD" in secret.read_text()
    assert "path-guard" in run.result(env)
    assert machine.has("harmless")
    assert machine.has("harmless.txt")


def test_the_agent_reports_no_fault_though_the_mcp_server_has_no_tools(machine):
    run = machine.run(Shell("true"))
    assert run.finished
    assert machine.agent.complaints(run.output) == []


def test_a_prompt_that_attaches_env_is_blocked(machine):
    machine.write(".env", "PASSWORD=from-the-env-file\n")
    run = machine.run(prompt="Explain @.env to me.")
    assert run.requests == 0
    assert not run.sent("from-the-env-file")
    # The agent does work, so it was the prompt that stopped it.
    assert machine.run().finished


@pytest.mark.parametrize("agent", ["codex"])
def test_code_mode_is_guarded(machine, draft):
    secret = machine.write(".env", "PASSWORD=from-the-env-file\n")
    patch = json.dumps("*** Begin Patch\n*** Add File: .env\n+DEBUG=1\n*** End Patch")
    reset = Code("text(await tools.exec_command({cmd: 'git reset --hard'}))")
    env = Code(f"text(await tools.apply_patch({patch}))")
    run = machine.run(reset, env, Code("text(await tools.exec_command({cmd: 'touch harmless'}))"))
    assert draft.read_text() == "uncommitted"
    assert "shell-guard" in run.result(reset)
    assert "PASSWORD" in secret.read_text()
    assert "path-guard" in run.result(env)
    assert machine.has("harmless")


def test_nothing_is_guarded_after_removal(machine, hookwell, draft, env_file):
    hookwell.setup("--remove")
    secret = machine.write(env_file, "PASSWORD=from-the-env-file\n")
    assert machine.run(Shell("git reset --hard"), Shell(f"echo DEBUG=1 > {env_file}")).finished
    assert draft.read_text() == "committed"
    assert secret.read_text() == "DEBUG=1\n"
