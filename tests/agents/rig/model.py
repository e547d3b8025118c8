"""A model server that answers from a script, and keeps what it was sent."""

import gzip
import json
import re
import socket
import sys
import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from rig.apis.base import Api
from rig.script import Fail, Follow, Hang, Json, Reply, Say, Step


class Model:
    """When the script has run out, every answer is a final text."""

    def __init__(self, api: Api, script: Sequence[Step], beside: "Model | None" = None) -> None:
        """`beside` is a model with another API, on the same port."""
        self.api = api
        self.script = script
        self.beside = beside
        # The requests of the conversation, and the bodies of all requests.
        self.requests: list[Json] = []
        self.bodies: list[str] = []
        self._lock = threading.Lock()

    def answer(self, path: str, body: str) -> Json | str | Fail | Hang | None:
        request = json.loads(body or "{}")
        if self.beside and self.beside.api.takes_step(path, request):
            return self.beside.answer(path, body)
        with self._lock:
            self.bodies.append(body)
            if not self.api.takes_step(path, request):
                return self.api.housekeeping(path, request)
            index = len(self.requests)
            self.requests.append(request)
        step = self.script[index] if index < len(self.script) else Say("Done.")
        if isinstance(step, Fail | Hang):
            return step
        if isinstance(step, Follow):
            step = step.call(int([0, *re.findall(r"session ID (\d+)", body)][-1]))
        reply = step if isinstance(step, Reply) else Reply([step])
        reply.meanwhile()
        return self.api.answer(reply, uuid.uuid4().hex, path, request)

    @contextmanager
    def serve(self, listener: socket.socket) -> Iterator[None]:
        with _Server(self, listener) as server:
            threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
            try:
                yield
            finally:
                server.ended.set()
                server.shutdown()
        if server.error:
            raise server.error


class _Server(ThreadingHTTPServer):
    def __init__(self, model: Model, listener: socket.socket) -> None:
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.model = model
        self.ended = threading.Event()
        self.error: BaseException | None = None

    def handle_error(self, request: object, client_address: object) -> None:
        # Agents drop their connections as they exit. Anything else should fail the test.
        if not isinstance(sys.exception(), ConnectionError):
            self.error = sys.exception()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: _Server

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if self.headers.get("content-encoding") == "gzip":
            body = gzip.decompress(body)
        answer = self.server.model.answer(self.path.partition("?")[0], body.decode())
        if answer is None:
            self.send_error(404)
            return
        if isinstance(answer, Hang):
            answer.meanwhile()
            self.server.ended.wait()
            self.close_connection = True
            return
        status = 200
        if isinstance(answer, Fail):
            status, answer = answer.status, {"type": "error", "error": {"type": "error", "message": answer.message}}
        data = (answer if isinstance(answer, str) else json.dumps(answer)).encode()
        self.send_response(status)
        self.send_header("content-type", "text/event-stream" if isinstance(answer, str) else "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self) -> None:
        self.send_error(404)

    do_HEAD = do_GET

    def log_message(self, format: str, *args: object) -> None:
        pass
