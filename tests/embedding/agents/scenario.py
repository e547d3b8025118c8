"""What the Python agents share. Each takes a scenario as its argument, and prints what came of it."""

import contextlib
import json
import subprocess
import sys

from hookwell.host import Extension, Host, PromptDenied, Shell

scenario = json.loads(sys.argv[1])
variant, prompt = scenario["variant"], scenario["prompt"]
seen = {"requests": [], "questions": [], "notices": []}
steps = iter(scenario["script"])


def answer(system, rest):
    """The model's next step: a text, or a tool's name and input."""
    seen["requests"].append({"system": str(system), "rest": str(rest)})
    return next(steps, "Done.")


def run(command: str):
    """Runs a shell command."""
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stdout)
    return {"lines": done.stdout.splitlines()} if "as-json" in command else done.stdout


def ask(call):
    seen["questions"].append(call.reason)
    return "agree" in json.dumps(call.input)


@contextlib.contextmanager
def target():
    """What the adapter is given, or None in a control."""
    options = scenario["host"]
    if options is None:
        yield None
    else:
        options["extensions"] = [Extension(**it) for it in options.get("extensions", [])]
        options |= {"ask": ask} if scenario["asks"] else {}
        tools = {"run": Shell("command"), "shell": Shell("command")}
        with Host(tools=tools, on_notice=seen["notices"].append, **options) as host:
            thread = host.thread("the-thread")
            for words in scenario["before"]:
                thread.run_command(*words)
            try:
                yield thread if scenario["before"] else host
            except PromptDenied as denial:
                seen["denied"] = str(denial)
            seen["after"] = [thread.run_command(*words).text for words in scenario["after"]]
    print(json.dumps({"seen": seen}))
