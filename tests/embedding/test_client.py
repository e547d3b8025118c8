"""`hookwell.host`, in this process, with the real command."""

import asyncio
import gc
import json
import os
import shutil
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from adapters import guest, killable, patient
from hookwell.host import (
    Delete,
    Edit,
    Extension,
    Fetch,
    Host,
    HostError,
    Mcp,
    OptionsError,
    Plain,
    PromptDenied,
    Read,
    Search,
    Shell,
    Tokens,
    Write,
)

RESET = {"line": "git reset --hard"}
SCOPES = ("thread-st", "thread-re", "turn-st", "turn-ab", "tool-st", "tool-fi")


@pytest.fixture
def notices():
    return []


@pytest.fixture
def make(machine, command, notices, monkeypatch):
    """Makes a host on the scratch machine."""
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in machine.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("tempfile.tempdir", str(machine.temp))
    monkeypatch.chdir(machine.work)

    def make(*extensions, **options):
        own = {} if options.get("user_config") else {"config": patient(*extensions)}
        own |= {"tools": {"run": Shell("line")}, "command": command.binary, "on_notice": notices.append}
        return Host("mine", extensions=[Extension(**it) for it in extensions], **own | options)

    return make


def trace(thread, *starts):
    calls = (json.loads(line) for line in thread.run_command("probe", "trace").text.splitlines())
    return [it for it in calls if it["gate"].startswith(starts or SCOPES)]


def gates(thread):
    return [it["gate"] for it in trace(thread)]


def eventually(is_true):
    deadline = time.monotonic() + 60
    while not is_true():
        assert time.monotonic() < deadline, "it did not happen in a minute"
        time.sleep(0.01)


def is_gone(pid):
    stat = Path(f"/proc/{pid}/stat")
    return not stat.exists() or ") Z " in stat.read_text()


def kill(host, how=signal.SIGKILL):
    pid = host.pid
    os.kill(pid, how)
    eventually(lambda: host.pid != pid)


def test_with_no_options_the_guards_and_undo_work_and_the_users_config_is_left_alone(make, machine, command, notices):
    command.config.write_text("not = [toml")
    with make() as host, host.thread() as thread, thread.turn("Tidy up") as turn:
        call = turn.start_tool("run", RESET)
        assert (call.decision, call.may_run, call.extension) == ("deny", False, "shell-guard")
        assert (
            turn.run_tool("run", {"line": "rm draft.txt"}, lambda it: machine.call("sh", "-c", it["line"])).text == ""
        )
    assert not machine.has("draft.txt")
    assert "hookwell undo" in notices[0]
    command.config.unlink()
    command("undo", "--yes")
    assert (machine.work / "draft.txt").read_text() == "uncommitted"
    assert not list(machine.temp.iterdir())


def test_the_users_config_applies_if_it_is_asked_for(make, command, notices):
    with command.config.open("a") as config:
        config.write('[[rules]]\ncommand = "npm i"\ndeny = "Use pnpm."\n')
    with make(user_config=True) as host, host.thread().turn("Go") as turn:
        assert "Use pnpm." in turn.start_tool("run", {"line": "npm i"}).reason
        command(*notices[0].split("`")[1].split()[1:])
        assert turn.start_tool("run", {"line": "npm i"}).may_run
    assert "npm i" in command("log", "--agent", "mine")


@pytest.mark.parametrize(
    ("shape", "harmful", "harmless"),
    [
        (Shell("a", cwd="b"), {"a": "cat ../.env", "b": "sub"}, {"a": "cat ../.env.example", "b": "sub"}),
        (Read("a"), {"a": ".env"}, {"a": "draft.txt"}),
        (Write("a", "b"), {"a": ".env", "b": ""}, {"a": "new.txt", "b": ""}),
        (Edit("a", "b", "c"), {"a": ".env", "b": "x", "c": "y"}, {"a": "draft.txt", "b": "x", "c": "y"}),
        (Delete("a"), {"a": ".env"}, {"a": "draft.txt"}),
        (Search("a", "b"), {"a": ".", "b": ".env"}, {"b": "*.txt"}),
        (Fetch(), {"url": "https://example.com/a"}, {"url": "https://example.org/a"}),
        (Mcp("files"), {"path": ".env"}, {"path": "draft.txt"}),
        (Read("a"), {"other": "draft.txt"}, {"a": "draft.txt"}),
    ],
)
def test_a_tool_is_described_in_a_line(make, machine, shape, harmful, harmless):
    machine.write(".env", "TOKEN=abcdef123456")
    machine.write("sub/file", "")
    with make(tools={"it": shape}, rules=[{"fetch": "example.com", "deny": "No."}]) as host:
        turn = host.thread().turn("Go")
        assert [turn.start_tool("it", input).decision for input in (harmful, harmless)] == ["deny", "pass"]


