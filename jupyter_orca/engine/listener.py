"""Serve the operations on a unix socket, a thread for each connection."""

import json
import logging
import os
import selectors
import socket
import socketserver
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

import jupyter_orca.engine.handlers  # noqa: F401  (registers the handlers)
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import PROTOCOL, SUBSCRIBE, Request
from jupyter_orca.api.operations.system import DocumentsSaved, Shutdown
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import HANDLERS, parse_operation
from jupyter_orca.store.tables import StoreClosed
from jupyter_orca.worktrees.calls import Call, inheritable

REQUEST_LIMIT = 32 * 10**6
# Progress is for long work: a call that is over sooner says nothing.
QUIET_SECONDS = 0.5
RETRY = {"retry": True}

log = logging.getLogger(__name__)


class Listener(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 512

    def __init__(self, path: Path, engine: Engine, on_shutdown: Callable[[], None]) -> None:
        super().__init__(str(path), Connection)
        self.engine = engine
        self.on_shutdown = on_shutdown
        self.last_used = time.monotonic()
        self._changing = 0
        self._draining = False
        self._guard = threading.Condition()

    def begin_change(self) -> bool:
        with self._guard:
            self._changing += not self._draining
            return not self._draining

    def end_change(self) -> None:
        with self._guard:
            self._changing -= 1
            self._guard.notify_all()

    def drain(self, timeout: float | None) -> None:
        """Turn new work away, and let what is changing things finish."""
        with self._guard:
            self._draining = True
            self._guard.wait_for(lambda: not self._changing, timeout)


class Connection(socketserver.StreamRequestHandler):
    server: Listener

    def handle(self) -> None:
        self._began = self.server.last_used = time.monotonic()
        self._sending = threading.Lock()
        self._held_back: threading.Timer | None = None
        if line := self.rfile.readline(REQUEST_LIMIT):
            answer = self._answer(line)
            if self._held_back:
                self._held_back.cancel()
            self._send(answer)

    def _answer(self, line: bytes) -> Mapping[str, Any]:
        try:
            if not line.endswith(b"\n"):
                raise OrcaError("too_large", f"A request is at most {REQUEST_LIMIT // 10**6} MB.")
            return self._perform(self._parse(line))
        except OrcaError as error:
            return error.envelope()
        except OSError as error:
            log.exception("An operation failed")
            return OrcaError("refused", f"The system refused: {error}.").envelope()
        except Exception as error:
            log.exception("An operation failed")
            return OrcaError("internal", f"A fault in jupyter-orca: {error!r}.").envelope()

    def _parse(self, line: bytes) -> Request:
        try:
            message = json.loads(line)
            # Shutting down is how a mismatch is mended, so every version may ask for it.
            if message["protocol"] != PROTOCOL and message["operation"] != Shutdown.operation:
                raise OrcaError(
                    "version_mismatch",
                    f"The running engine (process {os.getpid()}) speaks protocol {PROTOCOL} and "
                    f"this client {message['protocol']}. Install one version of jupyter-orca for "
                    "both, then run `jupyter-orca shutdown` and restart Jupyter and its kernels.",
                )
            return msgspec.convert(message, Request)
        except (ValueError, LookupError, TypeError, msgspec.ValidationError) as error:
            raise OrcaError("invalid_argument", f"The request is malformed: {error}.") from error

    def _perform(self, request: Request) -> Mapping[str, Any]:
        engine = self.server.engine
        if request["operation"] == SUBSCRIBE:
            engine.events.stream(bool(request["args"].get("editor")), self._send, self._is_gone)
            return RETRY
        operation = parse_operation(request["operation"], request["args"])
        caller = request["caller"]
        call = Call(
            cwd=Path(caller["cwd"]),
            env=inheritable(caller.get("env", {})),
            given_python=caller.get("python"),
            progress=lambda message: self._progress(request, message),
            abandoned=self._is_gone,
        )
        # Work that is draining may be waiting for the editors' answers.
        changes = operation.access != "read" and not isinstance(operation, DocumentsSaved)
        if changes and not self.server.begin_change():
            return RETRY
        try:
            result = HANDLERS[type(operation)](engine, call, operation)
        except StoreClosed:
            if changes:
                raise
            return RETRY
        finally:
            if changes:
                self.server.end_change()
        if isinstance(operation, Shutdown):
            self.server.on_shutdown()
        return {"ok": True, "result": result}

    def _progress(self, request: Request, message: str) -> None:
        if self._held_back:
            self._held_back.cancel()
        delay = self._began + QUIET_SECONDS - time.monotonic()
        if delay > 0 and not request["operation"].endswith(".wait"):
            self._held_back = threading.Timer(delay, self._report, [request, message])
            self._held_back.daemon = True
            self._held_back.start()
        else:
            self._report(request, message)

    def _report(self, request: Request, message: str) -> None:
        self._send({"progress": message})
        if "call" in request:
            self.server.engine.events.tell_editors(
                {"type": "progress", "call": request["call"], "message": message}
            )

    def _send(self, message: Mapping[str, Any]) -> None:
        # Work that has begun is finished, whether or not its client stays to hear of it.
        with self._sending, suppress(OSError):
            self.wfile.write(json.dumps(message).encode() + b"\n")

    def _is_gone(self) -> bool:
        with selectors.PollSelector() as selector:
            selector.register(self.connection, selectors.EVENT_READ)
            try:
                return bool(selector.select(0)) and not self.connection.recv(1, socket.MSG_PEEK)
            except OSError:
                return True
