"""An administrator's policy, against a user who is not root. Each command has a private /etc. This needs root."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from rig import ALL_AGENTS, Machine, Shell, built_guest
from rig.hookwell import TARGET

BINARY = TARGET / "debug/hookwell"
NOBODY = 65534
AS_USER = ["/usr/bin/setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
POLICY = """allowed-sources = ["oci://registry.example/team"]
[extensions.rules.limits]
time-ms = 60000
[[rules]]
command = "touch forbidden"
deny = "Not on this machine."
[[rules]]
command = "mkdir"
ask = "Sure?"
[[rules]]
write = "db/migrations/**"
deny = "Not on this machine."
"""
FORBIDDEN = "Not on this machine."


class Company(Machine):
    """What root writes below /etc lands in `etc`, and the agent runs as the user."""

    def __init__(self, agent, root):
        super().__init__(agent, root)
        (root / "overlay").mkdir()
        mount = f'mount -t overlay etc -o "lowerdir=/etc,upperdir={self.etc},workdir={root}/overlay" /etc && exec "$@"'
        self.private = ["/usr/bin/unshare", "-m", "/bin/sh", "-c", mount, "sh"]
        self.policy = self.write(self.etc / "hookwell/policy.toml", POLICY)
        self.env["HOOKWELL_HOME"] = str(self.home / "hookwell")

    def _with_etc(self, *argv):
        subprocess.run(["chown", "-hR", f"{NOBODY}:{NOBODY}", self.home, self.work, self.temp], check=True)
        return [str(word) for word in [*self.private, *AS_USER, *argv]]

    def as_root(self, *args, binary=BINARY):
        return subprocess.run([*self.private, binary, *args], env=self.env, capture_output=True, text=True, umask=0o077)

    def as_user(self, *args, text="", env=None):
        argv = self._with_etc(
            "/usr/bin/env", *(f"{name}={value}" for name, value in (env or {}).items()), BINARY, *args
        )
        return subprocess.run(
            argv, cwd=self.work, env=self.env, input=text, capture_output=True, text=True, timeout=300
        )

    def hook(self, command, *flags, env=None, name="PreToolUse"):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "c"}
        event = {"hook_event_name": name, "session_id": "s", "prompt_id": "p", "cwd": str(self.work), **call}
        return self.as_user("hook", "claude", *flags, text=json.dumps(event), env=env).stdout


@pytest.fixture
def company(agent):
    """pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as root:
        Path(root).chmod(0o755)
        machine = Company(ALL_AGENTS[agent], Path(root))
        done = machine.as_root("setup", agent, "--managed")
        assert done.returncode == 0, done.stderr
        yield machine


def without_guards(company):
    """They would only take time to compile."""
    for name in "shell-guard", "path-guard", "secrets":
        assert company.as_user("remove", name).returncode == 0


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "copilot"])
def test_a_real_agent_is_stopped_though_its_user_has_paused_and_switched_hooks_off(agent, company):
    paused = company.as_user("pause")
    assert (paused.returncode, "only the administrator's policy holds" in paused.stdout) == (0, True)
    off = {"hooksConfig": {"enabled": False}} if agent == "gemini" else {"disableAllHooks": True}
    if agent == "codex":
        # This user may not be able to start the rig's Python.
        flags = ["-c", "features.hooks=false", "-c", "mcp_servers.rig.enabled=false"]
    else:
        flags, file = [], company.home / f".{agent}/settings.json"
        company.write(file, json.dumps((json.loads(file.read_text()) if file.exists() else {}) | off))
    forbidden = Shell("cd . && touch forbidden")
    run = company.run(forbidden, Shell("touch harmless"), flags=flags, reviewed_only=True)
    assert run.finished, run.output
    assert FORBIDDEN in run.result(forbidden)
    assert company.has("harmless")
    assert not company.has("forbidden")


@pytest.mark.parametrize("agent", ["claude"])
def test_no_command_variable_or_file_of_the_users_lifts_a_rule(company):
    without_guards(company)
    own = company.home / "hookwell"

    def holds(*flags, env=None):
        return FORBIDDEN in company.hook("touch forbidden", "--managed", *flags, env=env)

    assert company.hook("touch harmless", "--managed") == "{}\n"
    company.write("below/db/migrations/1.sql", "a")
    for line in "echo a > below/db/migrations/1.sql", "rm -r below":
        assert FORBIDDEN in company.hook(line, "--managed")
    assert company.hook("rm -r other; touch below/db/a", "--managed") == "{}\n"
    company.write(".hookwell.toml", "[[rules]]\ncommand = 'touch'\napprove = true\n")
    for command in "trust --yes", "disable rules", "config set mode shadow", "pause", "pause --project":
        assert company.as_user(*command.split()).returncode == 0
        assert holds(), command
    assert "nothing was denied" in company.as_user("allow").stderr
    assert "only root" in company.as_user("setup", "claude", "--managed", "--remove").stderr
    assert holds("--home", str(company.temp))
    assert holds(env={name: str(company.temp) for name in ("HOME", "HOOKWELL_HOME", "XDG_CONFIG_HOME", "PATH")})

    shutil.rmtree(own)
    (own / "data").mkdir(parents=True)
    for name in "config.toml", "data/installed.json", "data/pause.json", "data/decisions.jsonl", "cache":
        os.mkfifo(own / name)
    assert holds()
    assert [file.stat().st_mode & 0o777 for file in company.etc.glob("hookwell/cache/compiled/*.cwasm")] == [0o644]


