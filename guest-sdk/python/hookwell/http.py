"""Requests to the hosts that `http:HOST` grants. Any status is a response, not an error."""

import json as _json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from . import _host

__all__ = ["Response", "get", "post", "send"]

_Headers = Mapping[str, str] | Iterable[tuple[str, str]]


@dataclass(kw_only=True)
class Response:
    """What a server answered."""

    status: int = 200
    headers: list[tuple[str, str]] = field(default_factory=list)
    body: bytes = b""

    @property
    def success(self) -> bool:
        """Whether the status is from 200 to 299."""
        return 200 <= self.status < 300

    @property
    def text(self) -> str:
        """The body, as UTF-8."""
        return self.body.decode(errors="replace")

    def json(self) -> Any:
        """The body, as JSON."""
        return _json.loads(self.body)

    def header(self, name: str) -> str | None:
        """The first header of this name, in any case."""
        return next((value for key, value in self.headers if key.lower() == name.lower()), None)


def send(method: str, url: str, *, headers: _Headers = (), body: bytes | str = b"", json: object = None) -> Response:
    """Sends a request. `json` takes the place of `body`, and sets the content type if `headers` do not."""
    wit = _host.interface("http")
    pairs = headers.items() if isinstance(headers, Mapping) else headers
    sent = [(_host.text(name), _host.text(value)) for name, value in pairs]
    if json is not None:
        body = _host.to_json(json)
        if all(name.lower() != "content-type" for name, _ in sent):
            sent.append(("content-type", "application/json"))
    answer = _host.call(wit.send, wit.Request(_host.text(method), _host.text(url), sent, _host.data(body), ""))
    return Response(status=answer.status, headers=answer.headers, body=answer.body)


def get(url: str, *, headers: _Headers = ()) -> Response:
    """Sends a GET request."""
    return send("GET", url, headers=headers)


def post(url: str, *, headers: _Headers = (), body: bytes | str = b"", json: object = None) -> Response:
    """Sends a POST request."""
    return send("POST", url, headers=headers, body=body, json=json)
