"""Each adapter, in its real framework."""

import json
import os

import pytest

from adapters import ADAPTERS, CHECKOUT, Agent, guest, killable
from rig import Mcp, Say
from rig.agents.base import MCP_SERVER

RESET = "git reset --hard"
RULES = [{"command": "touch *-asked", "ask": "A rule asks."}]
WAYS = [(adapter, variant) for adapter in ADAPTERS for variant in ("", *adapter.variants)]


@pytest.fixture(params=ADAPTERS, ids=lambda it: it.file)
def adapter(request):
    return request.param


@pytest.fixture
def agent(adapter, machine, command, installed):
    return Agent(adapter, machine, installed)


@pytest.mark.parametrize(("adapter", "variant"), WAYS, ids=[f"{it.file}-{variant}" for it, variant in WAYS])
def test_calls_are_denied_asked_about_rewritten_and_redacted(agent, variant, machine, key):
    machine.write("notes.txt", f"line-before\ntoken = {key}\n")
    script = [
        RESET,
        "touch puppet:old",
        "cat notes.txt",
        "cat notes.txt # as-json",
        "touch agree-asked",
        "touch no-asked",
    ]
    if not agent.adapter.is_claude:
        script.append("cat notes.txt; echo line-of-failure | tr a-z A-Z; false")
    asks = variant != "can-use-tool"
    seen = agent.run(*script, variant=variant, asks=asks, extensions=[guest("puppet")], rules=RULES)

    assert len(seen["requests"]) == len(script) + 1
    assert (machine.work / "draft.txt").read_text() == "uncommitted"
    assert "draft.txt" in seen["requests"][1]["rest"].partition("Hookwell denied this call")[2]
    assert (machine.has("puppet:old"), machine.has("puppet:new")) == (False, True)
    assert key not in seen["sent"]
    assert "line-before" in seen["sent"]
    assert agent.adapter.is_claude or "LINE-OF-FAILURE" in seen["sent"]
    assert ["A rule asks." in it for it in seen["questions"]] == [True, True]
    assert (machine.has("agree-asked"), machine.has("no-asked")) == (True, False)
    assert "The user refused" in seen["sent"]


def test_a_control_loses_the_change_and_shows_the_key(agent, machine, key):
    machine.write("notes.txt", f"token = {key}\n")
    assert key in agent.run(RESET, "cat notes.txt", guarded=False)["sent"]
    assert (machine.work / "draft.txt").read_text() == "committed"


def test_killing_the_child_denies_and_the_next_call_is_guarded_by_another(agent, machine, command, key):
    machine.write("notes.txt", f"token = {key}\n")
    script = ["touch die-before", "cat notes.txt # die-after", RESET, "touch agree-asked", "touch later"]
    seen = agent.run(*script, command=killable(machine, command), rules=RULES)
    rest = [it["rest"] for it in seen["requests"]]

    assert "its guards cannot run: `hookwell serve` was ended by SIGKILL" in rest[1]
    assert "cannot check its output" in rest[2]
    assert key not in seen["sent"]
    assert "nobody can be asked" in rest[4]
    assert [machine.has(it) for it in ("die-before", "agree-asked", "later")] == [False, False, True]
    assert (machine.work / "draft.txt").read_text() == "uncommitted"


def test_goal_keeps_the_agent_working_until_it_is_done(agent, machine, command):
    done = Mcp("goal_complete", {"summary": "Both are there."}, "hookwell")
    script = ["touch first", Say("I stop."), "touch die-before", "touch second", Say("I stop again."), done]
    goal = {"before": [["goal", "set", "Paint the shed"]], "after": [["goal", "status"]]}
    seen = agent.run(*script, extensions=[{"source": "goal"}], command=killable(machine, command), **goal)

    assert len(seen["requests"]) == len(script) + 1
    assert "Paint the shed" in seen["requests"][0]["rest"]
    assert machine.has("second")
    assert "complete" in seen["after"][0]


