"""One class for each contributor, under the name that componentize-py looks for. It uses those of its world."""

import json
import sys
from typing import Any

from .. import _offers, _schema, _types
from .._answers import Allow, Fragment, Reply
from .._contributors import defined
from .._host import Error, interface, maybe_text, text, to_json
from .._words import AbortReason, EventName, MomentName, OutcomeStatus, Source, Starter, ToolKind
from . import lift
from .dispatch import export, run, run_named


def bindings(contributor: str) -> Any:
    return sys.modules[f"wit_world.exports.{contributor}"]


def case(wit: Any, variant: str, answer: Any) -> Any:
    """The case of a variant that has the name of the answer's class, and its reason."""
    name = next(kind.__name__ for kind in type(answer).__mro__ if hasattr(wit, f"{variant}_{kind.__name__}"))
    return getattr(wit, f"{variant}_{name}")(*() if isinstance(answer, Allow) else [text(answer.reason)])


def verdict(decision: object) -> Any:
    wit = interface("types")
    return wit.Verdict(wit.Decision_Pass() if decision is None else case(wit, "Decision", decision), "")


def reply(answer: str | Reply) -> Any:
    answer = Reply(answer) if isinstance(answer, str) else answer
    return interface("types").Reply(text(answer.text), bool(answer.success), "")


class Guard:
    @export
    def check(self, call: Any) -> Any:
        return verdict(run("guard", lift.tool_call(call)))


class PromptGuard:
    @export
    def check(self, prompt: Any) -> Any:
        return verdict(run("prompt_guard", _types.Prompt(text=prompt.text, files=lift.files(prompt.files))))


class Approval:
    @export
    def review(self, request: Any) -> Any:
        wit = bindings("approval")
        claim = run("approval", _types.ApprovalRequest(call=lift.tool_call(request.call), prompt=request.prompt))
        return wit.Answer(wit.Claim_Abstain() if claim is None else case(wit, "Claim", claim), "")


class Rewriter:
    @export
    def rewrite(self, call: Any) -> Any:
        wit, new = bindings("rewriter"), run("rewriter", lift.tool_call(call))
        if new is None:
            return wit.Answer(wit.Change_Keep(), "")
        return wit.Answer(wit.Change_Command(text(new)) if isinstance(new, str) else wit.Change_Input(to_json(new)), "")


class OutputRewriter:
    @export
    def rewrite(self, call: Any, output: Any) -> Any:
        wit, parts = bindings("output_rewriter"), run("output_rewriter", lift.tool_call(call), lift.tool_output(output))
        return wit.Answer(wit.Change_Keep() if parts is None else wit.Change_Parts(list(map(text, parts))), "")


class TurnItem:
    @export
    def edit(self, item: Any) -> Any:
        wit, new = bindings("turn_item"), run("turn_item", lift.item(item))
        return wit.Answer(wit.Change_Keep() if new is None else wit.Change_Text(text(new)), "")


class StopCheck:
    @export
    def check(self, stop: Any) -> Any:
        problem = run("stop_check", _types.Stop(files=lift.files(stop.files), retries=stop.retries))
        return bindings("stop_check").Answer(maybe_text(problem), "")


class ThreadLifecycle:
    @export
    def start(self, opening: Any) -> None:
        run("thread_start", lift.thread_config(opening.config))

    @export
    def resume(self, opening: Any) -> None:
        run("thread_resume", lift.thread_config(opening.config))

    @export
    def idle(self, _: Any) -> None:
        run("thread_idle")

    @export
    def stop(self, _: Any) -> None:
        run("thread_stop")


class TurnLifecycle:
    @export
    def start(self, turn: Any) -> None:
        started_by = Starter(turn.started_by)
        run("turn_start", _types.TurnStart(started_by=started_by, extension=turn.extension, prompt=turn.prompt))

    @export
    def stop(self, turn: Any) -> None:
        run("turn_stop", _types.TurnStop(last_message=turn.last_message))

    @export
    def abort(self, turn: Any) -> None:
        run("turn_abort", AbortReason(turn.reason))


