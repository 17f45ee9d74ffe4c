"""Calls from inside an agent's sandbox, through its request folder. See `api/home.py`."""

import errno
import json
import os
import select
import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, suppress
from typing import Any

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import BELL

# We can't start an engine from here, so we give one that is restarting time to come back.
PATIENCE_SECONDS = 120
RING_SECONDS = 0.2


def exchange(
    folder: str, request: bytes, tick: float
) -> Generator[dict[str, Any] | None, None, None]:
    """Leave a request, then yield each line until the engine hangs up; None after a quiet tick."""
    name = os.urandom(8).hex()
    asked, answered = (os.path.join(folder, f"{name}.{kind}") for kind in ("request", "answer"))
    with ExitStack() as held:
        held.callback(_remove, asked)
        held.callback(_remove, answered)
        try:
            os.mkfifo(answered, 0o600)
            with open(asked, "xb") as file:
                file.write(request)
        except OSError as error:
            raise OrcaError(
                "unavailable",
                f"This sandbox reaches neither the engine nor its request folder: {error}. "
                "Ask to run the command outside the sandbox.",
            ) from error
        answer = os.open(answered, os.O_RDONLY | os.O_NONBLOCK)
        held.callback(os.close, answer)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while os.path.exists(asked):
            if time.monotonic() > deadline and _remove(asked):
                raise OrcaError(
                    "unavailable",
                    "No engine is running, and a sandbox can't start one. Nothing was done. "
                    "Any `jupyter-orca` command of the user's starts it; then try again.",
                )
            _ring(folder, name)
            if select.select([answer], [], [], RING_SECONDS)[0] and os.path.exists(asked):
                time.sleep(RING_SECONDS)  # an engine opened the answer and then died
            yield None
        yield from _lines(answer, tick)


def _ring(folder: str, name: str) -> None:
    try:
        pipe = os.open(os.path.join(folder, BELL), os.O_WRONLY | os.O_NONBLOCK)
        with open(pipe, "wb", 0) as bell:
            bell.write(f"{name}\n".encode())
    except OSError as error:
        if error.errno not in (errno.ENOENT, errno.ENXIO, errno.EPIPE):
            raise


def _lines(pipe: int, tick: float) -> Iterator[dict[str, Any] | None]:
    unfinished = b""
    while True:
        try:
            received = os.read(pipe, 1 << 20)
        except BlockingIOError:
            if not select.select([pipe], [], [], tick)[0]:
                yield None
            continue
        if not received:
            return
        *lines, unfinished = (unfinished + received).split(b"\n")
        yield from map(json.loads, lines)


def _remove(path: str) -> bool:
    with suppress(OSError):
        os.unlink(path)
        return True
    return False
