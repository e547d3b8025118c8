"""What a user stored with the release of contract 1.2 opens whole. No agent runs: the tests send its events.

Hookwell wrote `hw/data` and the signatures in tests/released/1.2/machine. `Stored.__init__` fills in what cannot be
kept there. Snapshots hold absolute paths and hashes of them, so each command runs in a root folder of its own.
"""

import json
import os
import shutil
import subprocess
import threading
import time
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from rig.hookwell import TARGET

FIXTURE = Path(__file__).parents[1] / "released/1.2/machine"
BINARY = Path(os.environ.get("HOOKWELL_BIN", TARGET / "debug/hookwell")).resolve()
# Where the fixture was made.
PLACE = Path("/hookwell-released")
# The folder that is named first becomes `/`, with this machine's folders, but of /etc only the certificates. Its
# owner is root there, so a managed policy counts without real root.
IN_ROOT = """
for it in /*/ /etc/ssl/; do
    [ "$it" = /etc/ ] || { mkdir -p "$0$it" && mount --rbind "$it" "$0$it"; } || exit
done
exec unshare --root "$0" --wd "$@"
"""
# A commit's id depends on these, and the snapshots name their commit.
AUTHORSHIP = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in {"NAME": "Test", "EMAIL": "test@example.com", "DATE": "2020-01-01T00:00:00Z"}.items()
}
SCRIPTS = ["from-file", "from-git", "from-web"]


class Stored:
    """A copy of the fixture, with its two repositories."""

    def __init__(self, root, compiled, interpreter, port):
        self.root, self.files = root, root / PLACE.name
        self.project, self.guards = self.files / "project", self.files / "guards"
        self.env = {"HOME": f"{PLACE}/home", "HOOKWELL_HOME": f"{PLACE}/hw", "PATH": "/usr/bin:/bin", **AUTHORSHIP}
        # No built component is kept in git. A pause or a denial counts only within a day of its time, even if that
        # lies ahead. Snapshots need no new time, as the config keeps them for a hundred years.
        now = int(time.time())
        blanks = {"interpreter": interpreter.stem, "port": port, "now": now, "in-an-hour": now + 3600}
        for file in filter(Path.is_file, FIXTURE.rglob("*")):
            text = file.read_text()
            for name, value in blanks.items():
                text = text.replace("{{" + name + "}}", str(value))
            self.write(file.relative_to(FIXTURE), text)
        for folder in "home", "hw/cache", "hw/data/components":
            (self.files / folder).mkdir(parents=True, exist_ok=True)
        shutil.copy(interpreter, self.files / "hw/data/components")
        share_cache(self.files / "hw/cache", compiled)
        for repository in self.project, self.guards:
            self.git("init", "--initial-branch=main", "--object-format=sha1", cwd=repository)
            self.commit(repository)

    def write(self, path, text):
        file = self.files / path
        file.parent.mkdir(mode=0o755, parents=True, exist_ok=True)
        file.write_text(text)
        file.chmod(0o644)

    def git(self, *args, cwd=None):
        return subprocess.check_output(["git", *args], cwd=cwd or self.project, env=self.env, text=True)

    def commit(self, repository):
        self.git("add", "--all", cwd=repository)
        self.git("commit", "--message", "Start", cwd=repository)

    def attempt(self, *args, cwd="project", text="", **variables):
        argv = ["unshare", "-rm", "sh", "-c", IN_ROOT, self.root, PLACE / cwd, BINARY, *args]
        env = self.env | variables
        return subprocess.run(argv, env=env, input=text, capture_output=True, text=True, timeout=300, umask=0o022)

    def __call__(self, *args, cwd="project", fails=False):
        """Runs Hookwell, and returns all that it prints."""
        done = self.attempt(*args, cwd=cwd)
        assert (done.returncode != 0) == fails, done
        return done.stdout + done.stderr

    def send(self, name, cwd="project", **fields):
        """Gives the hook an event of Claude Code's, and returns the answer. Each folder has a thread of its own."""
        event = {"hook_event_name": name, "session_id": cwd, "prompt_id": "turn", "cwd": str(PLACE / cwd), **fields}
        done = self.attempt("hook", "claude", cwd=cwd, text=json.dumps(event), CLAUDE_CODE_SESSION_ATTENDED="1")
        assert done.stdout or done.returncode == 0, done
        return json.loads(done.stdout or "{}")

    def judge(self, tool, cwd="project", **arguments):
        """The decision about a call and its reason, as one text."""
        answer = self.send("PreToolUse", cwd, tool_name=tool, tool_input=arguments, tool_use_id="call")
        answer = answer.get("hookSpecificOutput", {})
        if "permissionDecision" not in answer:
            return "pass"
        return f"{answer['permissionDecision']}: {answer['permissionDecisionReason']}"

    def shell(self, command, cwd="project"):
        return self.judge("Bash", cwd, command=command)