def test_a_rule_matches_a_tool_that_is_described_as_an_mcp_servers(make):
    tools, rules = {"merge": Mcp("github"), "list": Mcp("github")}, [{"mcp": "github/merge", "deny": "No."}]
    with make(tools=tools, rules=rules) as host, host.thread().turn("Go") as turn:
        assert [turn.start_tool(name, {}).decision for name in tools] == ["deny", "pass"]


def test_a_guess_can_deny_but_never_approves_or_rewrites(make):
    tools = {"run": Shell("command"), "note": Plain()}
    with make(guest("puppet"), {"source": "auto-approve"}, tools=tools) as host, host.thread().turn("Go") as turn:
        reset, old = {"command": "git reset --hard"}, {"command": "ls puppet:old"}
        assert [turn.start_tool(name, reset).decision for name in ("unknown", "note")] == ["deny", "pass"]
        described, guessed = turn.start_tool("run", old), turn.start_tool("unknown", old)
        assert (described.input, guessed.input) == ({"command": "ls puppet:new"}, old)
        assert (described.approve(), guessed.approve("May it?"), guessed.reason) == ("allow", "ask", "May it?")


@pytest.mark.parametrize(
    ("extensions", "options", "cause"),
    [
        ([{"source": "gaol"}], {}, "the bundled extensions are: "),
        ([guest("puppet") | {"grants": None}], {}, 'puppet needs its grants named; it asks for ["see:tool-input"'),
        ([{"source": "goal", "grants": ["deny"]}], {}, "goal does not ask for `deny`"),
        ([{"source": "goal"}, {"source": "goal"}], {}, "two extensions are named `goal`"),
        ([guest("probe", guard="maybe")], {}, 'at `[extensions.probe.settings] guard = "maybe"`: '),
        ([guest("probe", guard=None)], {}, "cannot be null"),
        ([], {"rules": [{"comand": "ls", "deny": "No."}]}, 'at `[[rules]] comand = "ls"`: '),
        ([], {"rules": [{"command": "ls", "deny": "No.", "must-match": ["pwd"]}]}, 'does not match "pwd"'),
        ([], {"config": {"extensions": {"goal": {"mode": "shadow"}}}}, "settings for `goal`, which is none of"),
        ([{"source": "goal"}], {"user_config": True}, "with the user's config, there can be no other"),
        ([], {"tools": {"my tool": Shell("line")}}, "has no spaces"),
    ],
)
def test_wrong_options_are_an_error_with_the_cause_and_let_nothing_through(make, extensions, options, cause):
    with pytest.raises(OptionsError) as raised, make(*extensions, **options):
        pass
    assert cause in str(raised.value)
    host = make(*extensions, **options)
    with pytest.raises(PromptDenied) as denied:
        host.thread().turn("Go").start()
    assert cause in str(denied.value)
    host.close()


def test_an_extension_gets_only_the_named_grants_and_the_agent_cannot_change_it_or_its_state(make, machine):
    copy = machine.work / "puppet.wasm"
    copy.write_bytes(Path(guest("puppet")["source"]).read_bytes())
    puppet = {"source": "puppet.wasm", "grants": ["deny", "see:tool-input"]}
    with make(puppet, state=machine.work / "state") as host, host.thread().turn("Go") as turn:
        assert turn.start_tool("run", {"line": "echo puppet:old"}).input == {"line": "echo puppet:old"}
        for line in ("echo > puppet.wasm", "rm state/data/state.db"):
            assert turn.start_tool("run", {"line": line}).extension == "path-guard"


