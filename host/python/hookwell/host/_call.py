"""One tool call."""

import json
from dataclasses import dataclass
from typing import Any

from ._link import Link, as_text
from ._steps import Steps, both
from ._types import Decision, Fragment, HostError, Json, Reply, context_of

DENIED = "Hookwell denied this call, as its guards cannot run"
WITHHELD = "The tool ran, but Hookwell cannot check its output"


@dataclass(frozen=True)
class Output:
    """What the model may see of a call."""

    # The tool's own value if nothing was changed. Otherwise text, or plain lists and dicts.
    value: Any
    is_changed: bool
    # The call was denied or its output withheld, and `value` says why. Or the tool failed.
    is_error: bool
    # What extensions add after it.
    context: list[Fragment]

    @property
    def note(self) -> str:
        """That context as one text."""
        return "\n".join(fragment.text for fragment in self.context)

    @property
    def text(self) -> str:
        """All of it as one text."""
        return "\n".join(filter(None, [self.value if isinstance(self.value, str) else as_text(self.value), self.note]))


class Call:
    """A tool call that Hookwell has judged. Run it only if `may_run`, with `input`, and then call `finish`."""

    def __init__(self, link: Link, thread: str, call: Json, answer: Json) -> None:
        self._link = link
        self._params: Json = {"thread": thread, "call": call}
        self.id: str = call["id"]
        self.name: str = call["name"]
        self._notes: list[Fragment] = []
        self._take(answer)

    def _take(self, answer: Json) -> None:
        # `pass` is no approval: your own permission check follows. With `ask`, run it only if the user agrees.
        self.decision: Decision = answer["decision"]
        # For the user in a question, and else for the model.
        self.reason: str = answer.get("reason", "")
        # The extension that objects, and the rule that it named.
        self.extension: str | None = answer.get("extension")
        self.rule: str | None = answer.get("rule")
        if "input" in answer:
            self._params["call"]["input"] = answer["input"]
        # What the guards judged. It may differ from the model's input.
        self.input: Any = self._params["call"]["input"]
        if "context" in answer:
            self._notes += context_of(answer)

    @property
    def may_run(self) -> bool:
        """Whether it may run with no question from Hookwell."""
        return self.decision in ("pass", "allow")

    def __repr__(self) -> str:
        return f"Call({self.name!r}, {self.input!r}, decision={self.decision!r}, reason={self.reason!r})"

    def _approve(self, question: str = "") -> Steps[Decision]:
        """Lets extensions answer a question that your agent would put to the user.

        The new decision is `allow`, `ask` if the user has to answer, `deny`, or `abort` to end the turn too.
        """
        if self.may_run:
            answer = yield from self._link.gate("tool/approve", {**self._params, "question": question}, DENIED)
            self._take({**answer, "decision": "ask", "reason": question} if answer["decision"] == "pass" else answer)
        return self.decision

    def _finish(self, output: Any, success: bool = True) -> Steps[Output]:
        """Checks what the tool gave back: text, or anything that can be written as JSON."""
        try:
            text = output if isinstance(output, str) else as_text(output)
        except (TypeError, ValueError):
            text = repr(output)
        answer = yield from self._link.gate(
            "tool/finish", {**self._params, "output": [text], "success": success}, WITHHELD
        )
        context = self._notes + context_of(answer)
        if answer["decision"] != "pass":
            return Output(answer["reason"], True, True, context)
        if "output" not in answer:
            return Output(output, False, not success, context)
        [text] = answer["output"]
        try:
            return Output(text if isinstance(output, str) else json.loads(text), True, not success, context)
        except ValueError:
            return Output(text, True, not success, context)

    def _run_extension_tool(self) -> Steps[Reply]:
        """Runs the call, if its tool is one of `Host.tools`."""
        if self.decision in ("deny", "abort"):
            return Reply(self.reason, False)
        params = {"thread": self._params["thread"], "name": self.name, "input": self.input}
        return (yield from run_extension_tool(self._link, params))

    def _refuse(self) -> Steps[None]:
        """Ends a call that you or the user did not let run."""
        yield from self._link.event("tool/end", {**self._params, "outcome": "blocked"})

    def abort(self) -> None:
        """Ends a call that was cut short. It does not wait."""
        self._link.notify("tool/end", {**self._params, "outcome": "aborted"})

    approve, aapprove = both(_approve)
    refuse, arefuse = both(_refuse)
    finish, afinish = both(_finish)
    run_extension_tool, arun_extension_tool = both(_run_extension_tool)


def run_extension_tool(link: Link, params: Json) -> Steps[Reply]:
    try:
        reply = yield from link.request("tools/run", params)
    except HostError as error:
        return Reply(f"Hookwell cannot run this tool: {error}.", False)
    return Reply(reply["text"], reply["success"])
