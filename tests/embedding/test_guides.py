"""The guides' examples as they stand there, with the packages as they are installed."""

import json
import re
import shutil
import subprocess
import sys
import uuid

import pytest

from adapters import ADAPTERS, CHECKOUT, Agent


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```$", (CHECKOUT / "docs" / page).read_text(), re.M | re.S)


CLIENT = blocks("guides/python-and-node.md")
# Each program is followed by what it prints. One in Python and its twin in JavaScript print the same.
PROGRAMS = [
    (language, code, next(text for sort, text in CLIENT[index:] if sort == "text"))
    for index, (language, code) in enumerate(CLIENT)
    if language in ("python", "js")
]
FRAMEWORKS = [code for language, code in blocks("guides/frameworks.md") if language in ("python", "js")]


@pytest.fixture
def folder(installed, tmp_path):
    return shutil.copytree(installed / "app/agents", installed / "app" / uuid.uuid4().hex)


@pytest.mark.parametrize(("language", "code", "printed"), PROGRAMS, ids=range(len(PROGRAMS)))
def test_a_program_prints_what_the_guide_says(installed, machine, command, folder, language, code, printed):
    program, name = (installed / "venv/bin/python", "example.py") if language == "python" else ("node", "example.js")
    assert machine.call(program, machine.write(folder / name, code)) == printed


@pytest.mark.parametrize("adapter", ADAPTERS, ids=lambda it: it.file)
def test_a_frameworks_example_is_guarded(installed, machine, command, folder, adapter):
    name, ending = adapter.file.removeprefix("with_").split(".")
    module = f"hookwell.host.{name} " if adapter.is_python else f'"hookwell/host/{name.replace("_", "-")}"'
    [code] = (code for code in FRAMEWORKS if module in code)
    shutil.copy(folder / adapter.file, folder / f"my_agent.{ending}")
    example = machine.write(folder / f"example.{ending}", code)
    Agent(adapter, machine, installed).start(example, "git reset --hard", "touch ran", variant="guide")
    assert (machine.work / "draft.txt").read_text() == "uncommitted"
    assert machine.has("ran")
    assert len(FRAMEWORKS) == len(ADAPTERS)


def test_the_protocols_example_is_denied(installed, machine, command):
    [(_, lines)] = blocks("reference/serve.md")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    argv = [installed / "app/node_modules/.bin/hookwell", "serve"]
    with subprocess.Popen(argv, cwd=machine.work, env=machine.env, **pipes) as server:
        for line in lines.splitlines():
            print(line, file=server.stdin)
            result = json.loads(server.stdout.readline())["result"]
    assert (result["decision"], server.returncode) == ("deny", 0)


def test_both_packages_have_the_commands_version(packages, installed, machine):
    [wheel], [archive] = (list(packages.glob(f"*.{ending}")) for ending in ("whl", "tgz"))
    version = machine.call(installed / "venv/bin/hookwell", "--version").split()[1]
    assert (wheel.name.split("-")[1], archive.name.split("-")[1]) == (version, version)


def test_the_wheel_has_the_types_of_the_sdk_and_the_client(installed, machine):
    code = """
from hookwell import ToolCall
from hookwell.host import Host

def check(call: ToolCall) -> None:
    call.comand

async def main() -> None:
    async with Host() as host, host.thread() as thread, thread.turn("Go") as turn:
        (await turn.astart_tool("run", {})).reason + 1
        turn.start_tool(name=1, input={})
"""
    mypy = [sys.executable, "-m", "mypy", "--python-executable", installed / "venv/bin/python", "-c", code]
    found = subprocess.run(mypy, cwd=machine.work, capture_output=True, text=True).stdout
    assert re.findall(r":(\d+): error: .*\[(.*)]$", found, re.M) == [
        ("6", "attr-defined"),
        ("10", "operator"),
        ("11", "arg-type"),
    ]


def test_the_npm_package_has_the_types_of_the_sdk_and_the_client(installed, machine, folder):
    code = """
import type { ToolCall } from "hookwell";
import { Host } from "hookwell/host";

export const check = (call: ToolCall) => call.comand;
await using host = new Host();
await using turn = await host.thread().turn("Go");
(await turn.startTool("run", { line: "ls" })).input.other;
"""
    tsc = [installed / "node_modules/.bin/tsc", "--noEmit", "--strict", "--module", "nodenext", "--types", "node"]
    found = subprocess.run(
        [*tsc, machine.write(folder / "a.ts", code).name], cwd=folder, capture_output=True, text=True
    )
    assert re.findall(r"^(.*)\((\d+),\d+\): error", found.stdout, re.M) == [("a.ts", "5"), ("a.ts", "8")], found.stdout
