"""The wheel, the npm package and the archive, as a user with a clean home and no Rust installs them."""

import json
import shlex
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from rig import AGENTS, Reviewer, Say, Shell, Write, structured

NPM = shutil.which("npm")


def install(way, packages, machine):
    """Installs into `~/.local`, or upgrades what is there, and returns the command."""
    prefix = machine.home / ".local"
    prefix.mkdir(exist_ok=True)
    if way == "wheel":
        pip = [sys.executable, "-m", "pip", "install", "--no-index", "--quiet", "--force-reinstall"]
        machine.call(*pip, "--prefix", prefix, *packages.glob("*.whl"))
    elif way == "npm":
        machine.call(NPM, "install", "--global", "--offline", "--prefix", prefix, *packages.glob("*.tgz"))
    else:
        machine.call("tar", "-xzf", *packages.glob("*.tar.gz"), "-C", prefix)
    machine.env["PATH"] = f"{prefix}/bin:{machine.env['PATH']}"
    return prefix / "bin/hookwell"


@pytest.fixture
def hookwell(packages, machine):
    """The command, where the packages were put together."""
    return packages / "prefix/bin/hookwell"


def answer(machine, hookwell, event="PreToolUse", **more):
    payload = {"hook_event_name": event, "session_id": "s", "cwd": str(machine.work), **more}
    argv = [hookwell, "hook", "claude"]
    done = subprocess.run(argv, input=json.dumps(payload), env=machine.env, capture_output=True, text=True, timeout=600)
    return done.stdout + done.stderr


def shell(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "c"}


def compiled(machine):
    return list(machine.home.glob(".cache/hookwell/compiled/*.cwasm"))


@pytest.mark.parametrize("way", ["wheel", "npm", "archive"])
def test_setup_guards_a_real_agent_and_an_upgrade_keeps_it_so(packages, machine, way):
    assert not shutil.which("cargo", path=machine.env["PATH"])
    hookwell = install(way, packages, machine)
    machine.call(hookwell, "setup", "claude")
    settings = machine.home / ".claude/settings.json"
    written = settings.read_text()
    line = json.loads(written)["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    # The hook starts the program itself, with no interpreter or script before it.
    [program] = {word for word in shlex.split(line) if word.startswith("/") and Path(word).is_file()}
    assert (Path(program), hookwell.read_bytes()[:4]) == (hookwell, b"\x7fELF")

    install(way, packages, machine)
    reset = Shell("git reset --hard")
    assert "shell-guard" in machine.run(reset).result(reset)
    assert (machine.work / "draft.txt").read_text() == "uncommitted"
    assert (settings.read_text(), compiled(machine)) == (written, [])


def test_the_first_hook_compiles_nothing(machine, hookwell):
    assert "shell-guard" in answer(machine, hookwell, **shell("git push --force"))
    assert answer(machine, hookwell, **shell("git status")) == "{}\n"
    assert compiled(machine) == []


@pytest.mark.parametrize("name", ["guard.py", "guard.js"])
def test_a_script_needs_no_toolchain_and_outlasts_the_cache(machine, hookwell, name):
    machine.env["PATH"] = ""
    machine.call(hookwell, "new", name)
    machine.call(hookwell, "add", name, "--yes")
    machine.call(hookwell, "config", "set", "guard.limits.time-ms", "60000")
    assert not (machine.home / ".cache/hookwell/toolchains").exists()
    if name == "guard.js":
        # The small program has the whole one compile it again. Python's interpreter would take a debug build minutes.
        shutil.rmtree(machine.home / ".cache/hookwell")
    assert 'name=\\"guard\\"' in answer(machine, hookwell, **shell("forbidden --now"))
    assert answer(machine, hookwell, **shell("npm test")) == "{}\n"
    assert len(compiled(machine)) == 1


def test_an_extension_reaches_the_network_from_a_hook(machine, hookwell):
    posted = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            posted.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            machine.call(hookwell, "add", "notify", "--yes")
            machine.call(hookwell, "config", "set", "notify.channel", "none")
            machine.call(hookwell, "config", "set", "notify.webhook", f"http://127.0.0.1:{server.server_port}/mine")
            answer(machine, hookwell, "Notification", message="Waiting")
        finally:
            server.shutdown()
    assert len(posted) == 1


def test_an_extension_gets_a_review_from_a_hook(machine, hookwell):
    machine.install(AGENTS["codex"])
    machine.call(hookwell, "setup", "claude")
    machine.call(hookwell, "add", "second-opinion", "--yes")
    machine.call(hookwell, "config", "set", "review.runners.codex-cli.model", "gpt-6.1-sol")
    finding = {"severity": "P1", "title": "The sum is off by one", "file": "sum.py", "line": 1, "detail": "Drop it."}
    review = structured("codex", {"outcome": "reviewed", "summary": "Read it.", "findings": [finding]})
    done = Say("It is written.")
    run = machine.run(Write("sum.py", "a + b + 1\n"), done, reviewer=Reviewer("codex", machine.work, review))
    assert "The sum is off by one" in run.result(done)


def test_the_agent_may_change_no_part_of_the_package(machine, hookwell):
    folder = hookwell.parents[1] / "libexec/hookwell"
    for file in hookwell, folder / "hookwell", next(folder.glob("compiled/*")):
        assert "path-guard" in answer(machine, hookwell, **shell(f"echo > {file}"))
    assert "path-guard" in answer(machine, hookwell, **shell(f"{folder}/hookwell pause"))


def test_a_copy_of_the_small_program_alone_denies_calls_but_not_a_stop(machine, hookwell):
    copy = shutil.copy(hookwell, machine.programs)
    denial = answer(machine, copy, **shell("git status"))
    assert '"deny"' in denial
    assert "install Hookwell again" in denial
    assert "block" not in answer(machine, copy, "Stop")
    done = subprocess.run([copy, "list"], capture_output=True, text=True)
    assert (done.returncode, "install Hookwell again" in done.stderr) == (1, True)


def test_doctor_finds_damaged_machine_code(packages, machine):
    hookwell = install("archive", packages, machine)
    file = next(machine.home.glob(".local/libexec/hookwell/compiled/*"))
    doctor = partial(subprocess.run, [hookwell, "doctor"], env=machine.env, capture_output=True, text=True)
    assert "is damaged" not in doctor().stdout
    file.write_bytes(b"x" + file.read_bytes()[1:])
    done = doctor()
    assert (done.returncode, f"{file} is damaged" in done.stdout) == (1, True)


def test_the_archive_has_completions_and_a_man_page_for_each_command(packages, machine):
    hookwell = install("archive", packages, machine)
    share = machine.home / ".local/share"
    completions = share / "bash-completion/completions/hookwell"
    assert completions.read_text() == machine.call(hookwell, "completions", "bash")
    assert (share / "zsh/site-functions/_hookwell").read_text().startswith("#compdef hookwell")
    assert "hookwell\\-undo(1)" in (share / "man/man1/hookwell.1").read_text()
    assert "\\-\\-turn" in (share / "man/man1/hookwell-undo.1").read_text()
    assert not (share / "man/man1/hookwell-stage.1").exists()
