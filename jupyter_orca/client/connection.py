"""Calls and subscriptions over the engine's socket, through any change of engine."""

import _socket  # `socket` is slow to import, and the CLI needs none of what it adds
import errno
import json
import os
import sys
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any, cast, get_origin

from jupyter_orca.api.declaration import Operation, Result
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import (
    AGENT_VARIABLE,
    FOLDER_VARIABLE,
    LANE_VARIABLE,
    PROTOCOL,
    SUBSCRIBE,
    Caller,
    Request,
    engine_socket,
    home_folder,
    request_folder,
)
from jupyter_orca.api.operations.system import Shutdown

if TYPE_CHECKING:
    from jupyter_orca.api.events import Event

ENGINE_COMMAND = [sys.executable, "-P", "-m", "jupyter_orca.engine"]
TICK_SECONDS = 1.0
# A call gives up after this many attempts in a row that were turned away or cut off early.
MOST_FAILURES = 30
# A connection that lasted this long was not cut off early.
HEALTHY_SECONDS = 5.0
LONGEST_PAUSE_SECONDS = 30.0
# The arguments that limit a wait, with their units in a second.
TIMEOUTS = {"timeout": 1, "timeout_ms": 1000}

Messages = Generator[dict[str, Any] | None, None, None]


class Cancelled(Exception):
    """The caller lost interest in the answer."""


def call(
    operation: Operation[Result],
    *,
    progress: Callable[[str], None] | None = None,
    python: str | None = None,
    cancelled: Callable[[], bool] = lambda: False,
    outsider: bool = False,
) -> Result:
    """Run an operation in the engine, starting one if none answers.

    `python` is the interpreter whose environment agents and checks get. `cancelled` is asked
    every second, so that another thread can end a wait.
    """
    args = _arguments(operation)
    caller = _caller(operation, python)
    if outsider:
        caller["outsider"] = True
    timeouts = {name: args.get(name) for name in TIMEOUTS}
    began = time.monotonic()
    repeatable = operation.access == "read" or isinstance(operation, Shutdown)
    if "retry_request" in args:
        # By this key the engine knows a request that it has performed already.
        args["retry_request"] = args["retry_request"] or os.urandom(8).hex()
        repeatable = True
    failures = 0
    while failures < MOST_FAILURES:
        if messages := _send(_request(operation.operation, args, caller)):
            connected = time.monotonic()
            # Closed here, since a kernel keeps an interrupted call's frames alive.
            with closing(messages):
                answer = _answer(messages, progress, cancelled)
            if answer is None and not repeatable:
                raise OrcaError(
                    "unavailable",
                    f"The engine went away during {operation.operation}, so the outcome is "
                    "unknown. Check whether it took effect before you repeat it.",
                )
            if answer is not None and not answer.get("retry"):
                if answer["ok"]:
                    return cast(Result, answer["result"])
                raise OrcaError(answer["error"]["code"], answer["error"]["message"])
            if time.monotonic() - connected > HEALTHY_SECONDS:
                failures = 0
            time.sleep(min(0.02 * 2**failures, TICK_SECONDS))
        elif isinstance(operation, Shutdown) and not operation.terminals:
            return cast(Result, {})
        else:
            _start_engine()
        failures += 1
        for name, timeout in timeouts.items():
            if isinstance(timeout, int | float):
                left = timeout - (time.monotonic() - began) * TIMEOUTS[name]
                args[name] = max(left, 0.001) if name == "timeout" else max(round(left), 1)
    raise OrcaError(
        "unavailable",
        f"No engine stayed up to answer {operation.operation}. "
        "Run `jupyter-orca serve` to see why.",
    )


def subscribe(needs_engine: Callable[[], bool] = lambda: True) -> "Iterator[Event | None]":
    """The engine's events, without end; None for each second in which nothing happened.

    Every new connection begins with a `State`. An engine is started only while `needs_engine()`,
    and less often each time that it doesn't last. A failure to reach one is an `Unavailable`.
    """
    request = _request(SUBSCRIBE, {}, {"cwd": "/"})
    pause, next_start = TICK_SECONDS, 0.0
    while True:
        try:
            connection = _connect()
            if not connection and needs_engine() and time.monotonic() >= next_start:
                next_start = time.monotonic() + pause
                pause = min(pause * 2, LONGEST_PAUSE_SECONDS)
                _start_engine()
                connection = _connect()
            connected = time.monotonic()
            for message in _exchange(connection, request) if connection else ():
                if message is None or "type" in message:
                    yield cast("Event | None", message)
                elif not message.get("retry"):
                    raise OrcaError(message["error"]["code"], message["error"]["message"])
            if time.monotonic() - connected > LONGEST_PAUSE_SECONDS:
                pause = TICK_SECONDS
        except OrcaError as error:
            yield {"type": "unavailable", "message": error.message}
        time.sleep(TICK_SECONDS)
        yield None


