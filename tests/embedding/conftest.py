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
def packages(tmp_path_factory):
    """A folder with the packages: `HOOKWELL_PACKAGES`, or else new ones that carry the debug build."""
    if given := os.environ.get("HOOKWELL_PACKAGES"):
        return Path(given).resolve()
    # The other tests have built the interpreters there.
    home, cache = tmp_path_factory.mktemp("home"), CHECKOUT / "target/tmp/cli-cache"
    cache.mkdir(parents=True, exist_ok=True)
    (home / "cache").symlink_to(cache)
    env = {"HOOKWELL_BIN": str(CHECKOUT / "target/debug/hookwell")} | os.environ | {"HOOKWELL_HOME": str(home)}
    return _once(tmp_path_factory, "packages", lambda to: run(CHECKOUT / "scripts/package", to, env=env))


@pytest.fixture(scope="session")
def installed(tmp_path_factory, packages):
    """A folder with the wheel in `venv`, and the npm package in `app`. Both find the frameworks that the tests have."""
    return _once(tmp_path_factory, "installed", lambda to: _install(packages, to))


def _once(tmp_path_factory, name, fill):
    """A folder that the first of the workers fills."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.with_suffix(".done").exists():
            fill(folder)
            folder.with_suffix(".done").touch()
    return folder


def run(*argv, **options):
    subprocess.run(argv, check=True, **options)


def _install(packages, root):
    run(sys.executable, "-m", "venv", "--without-pip", root / "venv")
    pip = [sys.executable, "-m", "pip", "--python", root / "venv/bin/python", "install", "--no-index", "--quiet"]
    run(*pip, *packages.glob("*.whl"))
    [site] = root.glob("venv/lib/*/site-packages")
    (site / "frameworks.pth").write_text(sysconfig.get_path("purelib"))
    (root / "app").mkdir(exist_ok=True)
    (root / "app/package.json").write_text('{"type": "module"}')
    run("npm", "install", "--no-audit", "--no-fund", *packages.glob("*.tgz"), cwd=root / "app")
    run("cp", "-r", Path(__file__).with_name("agents"), Path(__file__).with_name("client.test.js"), root / "app")
    (root / "node_modules").symlink_to(CHECKOUT / "host/node/node_modules")