def test_an_output_keeps_its_shape_and_loses_its_secrets(make, key):
    value = {"rows": [{"password": "Zq8vLx2mPw41Rt", key: float("nan")}], "raw": b"\xff" + key.encode()}
    with make() as host, host.thread().turn("Go") as turn:
        output = turn.start_tool("query", {}).finish(value)
        assert list(output.value["rows"][0]) == ["password", "[redacted-by-hookwell:github-token]"]
        assert key not in output.text
        assert "Zq8vLx2mPw41Rt" not in output.text
        harmless = {"when": Path("/a"), (1, 2): "\udcff"}
        assert turn.start_tool("query", {}).finish(harmless).value is harmless

        def fail(text):
            raise LookupError(text)

        assert key not in turn.run_tool("query", {}, lambda _: fail(f"bad {key}")).text
        with pytest.raises(LookupError):
            turn.run_tool("query", {}, lambda _: fail("bad"))


def test_what_cannot_be_sent_is_denied_and_harms_nothing_else(make):
    with make() as host, host.thread().turn("Go") as turn:
        pid = host.pid
        assert "larger than 16 MiB" in turn.start_tool("run", {"line": "a" * (17 << 20)}).reason
        assert "cannot be written as JSON" in turn.start_tool("run", {"line": "ls", "n": float("nan")}).reason
        assert turn.start_tool("run", {"line": "ls"}).finish("a " * (9 << 20)).is_error
        assert turn.start_tool("run", {"line": "ls"}).finish("a " * (1 << 19)).is_changed is False
        assert host.pid == pid


def test_every_gate_is_reached(make):
    probe = guest("probe", item_suffix="!", context="MARK", idle_prompt="Again", idle_turns=1, claim="allow")
    with make(probe) as host, host.thread(model="small") as thread:
        assert [it.extension for it in thread.context] == ["probe"]
        with thread.turn("Go", files=["draft.txt"]) as turn:
            call = turn.start_tool(host.tools()[0].name, {"text": "hello"})
            assert call.approve("May it?") == "allow"
            assert "MARK" in call.finish(call.run_extension_tool().text).note
            assert turn.edit_item("Done") == "Done!"
            thread.record_usage(Tokens(input=10, output=1))
            thread.record_usage(Tokens(input=5))
            assert thread.idle() is None
            turn.stop("Done!")
        thread.configure(mode="accept-edits")
        assert "MARK" in thread.notice("compaction")[0].text
        with thread.idle() as turn:
            assert "Again" in turn.prompt
        assert thread.idle() is None
        assert "trace" in [it.name for it in thread.commands("probe")]
        calls = {it["gate"]: it for it in reversed(trace(thread, ""))}
        assert calls["prompt-guard"]["files"][0]["path"].endswith("/work/draft.txt")
        assert calls["turn-stop"]["last_message"] == "Done!"
        assert calls["config"]["new_config"] == {"model": "small", "mode": "accept-edits"}
        assert {"event", "idle-confirm", "approval"} <= set(calls)
        assert trace(thread, "usage")[-1]["total"] == {"input": 15, "cached_input": 0, "output": 1, "reasoning": 0}


def test_pending_work_keeps_idle_turns_away_and_ends_the_search_for_one(make):
    with make(guest("probe", idle_prompt="Again")) as host, host.thread() as thread, ThreadPoolExecutor() as pool:
        with thread.pending_work() as work:
            with thread.turn("Go"):
                ready = pool.submit(work.ready)
                assert thread.run_command("probe", "trace").success
                assert not ready.done()
            ready.result()
            kill(host)
            assert thread.idle() is None
        assert thread.idle() is not None
    with make(guest("probe", sleep_in="idle-propose")) as host, host.thread() as thread, ThreadPoolExecutor() as pool:
        search = pool.submit(thread.idle)
        eventually(lambda: search.done() or trace(host.thread("other"), "thread-idle"))
        with thread.pending_work():
            assert search.result(20) is None


def test_a_new_child_goes_on_with_the_threads_and_their_state(make):
    with make({"source": "goal"}, guest("probe")) as host:
        with host.thread("a") as thread:
            thread.run_command("goal", "set", "Paint the shed")
            with thread.turn("Go") as turn:
                call = turn.start_tool("run", {"line": "ls"})
                kill(host)
                assert call.finish("out").text == "out"
                assert "draft.txt" in turn.start_tool("run", RESET).reason
            kill(host)
            assert "Paint the shed" in thread.idle().prompt
            kill(host)
        expected = (
            "thread-start turn-start tool-start tool-finish tool-finish turn-stop turn-start turn-abort thread-stop"
        )
        assert gates(host.thread("a")) == [*expected.split(), "thread-resume"]