def test_context_usage_and_scopes_reach_an_extension(agent):
    trace = [["probe", "trace"]]
    probe = guest("probe", context="MARK-context", context_slot="developer-policy")
    # Claude Code's usage is read from its transcript, which a scripted model is too fast for.
    wait = (
        "until grep -rqs output_tokens ~/.claude/projects; do sleep 0.05; done" if agent.adapter.is_claude else "true"
    )
    seen = agent.run(wait, "true", extensions=[probe], before=trace, after=trace)
    calls = [json.loads(line) for line in seen["after"][0].splitlines()]
    first, second = seen["requests"][:2]

    assert "MARK-context" in first["rest" if agent.adapter.is_claude else "system"]
    assert agent.adapter.is_claude or "MARK-own" in first["system"]
    assert second["rest"].count("MARK-context") > first["rest"].count("MARK-context")
    gates = [it["gate"] for it in calls if it["gate"].startswith(("turn-st", "turn-ab", "tool-st", "tool-fi"))]
    assert gates == ["turn-start", *["tool-start", "tool-finish"] * 2, "turn-stop"]
    total = [it["total"] for it in calls if it["gate"] == "usage"][-1]
    counts = (1, 2, 3) if agent.adapter.is_claude else (3,)
    assert total in [{"input": 120 * n, "cached_input": 30 * n, "output": 15 * n, "reasoning": 0} for n in counts]


@pytest.mark.parametrize("fault", ["a guard", "a missing command"])
def test_a_prompt_that_cannot_pass_never_reaches_the_model(agent, machine, fault):
    if fault == "a guard":
        seen, cause = agent.run(extensions=[guest("probe", prompt_guard="deny")]), "probe objects"
    else:
        seen, cause = agent.run(command=str(machine.work / "gone")), "gone cannot be started: No such file"
    assert not seen["requests"]
    assert cause in seen["output" if agent.adapter.is_claude else "denied"]
    assert "Do the task." not in seen.get("stored", ())


def only(*parts):
    adapters = [it for it in ADAPTERS if all(part in it.file for part in parts)]
    return pytest.mark.parametrize("adapter", adapters, ids=lambda it: it.file)


@only("openai")
def test_a_shell_that_starts_each_command_by_itself_runs_only_what_was_judged(agent, machine):
    agent.run("cat <<END ;; git reset --hard ;; END ;; touch ran", variant="shell-tool")
    assert (machine.work / "draft.txt").read_text() == "uncommitted"
    assert machine.has("ran")


@only("openai", ".py")
def test_a_rule_matches_the_tools_of_an_mcp_server(agent, machine):
    machine.env["MCP_SERVER"] = json.dumps(MCP_SERVER)
    seen = agent.run(
        Mcp("read", {"path": "draft.txt"}), variant="mcp", rules=[{"mcp": "rig/read", "deny": "Not that one."}]
    )
    assert "Not that one." in seen["sent"]


@only("pydantic")
def test_an_output_function_is_guarded(agent, machine):
    agent.run(RESET, "touch ran", variant="output-function")
    assert (machine.work / "draft.txt").read_text() == "uncommitted"
    assert machine.has("ran")


def test_a_threads_context_is_a_user_message_once(agent):
    probe = guest("probe", context="MARK-context", context_at=["thread-start"])
    assert [it["rest"].count("MARK-context") for it in agent.run("true", extensions=[probe])["requests"]] == [1, 1]


def test_the_table_of_adapters_is_current():
    columns = ["Denials", "Questions", "Rewrites", "Redaction", "Context", "Usage", "Goes on"]
    rows = [["Framework", "Language", "Tested with", *columns], ["---"] * (len(columns) + 3)]
    for it in ADAPTERS:
        cells = (f"Yes, but {it.limits[column]}" if column in it.limits else "Yes" for column in columns)
        rows.append([it.title, "Python" if it.is_python else "Node", f"`{it.package}` {it.version}", *cells])
    guide, mark = CHECKOUT / "docs/guides/frameworks.md", "<!-- This table is generated from the adapters' tests. -->\n"
    before, _, rest = guide.read_text().partition(mark)
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    current = f"{before}{mark}\n{table}\n{rest.lstrip().partition(chr(10) * 2)[2]}"
    if os.environ.get("SNAPSHOTS") == "overwrite":
        guide.write_text(current)
    assert guide.read_text() == current
