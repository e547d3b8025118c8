"""Asks an outside model or agent once, through a runner that the user configured. Needs `runner:NAME`."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from . import _host
from ._words import Word

__all__ = ["Finding", "Response", "Status", "Verdict", "run"]


class Status(Word):
    """How a run ended."""

    COMPLETED = "completed"
    UNVERIFIED = "unverified"
    UNAVAILABLE = "unavailable"
    FAILED = "failed"
    TIMEOUT = "timeout"
    CANCELLED = "cancelled"


class Verdict(Word):
    """What a review found."""

    CLEAN = "clean"
    FINDINGS = "findings"
    UNVERIFIED = "unverified"
    UNAVAILABLE = "unavailable"


@dataclass(kw_only=True)
class Finding:
    """One fault that a review found."""

    severity: str
    """From `P0`, the worst, to `P3`."""
    title: str
    file: str | None
    line: int | None
    detail: str
    """What is wrong, and why."""

    @property
    def blocks(self) -> bool:
        """Whether it is P0 or P1."""
        return self.severity in ("P0", "P1")


@dataclass(kw_only=True)
class Response:
    """What a runner answered."""

    runner: str
    status: Status
    model: str | None
    family: str | None
    verdict: Verdict | None
    output: str
    """The model's answer; JSON if the request had a schema."""
    reason: str | None
    """Why the status is not `COMPLETED`."""
    detail: str | None
    """That reason, for a person."""
    findings: list[Finding]
    """What a review found, the worst first."""

    def json(self) -> Any:
        """The output of a request that had a schema."""
        return json.loads(self.output)


def run(
    prompt: str | None = None,
    *,
    runner: str | None = None,
    model: str | None = None,
    schema: dict[str, Any] | None = None,
    other_family: bool = False,
    changed_since: datetime | None = None,
) -> Response:
    """Asks the first granted runner that is available, by default for a review of the working tree's diff.

    `other_family` refuses unless the model's family is known to differ from the thread's. `changed_since` skips a
    review, with the reason `no_changes`, unless one of the diff's files has changed since then.

    A run that went wrong is a response with that status, not an error.
    """
    wit = _host.interface("runner")
    texts = map(_host.maybe_text, (runner, prompt, model))
    more = _host.to_json({"changed_since_ms": int(changed_since.timestamp() * 1000)}) if changed_since else ""
    request = wit.Request(*texts, None if schema is None else _host.to_json(schema), bool(other_family), more)
    ran = _host.call(wit.run, request)
    extra = json.loads(ran.extra)
    return Response(
        runner=ran.runner,
        status=Status(ran.status),
        model=ran.model,
        family=ran.family,
        verdict=ran.verdict and Verdict(ran.verdict),
        output=ran.output,
        reason=ran.reason,
        detail=extra.get("detail"),
        findings=[Finding(**{key: it.get(key) for key in Finding.__annotations__}) for it in extra.get("findings", ())],
    )
