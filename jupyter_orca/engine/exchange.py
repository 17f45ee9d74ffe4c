"""One request and its answer, whichever way they travel."""

import errno
import json
import logging
import os
import re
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
from jupyter_orca.api.operations.tickets import RepoOrProject
from jupyter_orca.engine.confinement import confined, refusal
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import HANDLERS, parse_operation
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.room import blame
from jupyter_orca.store.tables import StoreClosed
from jupyter_orca.worktrees.calls import Call, inheritable

REQUEST_LIMIT = 32 * 10**6
# Progress is for long work: a call that is over sooner says nothing.
QUIET_SECONDS = 0.5
RETRY = {"retry": True}
UNANSWERED = OrcaError(
    "unavailable", "Contact was lost, so the outcome is unknown. Check it before you repeat this."
)
# As JSON spells them. A prompt may have these, so they are refused only where they do harm.
UNFIT_CHARACTER = re.compile(rb"\\u(0000|[dD][89a-fA-F])")
UNFIT_TEXT = OrcaError(
    "invalid_argument", "An argument has a NUL or a broken Unicode character. Take that out."
)

log = logging.getLogger(__name__)


class Service:
    """An engine as it is served: when it was last used, and what is changing it now."""

    def __init__(self, engine: Engine, on_shutdown: Callable[[], None]) -> None:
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


class Exchange:
    """`sandboxed` is the agent from whose sandbox the request came."""

    def __init__(
        self,
        service: Service,
        write: Callable[[bytes], object],
        is_gone: Callable[[], bool],
        sandboxed: AgentRecord | None,
    ) -> None:
        self._service = service
        self._write = write
        self._is_gone = is_gone
        self._sandboxed = sandboxed
        self._began = service.last_used = time.monotonic()
        self._sending = threading.Lock()
        self._held_back: threading.Timer | None = None

    def run(self, line: bytes) -> None:
        answer = self._answer(line)
        if self._held_back:
            self._held_back.cancel()
        self._send(answer)

    def _answer(self, line: bytes) -> Mapping[str, Any]:
        try:
            if not line.endswith(b"\n"):
                raise OrcaError("too_large", f"A request is at most {REQUEST_LIMIT // 10**6} MB.")
            return self._perform(self._parse(line))
        except Exception as error:
            if isinstance(failure := blame(error) or error, OrcaError):
                return failure.envelope()
            unfit = isinstance(error, UnicodeEncodeError) or "embedded null" in str(error)
            if unfit and UNFIT_CHARACTER.search(line):
                return UNFIT_TEXT.envelope()
            if getattr(error, "errno", None) == errno.ENAMETOOLONG:
                return OrcaError("invalid_argument", f"{error}.").envelope()
            log.exception("An operation failed")
            if isinstance(error, OSError):
                return OrcaError("refused", f"The system refused: {error}.").envelope()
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
        except (
            ValueError,
            LookupError,
            TypeError,
            RecursionError,
            msgspec.ValidationError,
        ) as error:
            raise OrcaError("invalid_argument", f"The request is malformed: {error}.") from error

    def _perform(self, request: Request) -> Mapping[str, Any]:
        engine = self._service.engine
        if request["operation"] == SUBSCRIBE:
            if self._sandboxed:
                raise refusal(SUBSCRIBE)
            engine.events.stream(bool(request["args"].get("editor")), self._send, self._is_gone)
            return RETRY
        operation = parse_operation(request["operation"], request["args"])
        caller = request["caller"]
        call = Call(
            cwd=Path(caller["cwd"]),
            env=inheritable(caller.get("env", {})),
            given_python=caller.get("python"),
            borrowed=caller.get("borrowed", False),
            progress=lambda message: self._progress(request, message),
            tell=lambda message: self._report(request, message),
            abandoned=self._is_gone,
            terminal=caller.get("terminal"),
            outsider=caller.get("outsider", False),
        )
        if (agent := self._sandboxed or engine.store.agents.get(call.agent or "")) and agent.guest:
            relayed = {**request, "caller": {"cwd": "/"}}
            answer = engine.ssh.post.forward(agent.id, relayed, self._send, self._is_gone)
            return answer or (RETRY if operation.access == "read" else UNANSWERED.envelope())
        call = confined(engine, call, operation, self._sandboxed)
        # It may be a forge's owner/name. As a `RepoOrProject` that needs no clone, and stays.
        repo = vars(operation).get("repo")
        if repo and type(operation).__annotations__["repo"] != RepoOrProject:
            vars(operation)["repo"] = engine.tickets.clone_of(call, repo)
        # Work that is draining may be waiting for the editors' answers. And a long wait, which
        # its client repeats with the next engine, must not hold up the handover.
        exempt = isinstance(operation, DocumentsSaved) or "timeout_ms" in vars(operation)
        changes = operation.access != "read" and not exempt
        if changes and not self._service.begin_change():
            return RETRY
        try:
            result = HANDLERS[type(operation)](engine, call, operation)
        except StoreClosed:
            if changes:
                raise
            return RETRY
        finally:
            if changes:
                self._service.end_change()
        if isinstance(operation, Shutdown):
            self._service.on_shutdown()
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
            self._service.engine.events.tell_editors(
                {"type": "progress", "call": request["call"], "message": message}
            )

    def _send(self, message: Mapping[str, Any]) -> None:
        # Work that has begun is finished, whether or not its client stays to hear of it.
        with self._sending, suppress(OSError):
            self._write(json.dumps(message).encode() + b"\n")