def test_state_outlasts_a_child_that_is_told_to_end_and_one_that_is_refused(make, machine):
    file = machine.work / "puppet.wasm"
    file.symlink_to(guest("puppet")["source"])
    with make({"source": "goal"}, guest("puppet") | {"source": str(file)}) as host, host.thread() as thread:
        thread.run_command("goal", "set", "Paint the shed")
        with thread.turn("Go") as turn:
            kill(host, signal.SIGTERM)
            file.rename("gone")
            assert "there is no file" in turn.start_tool("run", {"line": "ls"}).reason
            Path("gone").rename(file)
        assert "Paint the shed" in thread.idle().prompt


def test_a_signal_handler_can_end_a_wait_or_close_the_host(make):
    def time_out(*_):
        raise TimeoutError

    with make() as host, host.thread() as thread, thread.turn("Go"), thread.pending_work() as work:
        pid, before = host.pid, signal.signal(signal.SIGALRM, time_out)
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            with pytest.raises(TimeoutError):
                work.ready()
            assert host.pid == pid
            signal.signal(signal.SIGALRM, lambda *_: host.close())
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            work.ready()
        finally:
            signal.signal(signal.SIGALRM, before)
    assert is_gone(pid)


def test_a_named_state_outlasts_the_host(make, machine):
    with make({"source": "goal"}, state=machine.home / "state") as host:
        host.thread("a").run_command("goal", "set", "Paint the shed")
    for options, has_goal in (({"state": machine.home / "state"}, True), ({}, False)):
        with make({"source": "goal"}, **options) as host:
            assert ("Paint the shed" in host.thread("a").run_command("goal", "status").text) == has_goal


def test_a_child_that_dies_hangs_or_is_missing_denies_with_the_cause(make, machine, command):
    link = machine.programs / "hookwell"
    link.symlink_to(killable(machine, command))
    with make(command=link, timeout=3) as host, host.thread().turn("Go") as turn:
        assert "was ended by SIGKILL" in turn.start_tool("run", {"line": "ls die-before"}).reason
        assert turn.start_tool("run", {"line": "ls"}).may_run
        stopped = host.pid
        os.kill(stopped, signal.SIGSTOP)
        assert "did not answer for 3 s" in turn.start_tool("run", {"line": "ls " + "a" * 500_000}).reason
        assert is_gone(stopped)
        link.unlink()
        assert f"{link} cannot be started: No such file" in turn.start_tool("run", {"line": "ls"}).reason
        for script, cause in (
            ("read a; read b; echo no >&2; exit 3", "exited with 3: no"),
            ("read a; read b; echo {}; cat", "cannot be read"),
        ):
            machine.write(link, f"#!/bin/sh\n{script}\n").chmod(0o755)
            assert cause in turn.start_tool("run", {"line": "ls"}).reason
        link.unlink()
        link.symlink_to(command.binary)
        assert turn.start_tool("run", {"line": "ls"}).may_run
    assert "the host is closed" in turn.start_tool("run", {"line": "ls"}).reason
    with pytest.raises(HostError):
        host.thread().run_command("goal", "status")


def test_a_slow_guard_is_no_hang_and_holds_up_no_other_call(make):
    config = patient(guest("puppet"))
    config["extensions"]["puppet"] = {"limits": {"time-ms": 8000}}
    host = make(guest("puppet"), config=config, timeout=3)
    with host, ThreadPoolExecutor() as pool, host.thread().turn("Go") as turn:
        slow = pool.submit(turn.start_tool, "run", {"line": "ls puppet:sleep"})
        assert turn.start_tool("run", {"line": "ls"}).may_run
        assert not slow.done()
        assert slow.result().extension == "puppet"