def _arguments(operation: Operation[Any]) -> dict[str, Any]:
    args = {}
    for argument in operation.arguments():
        value = getattr(operation, argument.name)
        if get_origin(argument.value_type) is list and isinstance(value, str | os.PathLike):
            value = [value]
        elif isinstance(value, dict):
            value = {os.fsdecode(k) if isinstance(k, os.PathLike) else k: value[k] for k in value}
        args[argument.name] = value
    return args


def _caller(operation: Operation[Any], python: str | None) -> Caller:
    try:
        caller: Caller = {"cwd": os.getcwd()}
    except FileNotFoundError:
        raise OrcaError(
            "not_found", "The working folder no longer exists. Change to one that does."
        ) from None
    if operation.access == "execute":
        caller["env"] = dict(os.environ)
    else:
        # A lane or an agent may do less than the user, and is shown less, such as no holdout.
        marks = (AGENT_VARIABLE, LANE_VARIABLE)
        caller["env"] = {name: os.environ[name] for name in marks if name in os.environ}
    if folder := os.environ.get(FOLDER_VARIABLE):
        caller["terminal"] = os.path.basename(folder)
    if python:
        caller["python"] = python
    return caller


def _request(operation: str, args: dict[str, Any], caller: Caller) -> bytes:
    request = Request(protocol=PROTOCOL, operation=operation, args=args, caller=caller)
    try:
        return json.dumps(request, default=_path_text, allow_nan=False).encode() + b"\n"
    except (TypeError, ValueError) as error:
        raise OrcaError(
            "invalid_argument", f"{operation} can't take one of its arguments: {error}."
        ) from None


def _path_text(value: object) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    raise TypeError(f"expected text, a number, a path, a list or a dict, not {value!r}")


def _send(request: bytes) -> Messages | None:
    """What the engine answers, or None if one must be started first."""
    home, agent = home_folder(), os.environ.get(AGENT_VARIABLE)
    if agent and _is_sandboxed(home):
        from jupyter_orca.client.request_folder import exchange

        return exchange(request_folder(home, agent), request, TICK_SECONDS)
    return _exchange(connection, request) if (connection := _connect()) else None


def _is_sandboxed(home: str) -> bool:
    try:
        with closing(_socket.socket(_socket.AF_UNIX)) as probe:
            # Nothing listens on a folder, so only a sandbox answers that this isn't permitted.
            return probe.connect_ex("/") == errno.EPERM or not os.access(home, os.W_OK)
    except PermissionError:
        return True


def _connect() -> _socket.socket | None:
    if (path := engine_socket(home_folder())) is None:
        return None
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        connection.connect(path)
    except OSError as error:
        connection.close()
        if isinstance(error, ConnectionError | FileNotFoundError):
            return None
        raise OrcaError(
            "unavailable",
            f"Can't connect to the engine at {path}: {error.strerror}. "
            "If this is a sandbox, run the command outside it.",
        ) from error
    return connection


def _start_engine() -> None:
    import subprocess

    started = subprocess.run(
        ENGINE_COMMAND,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        start_new_session=True,
    )
    if started.returncode:
        reason = started.stderr.strip() or "Run `jupyter-orca serve` to see why."
        raise OrcaError("unavailable", f"The engine didn't start. {reason}")


def _exchange(connection: _socket.socket, request: bytes) -> Messages:
    """Send a request, then yield each line until the engine hangs up; None after a quiet tick."""
    with closing(connection):
        try:
            connection.sendall(request)
            yield from _lines(connection)
        except ConnectionError:
            # A Unix socket breaks like this only if the request wasn't read to its end, so nothing
            # was done. The engine has said why, as of a request too large, or else it was dying.
            with suppress(ConnectionError):
                yield from _lines(connection)
            yield {"retry": True}


def _lines(connection: _socket.socket) -> Messages:
    connection.settimeout(TICK_SECONDS)
    unfinished = bytearray()
    while True:
        try:
            received = connection.recv(1 << 20)
        except TimeoutError:
            yield None
            continue
        if not received:
            return
        unfinished += received
        if b"\n" in received:
            *lines, unfinished = unfinished.split(b"\n")
            yield from map(json.loads, lines)


def _answer(
    messages: Messages,
    progress: Callable[[str], None] | None,
    cancelled: Callable[[], bool],
) -> dict[str, Any] | None:
    for message in messages:
        if cancelled():
            raise Cancelled
        if message is None:
            continue
        if "progress" not in message:
            return message
        if progress:
            progress(message["progress"])
    return None