def share_cache(cache, compiled):
    toolchains = TARGET / "tmp/cli-cache/toolchains"
    toolchains.mkdir(parents=True, exist_ok=True)
    (cache / "toolchains").symlink_to(toolchains)
    (cache / "compiled").symlink_to(compiled)


def denies(answer, reason):
    return answer.startswith("deny: ") and reason in answer


@pytest.fixture(scope="module")
def interpreter(tmp_path_factory, pytestconfig):
    """That of JavaScript, as `add` stores it. If the cache lacks it, it is built with this machine's environment."""
    home = tmp_path_factory.mktemp("interpreter")
    (home / "cache").mkdir()
    share_cache(home / "cache", pytestconfig.cache.mkdir("compiled"))
    for args in ["new", "any.js"], ["add", "any.js", "--yes"]:
        subprocess.run([BINARY, "--home", home, *args], cwd=home, check=True, timeout=1800)
    [file] = home.glob("data/components/*.wasm")
    return file


@pytest.fixture
def stored(tmp_path, cache, interpreter):
    """The folder `guards` is also served on loopback."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / PLACE.name / "guards")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield Stored(tmp_path, cache.mkdir("compiled"), interpreter, server.server_port)
        server.shutdown()


def test_snapshots_outlast_a_cleanup_and_bring_every_kind_of_file_back(stored):
    # The stored turn wiped all unsaved work, and then wrote this.
    stored.write("project/report.txt", "by the agent\n")
    marker = stored.files / "hw/data/snapshots/trimmed"
    for old in marker, stored.files / "hw/data/threads/last-expiry":
        os.utime(old, (0, 0))
    stored.send("SessionStart", source="startup")
    assert marker.stat().st_mtime > 0, "no cleanup ran"

    listed = json.loads(stored("undo", "--list", "--json"))["snapshots"]
    assert [(it["id"], it["summary"], len(it["changes"])) for it in listed] == [
        ("ae67fd22", "make tidy", 6),
        ("63625d98", "report.txt", 1),
    ]

    stored("undo", "--turn", "--yes")
    project = stored.project
    assert (project / "notes.txt").read_text() == "modified notes\n"
    assert (project / "drafts/idea.txt").read_text() == "untracked idea\n"
    assert ((project / "plan.txt").read_text(), stored.git("show", ":plan.txt")) == ("later plan\n", "staged plan\n")
    assert ((project / "run.sh").read_text(), (project / "run.sh").stat().st_mode & 0o777) == ("#!/bin/sh\n", 0o755)
    assert (project / "latest").readlink() == Path("notes.txt")
    assert not (project / "report.txt").exists()


def test_the_rules_of_the_user_and_of_the_trusted_project_hold(stored):
    stored.git("branch", "old")
    # Only the trusted copy is left.
    (stored.project / ".hookwell.toml").unlink()

    assert denies(stored.shell("npm install left-pad"), "Use pnpm.")
    assert stored.shell("yarn --version") == "pass"
    assert stored.shell("git commit -m more").startswith("ask: ")
    approval = stored.send("PermissionRequest", tool_name="Bash", tool_input={"command": "pnpm test"})
    assert approval["hookSpecificOutput"]["decision"]["behavior"] == "allow"
    assert denies(stored.judge("Write", file_path=f"{PLACE}/project/app.lock", content=""), "The project locks this.")
    assert denies(stored.shell("git branch -D old"), "shell-guard")


def test_checks_run_and_the_hook_is_still_confined(stored):
    call = {"tool_name": "Write", "tool_input": {"file_path": f"{PLACE}/project/new.md", "content": "new"}}
    stored.send("UserPromptSubmit", prompt="Write it.")
    stored.send("PreToolUse", tool_use_id="write", **call)
    stored.write("project/new.md", "new")

    after = stored.send("PostToolUse", tool_use_id="write", tool_response={}, **call)
    assert f"the check of the user saw {PLACE}/project/new.md" in json.dumps(after)
    stop = stored.send("Stop", stop_hook_active=False)
    assert "\nthe check of the project failed" in stop["hookSpecificOutput"]["additionalContext"]

    assert denies(stored.judge("WebSearch", query="anything"), "committed notes")
    assert not (stored.project / "escaped").exists()


def test_an_allowed_rule_and_a_pause_hold_in_their_repository_only(stored):
    assert stored.shell("make deploy --quiet") == "pass"
    assert denies(stored.shell("make deploy --quiet", cwd="guards"), "CI deploys.")
    assert stored.shell("for-git") == "pass"
    assert denies(stored.shell("for-git", cwd="guards"), "by the git script")


def test_a_stored_denial_can_be_allowed_once(stored):
    stored("allow", "60047d")
    assert stored.shell("make clean") == "pass"
    assert denies(stored.shell("make clean"), "The project keeps its build.")


def test_the_log_keeps_every_line_and_field(stored):
    lines = (stored.files / "hw/data/decisions.jsonl").read_text().splitlines()
    assert len(stored("log", "--all", "--json").splitlines()) == len(lines) == 14

    [denial] = map(json.loads, stored("log", "--rule", "no-deploy", "--decision", "deny", "--json").splitlines())
    assert (denial["subject"], denial["user"], denial["machine"]) == ("make deploy", "user", "machine")
    assert denial["policy"] == "ab6118beb52377d365005a32181b0ac3"
    assert denial["calls"][-1]["rule"] == "no-deploy"
    assert "> always: the whole rule" in stored("log", "--decision", "command")


def test_scripts_run_from_their_stored_copies(stored):
    shutil.rmtree(stored.guards)
    assert denies(stored.shell("for-file"), "by the file script")
    assert denies(stored.shell("for-web"), "by the web script, as set")


@pytest.mark.parametrize("name", SCRIPTS)
def test_an_update_finds_the_source_and_remembers_the_signer(stored, name):
    script = stored.guards / f"{name}.js"
    script.write_text(script.read_text().replace("1.0.0", "1.1.0"))
    script.with_suffix(".js.sig").unlink()
    stored.commit(stored.guards)

    assert "--accept unsigned" in stored("update", name, "--yes", fails=True)
    assert "1.1.0" in stored("update", name, "--yes", "--accept", "unsigned")


def test_a_signature_still_verifies_its_script_and_no_other(stored):
    add = ["add", "from-file.js", "--signed-by", "author.pub", "--yes"]
    stored("remove", "from-file")
    assert "Signed by SHA256:Qe6HJXgU1ILnuS3rld5tkbfGH/N9IPSVqGJu3vPv28I" in stored(*add, cwd="guards")
    assert denies(stored.shell("for-file"), "by the file script")

    stored.write("guards/from-file.js", (stored.guards / "from-file.js").read_text() + "// more\n")
    assert "signature" in stored(*add, cwd="guards", fails=True)


def test_the_managed_policy_holds(stored):
    stored.write("../etc/hookwell/policy.toml", (stored.files / "etc/hookwell/policy.toml").read_text())

    assert stored.shell("for-web") == "pass", "the web is no allowed source"
    assert denies(stored.shell("for-git", cwd="guards"), "by the git script")
    assert denies(stored.shell("for-file"), "by the file script")
    assert denies(stored.shell("npm publish"), "Not on this machine.")
    assert denies(stored.shell("terraform destroy"), "shell-guard")
    stored("new", "unsigned.js", cwd="guards")
    assert "allowed-signers" in stored("add", "unsigned.js", "--yes", cwd="guards", fails=True)
