"""The packages for Python and Node, built here and installed outside the checkout."""

import fcntl
import os
import random
import string
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import hookwell
from rig import ALL_AGENTS, Hookwell, Machine

CHECKOUT = Path(__file__).parents[2]
# For the tests that run in this process. The wheel joins these two folders.
hookwell.__path__.append(str(CHECKOUT / "host/python/hookwell"))


@pytest.fixture
def machine(tmp_path):
    """It has a repository with an uncommitted change in `draft.txt`."""
    machine = Machine(ALL_AGENTS["claude"], tmp_path)
    machine.write("draft.txt", "committed")
    machine.call("git", "init")
    machine.call("git", "add", ".")
    machine.call("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Start")
    machine.write("draft.txt", "uncommitted")
    return machine


@pytest.fixture
def command(machine, cache):
    """Hookwell on that machine, with compiled code that all tests share."""
    return Hookwell(machine, cache.mkdir("compiled"))


@pytest.fixture
def key():
    """Made at run time, so that no scanner finds a key in the repository."""
    return "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """A folder with the wheel in `venv`, and the npm package in `app`. Both find the frameworks that the tests have."""
    base = tmp_path_factory.getbasetemp()
    root = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "installed"
    with root.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (root / "node_modules").exists():
            _install(root)
    return root


def _install(root):
    def run(*argv, **options):
        subprocess.run(argv, check=True, **options)

    binary = os.environ.get("HOOKWELL_BIN", str(CHECKOUT / "target/debug/hookwell"))
    run(CHECKOUT / "scripts/package", root / "packages", env=os.environ | {"HOOKWELL_BIN": binary})
    run(sys.executable, "-m", "venv", "--without-pip", root / "venv")
    pip = [sys.executable, "-m", "pip", "--python", root / "venv/bin/python", "install", "--no-index", "--quiet"]
    run(*pip, *root.glob("packages/*.whl"))
    [packages] = root.glob("venv/lib/*/site-packages")
    (packages / "frameworks.pth").write_text(sysconfig.get_path("purelib"))
    (root / "app").mkdir(exist_ok=True)
    (root / "app/package.json").write_text('{"type": "module"}')
    run("npm", "install", "--no-audit", "--no-fund", *root.glob("packages/*.tgz"), cwd=root / "app")
    run("cp", "-r", Path(__file__).with_name("agents"), Path(__file__).with_name("client.test.js"), root / "app")
    (root / "node_modules").symlink_to(CHECKOUT / "host/node/node_modules")