def tool_run(it: Any) -> _types.ToolRun:
    return _types.ToolRun(id=it.id, name=it.name, kind=ToolKind(it.kind), source=Source(it.source))


class ToolLifecycle:
    @export
    def start(self, call: Any) -> None:
        run("tool_start", tool_run(call))

    @export
    def finish(self, call: Any, end: Any) -> None:
        outcome = _types.Outcome(status=OutcomeStatus(end.status), success=end.success, handler_ran=end.handler_ran)
        run("tool_finish", tool_run(call), outcome)


class Context:
    @export
    def contribute(self, at: Any) -> Any:
        call, output = at.call and lift.tool_call(at.call), at.output and lift.tool_output(at.output)
        answer = run("context", _types.Moment(name=MomentName(at.name), prompt=at.prompt, call=call, output=output))
        pieces = [] if answer is None else answer if isinstance(answer, list) else [answer]
        fragments = [piece if isinstance(piece, Fragment) else Fragment(piece) for piece in pieces]
        return [bindings("context").Fragment(text(it.slot), text(it.text), "") for it in fragments]


class IdleTurn:
    @export
    def propose(self, idle: Any) -> Any:
        wit, proposal = bindings("idle_turn"), run("idle_turn", _types.Idle(turns_in_a_row=idle.turns_in_a_row))
        if isinstance(proposal, _types.Item):
            item = interface("types").Item(maybe_text(proposal.id), text(proposal.kind), text(proposal.text), "")
            return wit.Proposal(wit.Input_Raw(item), "")
        return None if proposal is None else wit.Proposal(wit.Input_Context(text(proposal)), "")

    @export
    def confirm(self, proposal: Any) -> Any:
        value = proposal.input.value
        start = run("confirm_idle_turn", value if isinstance(value, str) else lift.item(value))
        return bindings("idle_turn").Confirmation(start is not False, "")


class Config:
    @export
    def changed(self, change: Any) -> None:
        told = _types.ConfigChange(
            old_config=lift.thread_config(change.old_config),
            new_config=lift.thread_config(change.new_config),
            old_settings=json.loads(change.old_settings),
            new_settings=json.loads(change.new_settings),
        )
        run("config_changed", told)


class TokenUsage:
    @export
    def checkpoint(self, usage: Any) -> None:
        last, total = lift.tokens(usage.last), lift.tokens(usage.total)
        run("token_usage", _types.Usage(last=last, total=total, context_window=usage.context_window))


class Events:
    @export
    def notice(self, event: Any) -> None:
        run("event", _types.Event(name=EventName(event.name), detail=event.detail, text=event.text))


def offered(decorator: str, name: str) -> str:
    if name not in defined[decorator]:
        raise Error(f"there is no {decorator} `{name}`", code="not-found")
    return name


class Tools:
    @export
    def describe(self) -> Any:
        return [
            bindings("tools").Tool(text(name), text(it.description), to_json(it.input_schema), bool(it.read_only), "")
            for name, it in _offers.tools.items()
        ]

    @export
    def run(self, invocation: Any) -> Any:
        name, given = offered("tool", invocation.name), json.loads(invocation.input)
        if not _offers.tools[name].from_hints:
            return reply(run_named("tool", name, given))
        misfit = _schema.misfit(given, _offers.tools[name].input_schema)
        return reply(Reply(misfit, success=False) if misfit else run_named("tool", name, **given))


class Commands:
    @export
    def describe(self) -> Any:
        commands = _offers.commands.items()
        return [bindings("commands").Command(*map(text, (name, it.usage, it.description)), "") for name, it in commands]

    @export
    def run(self, invocation: Any) -> Any:
        return reply(run_named("command", offered("command", invocation.name), invocation.arguments))