def test_threads_and_tasks_each_get_their_own_answers(make):
    def by_thread(index):
        with host.thread(f"t{index % 5}") as thread, thread.turn("Go") as turn:
            return turn.start_tool("run", {"line": f"echo puppet:deny {index}."}).reason

    async def by_task(index):
        async with host.thread() as thread, thread.turn("Go") as turn:
            return (await turn.astart_tool("run", {"line": f"echo puppet:deny {index}."})).reason

    async def by_tasks():
        return await asyncio.gather(*map(by_task, range(200)))

    with make(guest("puppet")) as host, ThreadPoolExecutor(16) as pool:
        loops = [pool.submit(asyncio.run, by_tasks()) for _ in range(2)]
        for reasons in (list(pool.map(by_thread, range(200))), *(it.result() for it in loops)):
            assert [f"deny {index}." in reason for index, reason in enumerate(reasons)] == [True] * 200


def test_a_cancelled_call_is_given_up_and_its_scopes_end_once(make):
    async def main():
        async with make(guest("probe", sleep_in="guard")) as host, host.thread() as thread:

            async def work():
                async with thread.turn("Go") as turn:
                    await turn.astart_tool("run", {"line": "ls"})

            task = asyncio.create_task(work())
            await asyncio.to_thread(eventually, lambda: trace(thread, "rewriter"))
            task.cancel()
            await asyncio.wait([task])
            eventually(lambda: len(gates(thread)) >= 4)
            assert sorted(gates(thread)) == ["thread-start", "tool-finish", "turn-abort", "turn-start"]

    asyncio.run(main())


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_forked_process_has_a_child_of_its_own_and_ends_none_of_its_parents_scopes(make, machine):
    with make(guest("probe"), state=machine.home / "state") as host, host.thread("a") as thread:
        pid, turn = host.pid, thread.turn("Go")
        turn.start()
        if not (forked := os.fork()):
            try:
                decisions = [turn.start_tool("run", input).decision for input in (RESET, {"line": "ls"})]
                machine.write("forked.json", json.dumps([decisions, host.pid]))
                turn.stop()
                host.close()
            finally:
                os._exit(0)
        os.waitpid(forked, 0)
        decisions, other = json.loads((machine.work / "forked.json").read_text())
        assert (decisions, host.pid, is_gone(other)) == (["deny", "pass"], pid, True)
        assert [it["gate"] for it in trace(thread) if it["thread"] == "a"] == ["thread-start", "turn-start"]
        assert turn.start_tool("run", {"line": "ls"}).may_run


def test_a_host_that_is_dropped_leaves_nothing_behind(make, machine):
    threads, turn = threading.active_count(), make().thread().turn("Go")
    gc.collect()
    assert turn.start_tool("run", {"line": "ls"}).may_run
    pid = turn._link.child.process.pid
    del turn
    gc.collect()
    assert (is_gone(pid), list(machine.temp.iterdir())) == (True, [])
    eventually(lambda: threading.active_count() <= threads)


@pytest.mark.parametrize("ending", ["pass", "os.kill(os.getpid(), 9)", "ctypes.CDLL(None).fork() and os._exit(0)"])
def test_when_its_parent_goes_the_child_ends_each_scope_once(make, machine, installed, ending):
    probe, state = guest("probe"), machine.home / "state"
    options = f"extensions=[Extension(**{probe})], config={patient(probe)}, state={str(state)!r}"
    program = f"""if True:
        import ctypes, os, sys
        from hookwell.host import Extension, Host
        host = Host("mine", {options})
        call = host.thread("a").turn("Go").start_tool("run", {{}})
        print(host.pid, flush=True)
        {ending}
        # A process that was forked behind Python's back holds the child's input open.
        if "fork" in {ending!r}:
            os._exit(len(sys.stdin.read()))
    """
    argv = [installed / "venv/bin/python", "-c", program]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        eventually(lambda: is_gone(pid))
    with make(probe, state=state) as host:
        expected = "thread-start turn-start tool-start tool-finish turn-abort thread-stop thread-resume"
        assert gates(host.thread("a")) == expected.split()


def test_the_node_client(installed, machine, command):
    given = {"probe": guest("probe"), "puppet": guest("puppet"), "killable": killable(machine, command)}
    argv = [
        shutil.which("node"),
        "--expose-gc",
        "--test-reporter=tap",
        installed / "app/client.test.js",
        json.dumps(given),
    ]
    done = subprocess.run(argv, cwd=machine.work, env=machine.env, text=True, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "# fail 0" in done.stdout
    assert not list(machine.temp.iterdir())
