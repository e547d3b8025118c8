"""The adapters, what each is said to carry, and how to run a real agent of its framework."""

import json
import sys
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from rig import Mcp, Say, Shell, built_guest
from rig.model import Model
from rig.process import run_agent

CHECKOUT = Path(__file__).parents[2]
PATIENT = {"limits": {"time-ms": 30_000}}


@dataclass(frozen=True)
class Adapter:
    title: str
    package: str
    file: str
    # Other ways to run it, in which calls are guarded too.
    variants: tuple[str, ...] = ()
    # What it carries only in part. Everything else is tested in full.
    limits: dict[str, str] = field(default_factory=dict)

    @property
    def is_python(self):
        return self.file.endswith(".py")

    @property
    def is_claude(self):
        return "claude" in self.file

    @property
    def version(self):
        if self.is_python:
            pins = (CHECKOUT / "tests/agents/requirements.txt").read_text().split()
            return dict(pin.split("==") for pin in pins)[self.package]
        return json.loads((CHECKOUT / "host/node/package.json").read_text())["devDependencies"][self.package]


CLAUDE = {
    "Redaction": "not of a call that failed",
    "Context": "not in the system prompt",
    "Usage": "up to a response late",
}
OPENAI = {"Context": "not inside `guarded`", "Goes on": "not inside `guarded`"}
NESTED = ("guarded", "handoff", "agent-as-tool", "shell-tool")
ADAPTERS = [
    Adapter("Claude Agent SDK", "claude-agent-sdk", "with_claude_agent_sdk.py", ("can-use-tool",), CLAUDE),
    Adapter("OpenAI Agents SDK", "openai-agents", "with_openai_agents.py", NESTED, OPENAI),
    Adapter("LangChain", "langchain", "with_langchain.py", ("async", "command")),
    Adapter(
        "Pydantic AI",
        "pydantic-ai-slim",
        "with_pydantic_ai.py",
        ("stream", "pieces"),
        {"Goes on": "not in `run_stream`"},
    ),
    Adapter(
        "Claude Agent SDK", "@anthropic-ai/claude-agent-sdk", "with_claude_agent_sdk.js", ("can-use-tool",), CLAUDE
    ),
    Adapter(
        "OpenAI Agents SDK", "@openai/agents", "with_openai_agents.js", (*NESTED, "saved-state", "tool-search"), OPENAI
    ),
    Adapter("LangChain", "langchain", "with_langchain.js", ("command",)),
    Adapter("Vercel AI SDK", "ai", "with_ai.js", ("stream", "parts"), {"Goes on": "not in `streamText`"}),
]


def guest(name, **settings):
    """A test guest, with all the grants that it asks for."""
    manifest = tomllib.loads((CHECKOUT / "tests/guests" / name / "hookwell.toml").read_text())
    settings = {key.replace("_", "-"): value for key, value in settings.items()}
    return {"source": str(built_guest(name)), "grants": manifest["grants"], "settings": settings}


def patient(*extensions):
    """A config in which a busy machine makes no guest miss its time."""
    names = ["shell-guard", "path-guard", "secrets", *(Path(it["source"]).stem for it in extensions)]
    return {"extensions": dict.fromkeys(names, PATIENT), "undo": {"time-ms": 30_000}}


def killable(machine, command):
    """The command, with killer.py in front of it."""
    killer = Path(__file__).with_name("killer.py")
    script = machine.write(
        machine.programs / "killable", f'#!/bin/sh\nexec {sys.executable} {killer} {command.binary} "$@"\n'
    )
    script.chmod(0o755)
    return str(script)


@dataclass
class Agent:
    adapter: Adapter
    machine: object
    installed: Path

    def run(self, *script, **options):
        """A step is a shell command, `Say`, or an extension's tool as `Mcp`. Returns what the agent has printed."""
        output, model = self.start(self.installed / "app/agents" / self.adapter.file, *script, **options)
        [seen] = (json.loads(line)["seen"] for line in output.splitlines() if line.startswith('{"seen"'))
        if self.adapter.is_claude:
            seen["requests"] = [
                {"system": json.dumps(it["system"]), "rest": json.dumps(it["messages"])} for it in model.requests
            ]
        seen["sent"] = "\n".join(it["system"] + it["rest"] for it in seen["requests"])
        return seen | {"output": output}

    def start(self, file, *script, variant="", guarded=True, asks=False, before=(), after=(), extensions=(), **host):
        steps = [Shell(step) if isinstance(step, str) else step for step in script]
        scenario = {"variant": variant, "prompt": "Do the task.", "asks": asks, "before": before, "after": after}
        scenario["host"] = {"extensions": extensions, "config": patient(*extensions), **host} if guarded else None
        scenario["script"] = [_plain(step) for step in steps]
        program = self.installed / "venv/bin/python" if self.adapter.is_python else "node"
        machine, model = self.machine, Model(self.machine.agent.api(self.machine.work), steps)

        def command(url):
            return [str(program), str(file), json.dumps(scenario)], machine.env | machine.agent.aim(machine.home, url)

        exit_code, output = run_agent(command, model, machine.work, "")
        assert exit_code == 0
        return output, model


def _plain(step):
    if isinstance(step, Say):
        return step.text
    return [step.tool, step.input] if isinstance(step, Mcp) else ["run", {"command": step.command}]
