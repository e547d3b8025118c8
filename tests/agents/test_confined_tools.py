"""Real formatters, git and pytest, confined, as a user who is not root."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from rig.hookwell import TARGET

NOBODY = 65534
BINARY = TARGET / "debug/hookwell"
REAL_HOME = Path.home()
TOOLCHAINS = {"RUSTUP_HOME": ".rustup", "CARGO_HOME": ".cargo", "PYENV_ROOT": ".pyenv"}
# The user's own settings, which the tools find above the project.
HOME_FILES = {
    ".gitconfig": "[user]\nname = A\nemail = a@example.com\n[core]\nexcludesFile = ~/.gitignore_global\n"
    "[github]\ntoken = made-up\n[include]\npath = .gitconfig.local\n",
    ".gitconfig.local": "[github]\nother-token = made-up\n",
    ".gitignore_global": "*.swp\n",
    ".rustfmt.toml": "tab_spaces = 2\n",
    "code/.prettierrc": '{"useTabs": true}',
}
PROJECT_FILES = {
    ".env": "TOKEN=made-up\n",
    ".gitignore": ".env\nnode_modules\n",
    "Cargo.toml": "[package]\nname = 'a'\nedition = '2021'\n",
    "package.json": "{}",
    "ruff.toml": "",
    "test_a.py": "import shutil\n\n\ndef test_a(tmp_path):\n    shutil.copy2(__file__, tmp_path)\n",
}


class User:
    def __init__(self, root):
        self.root, self.home = root, root / "home"
        self.work = self.home / "code/project"
        for folder, files in [(self.home, HOME_FILES), (self.work, PROJECT_FILES)]:
            for name, text in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(text)
        shutil.copytree(TARGET.parent / "node_modules/prettier", self.work / "node_modules/prettier")
        (self.work / "node_modules/.bin").mkdir()
        (self.work / "node_modules/.bin/prettier").symlink_to("../prettier/bin/prettier.cjs")
        folders = [Path(shutil.which(tool)).parent for tool in ["rustfmt", "node", "git"]]
        path = [Path(sys.executable).parent, *folders, "/usr/bin", "/bin"]
        self.env = {"HOME": str(self.home), "PATH": os.pathsep.join(map(str, path)), "SHELL": "/bin/sh"}
        self.env |= {name: os.environ.get(name, str(REAL_HOME / usual)) for name, usual in TOOLCHAINS.items()}
        self.needed = [*folders, TARGET, Path(sys.base_prefix), *(Path(self.env[name]) for name in TOOLCHAINS)]
        self.run("sh", "-c", "git init -q . && git add . && git commit -qm Start")

    def run(self, *argv, text=""):
        if os.geteuid() == 0:
            subprocess.run(["chown", "-hR", f"{NOBODY}:{NOBODY}", self.home], check=True)
            private = ["unshare", "-m", "sh", "-ec", self._open_toolchains() + '\nexec "$@"', "sh"]
            argv = [*private, "setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", *argv]
        done = subprocess.run(argv, cwd=self.work, env=self.env, input=text, capture_output=True, text=True)
        assert done.returncode in (0, 2), done.stderr
        return done.stdout

    def _open_toolchains(self):
        """Root's home is closed to others, so in a private mount namespace a folder with only the tools replaces it."""
        tops = {
            it.relative_to(REAL_HOME).parts[0] for it in self.needed if it.is_relative_to(REAL_HOME) and it.exists()
        }
        tools = self.root / "tools"
        lines = []
        for top in tops:
            (tools / top).mkdir(parents=True, exist_ok=True)
            lines.append(shlex.join(["mount", "--bind", str(REAL_HOME / top), str(tools / top)]))
        return "\n".join([*lines, shlex.join(["mount", "--rbind", str(tools), str(REAL_HOME)])] if tops else [])

    def hook(self, name, **fields):
        event = {"hook_event_name": name, "session_id": "s", "prompt_id": "p", "cwd": str(self.work), **fields}
        return self.run(BINARY, "hook", "claude", text=json.dumps(event))

    def confined(self, command):
        """What a command prints in a hook that is confined to reading. It must succeed."""
        hook = f"{{ {command}; }} >&2 && exit 2"
        config = self.home / ".config/hookwell/config.toml"
        config.parent.mkdir(parents=True, exist_ok=True)
        config.write_text(
            f"[[hooks]]\nagent = 'claude'\nevent = 'UserPromptSubmit'\ncommand = {json.dumps(hook)}\nconfine = 'read'\n"
        )
        answer = json.loads(self.hook("UserPromptSubmit", prompt="Go"))
        assert answer.get("decision") == "block", answer
        return answer["reason"]


@pytest.fixture
def user():
    """pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as root:
        Path(root).chmod(0o755)
        yield User(Path(root).resolve())


def test_linters_git_and_pytest_work_confined_to_reading(user):
    assert int(user.confined("id -u")) != 0
    (user.work / "a.swp").touch()
    (user.work / "a.rs").write_text("fn a() {\n  a()\n}\n")
    assert "All checks passed" in user.confined("ruff check")
    assert user.confined("echo 'if(a){b}' | node_modules/.bin/prettier --stdin-filepath a.js") == "if (a) {\n\tb;\n}"
    assert user.confined("rustfmt --check a.rs && echo clean") == "clean"
    assert user.confined("git status --short && git log --format=%s && git config user.name") == "?? a.rs\nStart\nA"
    assert "token" not in user.confined("git config --list")
    report = user.confined("pytest -q -W error")
    assert "1 passed" in report
    assert "warning" not in report
    assert user.confined("! cat .env ~/.gitconfig").count("Permission denied") == 2


def test_format_runs_its_formatters_confined(user):
    user.run(BINARY, "add", "format", "--yes")
    user.run(BINARY, "config", "set", "format.limits.time-ms", "60000")
    (user.work / "prettier.config.cjs").write_text(
        "try { require('fs').writeFileSync(process.env.HOME + '/escaped', '') } catch {}\n"
        "module.exports = {useTabs: true}"
    )
    for name, before, after in [
        ("a.py", "a=1", "a = 1\n"),
        ("a.rs", "fn a(){a()}", "fn a() {\n  a()\n}\n"),
        ("a.js", "if(a){b()}", "if (a) {\n\tb();\n}\n"),
    ]:
        (user.work / name).write_text(before)
        call = {"file_path": str(user.work / name), "content": before}
        answer = user.hook("PostToolUse", tool_name="Write", tool_input=call, tool_response={}, tool_use_id=name)
        assert (user.work / name).read_text() == after, answer
    assert not (user.home / "escaped").exists()
    user.run("node_modules/.bin/prettier", "--check", "a.js")
    assert (user.home / "escaped").exists()