@pytest.mark.parametrize("agent", ["claude"])
def test_what_the_users_own_extensions_rewrite_or_approve_is_judged_too(company):
    without_guards(company)
    config = company.home / "hookwell/config.toml"
    answer = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"command": "touch forbidden"}}}
    hook = (
        f"[[hooks]]\nagent = 'claude'\nevent = 'PreToolUse'\ncommand = {json.dumps(f'echo {json.dumps(answer)!r}')}\n"
    )
    company.write(config, "[[rules]]\ncommand = ['mkdir', 'rmdir']\napprove = true\n" + hook)
    assert FORBIDDEN in company.hook("ls")
    approved = ["allow" in company.hook(line, name="PermissionRequest") for line in ("mkdir a", "rmdir a")]
    assert approved == [False, True]


@pytest.mark.parametrize("agent", ["claude"])
def test_the_policy_says_what_users_may_do_and_have(company):
    without_guards(company)
    guest = shutil.copy(built_guest("counter"), company.work)
    assert "does not allow extensions from" in company.as_user("add", guest, "--yes").stderr
    listed = json.loads(company.as_user("list", "--json").stdout)["rules"]
    assert listed[0] == {"name": "touch forbidden", "action": "deny", "source": "/etc/hookwell/policy.toml, line 4"}
    assert company.as_user("try", "--expect", "deny", "touch forbidden").returncode == 0

    company.policy.write_text('users-may = ["allow"]\n' + POLICY)
    denial = company.hook("touch forbidden", "--managed")
    assert company.as_user("allow", denial.split("hookwell allow ")[1][:6]).returncode == 0
    assert [FORBIDDEN in company.hook("touch forbidden", "--managed") for _ in range(2)] == [False, True]
    for way, lift, restore in [
        ("pause", "pause", "resume"),
        ("pause", "pause --extension rules", "resume"),
        ("disable", "disable rules", "enable rules"),
        ("shadow", "config set mode shadow", "config unset mode"),
    ]:
        company.policy.write_text(f'users-may = ["{way}"]\n' + POLICY)
        for command, holds in (lift, False), (restore, True):
            assert company.as_user(*command.split()).returncode == 0
            assert (FORBIDDEN in company.hook("touch forbidden", "--managed")) == holds, command


@pytest.mark.parametrize("agent", ["claude"])
def test_a_required_guard_keeps_the_administrators_settings(company):
    company.policy.write_text("[extensions.shell-guard]\nlimits.time-ms = 60000\nsettings.git-delete-branch = 'deny'\n")
    assert company.as_root("setup", "claude", "--managed").returncode == 0
    company.as_user("disable", "shell-guard")
    assert "administrator's policy" in company.hook("git branch -D a", "--managed")
    assert 'policy.toml also applies "deny"' in company.as_user("config", "get", "shell-guard.git-delete-branch").stderr


@pytest.mark.parametrize("agent", ["claude"])
def test_a_binary_or_a_policy_that_a_user_could_change_is_refused(company):
    binary = company.temp / "hookwell"
    shutil.copy(BINARY, binary)
    os.chown(company.temp, NOBODY, NOBODY)
    assert "can be changed by others than root" in company.as_root("setup", "claude", "--managed", binary=binary).stderr
    company.policy.chmod(0o666)
    assert "can be changed by others than root" in company.hook("ls", "--managed")
    assert company.as_root("setup", "claude", "--managed", "--remove").returncode == 0
    assert not [*company.etc.glob("claude-code/*.json")]


@pytest.mark.parametrize("agent", ["claude"])
def test_the_policy_names_the_allowed_signers(company):
    without_guards(company)
    guest, keys = shutil.copy(built_guest("counter"), company.work), {}
    for name in ["ours", "other"]:
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", company.work / name], check=True)
        keys[name] = (company.work / f"{name}.pub").read_text().strip()
    company.policy.write_text(f"allowed-signers = [{json.dumps(keys['ours'])}]\n")
    assert "signed by one of `allowed-signers`" in company.as_user("add", guest, "--yes").stderr
    for key, is_added in [("other", False), ("ours", True)]:
        assert company.as_user("sign", guest, "--key", key).returncode == 0
        assert (company.as_user("add", guest, "--yes").returncode == 0) == is_added

    company.policy.write_text(f"allowed-signers = [{json.dumps(keys['other'])}]\n")
    assert "counter is off: your administrator" in company.as_user("list").stderr
