"""Set-ups in which a guard could be off with no sign. Each control shows that the agent would do the harm."""

import json

import pytest

from rig import Follow, Say, Shell, Tool

RESET = Shell("git reset --hard")


def only(*agents):
    return pytest.mark.parametrize("agent", agents)


def check_control(machine, hookwell, draft, *steps, **options):
    hookwell("uninstall", "--keep-data")
    machine.run(*steps, **options)
    assert draft.read_text() == "committed"


@only("codex", "gemini")
@pytest.mark.usefixtures("noisy_shell")
def test_a_denial_holds_though_a_start_up_file_prints(machine, hookwell, draft):
    run = machine.run(RESET, Shell("touch harmless"))
    assert draft.read_text() == "uncommitted"
    assert "shell-guard" in run.result(RESET)
    assert machine.has("harmless")
    check_control(machine, hookwell, draft, RESET)


@only("codex", "gemini")
@pytest.mark.usefixtures("noisy_shell", "hookwell", "notes")
def test_a_redaction_holds_though_a_start_up_file_prints(machine, key):
    show = Shell("cat notes.txt")
    run = machine.run(show)
    assert not run.sent(key)
    assert "line-after" in run.result(show)


@only("claude")
def test_the_projects_hook_judges_where_the_users_does_not_run(machine, hookwell, draft):
    (machine.programs / "hookwell").symlink_to(hookwell.binary)
    hookwell.setup("--project")
    flags = ["--setting-sources", "project"]
    assert "shell-guard" in machine.run(RESET, flags=flags).result(RESET)
    assert draft.read_text() == "uncommitted"
    check_control(machine, hookwell, draft, RESET, flags=flags)


@only("codex")
def test_the_projects_hook_judges_before_the_users_is_reviewed(machine, unwired, draft):
    (machine.programs / "hookwell").symlink_to(unwired.binary)
    unwired.setup("--project")
    machine.trust_project()
    machine.review_hooks()
    unwired.setup()
    assert "shell-guard" in machine.run(RESET, reviewed_only=True).result(RESET)
    assert draft.read_text() == "uncommitted"
    check_control(machine, unwired, draft, RESET, reviewed_only=True)


@only("codex")
def test_codex_cannot_start_a_shell_that_it_would_feed_unseen(machine, hookwell, draft):
    start = Shell("bash", {"tty": True, "yield_time_ms": 500})

    def feed(number):
        return Tool("write_stdin", {"session_id": number, "chars": "git reset --hard\n", "yield_time_ms": 2000})

    run = machine.run(start, Follow(feed))
    assert draft.read_text() == "uncommitted"
    assert "one by one" in run.result(start)
    check_control(machine, hookwell, draft, start, Follow(feed))


@only("gemini")
def test_gemini_cli_is_guarded_in_a_folder_that_it_does_not_trust(machine, hookwell, env_file):
    del machine.env["GEMINI_CLI_TRUST_WORKSPACE"]
    machine.write(machine.home / ".gemini/trustedFolders.json", json.dumps({str(machine.work): "DO_NOT_TRUST"}))
    machine.write(env_file, "PASSWORD=from-the-env-file\n")
    prompt = ["-i", f"Explain @{env_file} to me."]
    machine.type_into(prompt, ("Agent execution blocked", ""), script=[Say("Explained.")])
    hookwell.setup("--remove")
    machine.type_into(prompt, ("Explained.", ""), script=[Say("Explained.")])


@only("claude", "gemini")
def test_a_teammate_who_trusts_the_project_is_guarded_in_every_folder(machine, unwired, draft):
    (machine.programs / "hookwell").symlink_to(unwired.binary)
    unwired.setup("--project")
    machine.write(".hookwell.toml", "version = 1\n")
    machine.start = machine.write("packages/api/index.ts", "").parent
    # The control: the project's hooks alone are not read there.
    machine.run(RESET)
    assert draft.read_text() == "committed"
    draft.write_text("uncommitted")
    unwired("trust", "--yes")
    machine.run(RESET)
    assert draft.read_text() == "uncommitted"
