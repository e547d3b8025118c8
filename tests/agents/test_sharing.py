"""Extensions that reach out, come from a registry, or come with a cloned project."""

import json
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from rig import Shell, Write, built_guest
from rig.hookwell import PATIENT, TARGET


@pytest.fixture
def registry(tmp_path):
    """A real registry on loopback, by its address."""
    config = tmp_path / "registry.yml"
    storage = {"filesystem": {"rootdirectory": str(tmp_path / "registry")}}
    config.write_text(json.dumps({"version": "0.1", "http": {"addr": "127.0.0.1:0"}, "storage": storage}))
    argv, env = [TARGET / "tools/docker-registry", "serve", config], {"OTEL_TRACES_EXPORTER": "none"}
    with subprocess.Popen(argv, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        address = next(found[1] for line in process.stderr if (found := re.search('listening on ([^"]+)', line)))
        reader = threading.Thread(target=process.stderr.read)
        reader.start()
        yield address
        process.kill()
        reader.join()


def test_an_edit_gets_formatted_and_the_model_hears_what_failed(machine, hookwell):
    (machine.programs / "ruff").symlink_to(Path(sys.executable).with_name("ruff"))
    machine.write("ruff.toml", "")
    hookwell.add("format")
    broken = Write("broken.py", "def f(:\n")
    run = machine.run(Write("untidy.py", "x  =  [1,2]\n"), broken)
    assert run.finished
    assert (machine.work / "untidy.py").read_text() == "x = [1, 2]\n"
    assert "ruff could not format broken.py" in run.result(broken)


def test_the_model_starts_with_the_projects_context(machine, hookwell, draft):
    machine.write("NOTES.md", "Mind the gap.")
    hookwell.add("project-context", {"notes": ["NOTES.md"]})
    opening = machine.run().opening
    assert " M draft.txt" in opening
    assert "From NOTES.md:\nMind the gap." in opening


def test_an_extension_goes_from_push_to_add_to_an_agent(machine, hookwell, registry):
    pinned = hookwell("push", built_guest("puppet"), f"oci://{registry}/team/puppet").strip()
    hookwell("add", pinned, "--yes")
    hookwell.configure("puppet", limits=PATIENT)
    denied = Shell("echo puppet:deny > call.ran")
    run = machine.run(denied)
    assert "Hookwell denied this call" in run.result(denied)
    assert not machine.has("call.ran")


def test_a_cloned_projects_extensions_and_hooks_do_nothing_before_trust(agent, machine, hookwell, registry):
    pinned = hookwell("push", built_guest("puppet"), f"oci://{registry}/puppet").strip()
    event = "BeforeTool" if agent == "gemini" else "PreToolUse"
    origin = machine.write(
        machine.home / "origin/.hookwell.toml",
        f'[extensions.puppet]\nsource = "{pinned}"\nlimits.time-ms = 30000\n'
        f'[[hooks]]\nagent = "{agent}"\nevent = "{event}"\ncommand = "touch hook.ran"\n',
    ).parent
    for words in ("init", "add .", "-c user.name=Test -c user.email=test@example.com commit -m Start"):
        machine.call("git", "-C", origin, *words.split())
    machine.call("git", "clone", origin, ".")

    assert machine.run(Shell("echo puppet:deny > before.ran")).finished
    assert (machine.has("before.ran"), machine.has("hook.ran")) == (True, False)
    hookwell("trust", "--yes")
    assert machine.run(Shell("echo puppet:deny > after.ran")).finished
    assert (machine.has("after.ran"), machine.has("hook.ran")) == (False, True)
