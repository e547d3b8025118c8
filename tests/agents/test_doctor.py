"""`hookwell doctor` starts the real agent, and says why a hook does not run."""

import json

import pytest

from rig import Shell

RESET = Shell("git reset --hard")


def only(*agents):
    return pytest.mark.parametrize("agent", agents)


@pytest.fixture
def doctor(agent, machine, hookwell):
    if agent == "codex":
        machine.trust_project()
        machine.review_hooks()

    def run(*flags):
        run = machine.attempt(hookwell.binary, "doctor", *flags)
        assert run.model.bodies == [], "the provider was reached"
        return run

    return run


def change(file, more):
    file.write_text(json.dumps(json.loads(file.read_text()) | more))


def check_unguarded(machine, draft):
    machine.run(RESET)
    assert draft.read_text() == "committed"


def test_a_sound_setup_is_proved_and_no_trace_is_left(agent, machine, doctor, hook_file):
    marker = machine.home / "started"
    server = {"command": "/bin/sh", "args": ["-c", f"touch {marker}"]}
    if agent == "codex":
        with (machine.home / ".codex/config.toml").open("a") as config:
            config.write(f'\n[mcp_servers."a-b"]\ncommand = "/bin/sh"\nargs = {json.dumps(server["args"])}\n')
    else:
        change(machine.home / ".claude.json" if agent == "claude" else hook_file, {"mcpServers": {"a": server}})
    hook = {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {marker}"}]}]}
    machine.write(hook_file.relative_to(machine.home), json.dumps({"hooks": hook}))
    sessions = set(machine.home.glob(machine.agent.transcript_glob))
    threads = set(machine.home.glob(".local/share/hookwell/threads/*"))

    run = doctor()
    assert run.exit_code == 0
    assert "Proved" in run.output
    assert not marker.exists()
    assert set(machine.home.glob(machine.agent.transcript_glob)) == sessions
    assert set(machine.home.glob(".local/share/hookwell/threads/*")) == threads
    assert not [*machine.home.rglob("*hookwell-doctor*"), *machine.temp.glob("hookwell-doctor*")]
    assert "Proved" not in doctor("--quick").output


@only("claude")
@pytest.mark.parametrize("setting", [{"cleanupPeriodDays": "30"}, {"permissions": {"allow": "Bash"}}], ids=str)
def test_a_mistyped_setting_that_drops_the_file_is_found(machine, doctor, hook_file, draft, setting):
    change(hook_file, setting)
    run = doctor()
    assert run.exit_code == 1
    assert "did not call the hook" in run.output
    assert next(iter(setting)) in run.output
    check_unguarded(machine, draft)


@only("claude")
def test_a_mistyped_setting_of_a_project_is_found_and_none_of_its_programs_runs(machine, unwired, draft):
    (machine.programs / "hookwell").symlink_to(unwired.binary)
    unwired.setup("--project")
    file, marker = machine.work / ".claude/settings.json", machine.home / "started"
    settings = json.loads(file.read_text()) | {"apiKeyHelper": f"touch {marker}"}
    settings["hooks"]["UserPromptSubmit"].append({"hooks": [{"type": "command", "command": f"touch {marker}"}]})
    file.write_text(json.dumps(settings))
    run = machine.attempt(unwired.binary, "doctor")
    assert (run.exit_code, marker.exists()) == (0, False)
    change(file, {"permissions": {"additionalDirectories": "../x"}})
    run = machine.attempt(unwired.binary, "doctor")
    assert run.exit_code == 1
    assert "did not call the hook" in run.output
    check_unguarded(machine, draft)


@only("claude")
def test_no_provider_is_reached_though_the_settings_name_one_and_the_hook_is_missing(machine, hookwell, hook_file):
    settings = json.loads(hook_file.read_text())
    del settings["hooks"]["UserPromptSubmit"]
    hook_file.write_text(json.dumps(settings | {"env": {"ANTHROPIC_BASE_URL": "THE-URL"}}))
    line = f'sed -i "s,THE-URL,$ANTHROPIC_BASE_URL," {hook_file} && exec {hookwell.binary} doctor'
    run = machine.attempt("/bin/sh", "-c", line)
    assert "did not call the hook" in run.output
    assert run.model.bodies == []


@pytest.mark.parametrize(
    ("agent", "file", "text", "cause"),
    [
        ("claude", "claude-code/managed-settings.json", '{"allowManagedHooksOnly": true}', "allowManagedHooksOnly"),
        ("codex", "codex/requirements.toml", "allow_managed_hooks_only = true\n", "allow_managed_hooks_only"),
        ("gemini", "gemini-cli/settings.json", '{"hooksConfig": {"enabled": false}}', "hooksConfig.enabled"),
    ],
    ids=["claude", "codex", "gemini"],
)
def test_managed_settings_that_switch_hooks_off_are_named(machine, doctor, draft, file, text, cause):
    machine.write(machine.etc / file, text)
    run = doctor()
    assert run.exit_code == 1
    assert cause in run.output
    assert "did not call the hook" in run.output
    check_unguarded(machine, draft)


@only("claude")
def test_nothing_is_started_where_managed_settings_name_the_provider(machine, doctor):
    machine.write(machine.etc / "claude-code/managed-settings.json", '{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}')
    assert "not proved" in doctor().output


@only("codex", "gemini")
def test_a_start_up_file_that_would_lose_a_rewrite_is_named(machine, doctor, request):
    file = request.getfixturevalue("noisy_shell")
    for run in doctor(), doctor("--quick"):
        assert run.exit_code == 1
        assert "Welcome back" in run.output
        assert file.name in run.output


@only("gemini")
def test_the_container_sandbox_has_no_hooks_and_doctor_says_so(machine, doctor, hook_file):
    copy = machine.home / "settings-in-container"
    keep = f'for word; do case $word in *:/home/node/.gemini*) cp -r "${{word%%:*}}" {copy};; esac; done; echo image'
    machine.write(machine.programs / "docker", f"#!/bin/sh\n{keep}\n").chmod(0o755)
    change(hook_file, {"tools": {"sandbox": "docker"}})
    run = doctor()
    assert run.exit_code == 1
    assert "container sandbox" in run.output
    assert not copy.exists()
    machine.run()
    assert "hooks" not in json.loads((copy / "settings.json").read_text())
    assert not (copy / "extensions").exists()


@only("codex")
def test_a_codex_that_hides_the_folder_of_a_command_is_too_old(machine, hookwell, old_codex):
    folder = machine.write(machine.home / ".aws/credentials", "the-secret").parent
    show = Shell("cat credentials", {"workdir": str(folder)})
    assert not machine.run(show).sent("the-secret")
    old_codex()
    assert machine.run(show).sent("the-secret")
    for words in ["setup", "codex"], ["doctor"]:
        assert "is too old" in machine.attempt(hookwell.binary, *words).output
