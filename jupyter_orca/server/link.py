"""This server's way to the engine: it holds one if it can, and always talks over the socket."""

import asyncio
import json
import logging
import threading
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jupyter_orca.api.declaration import Operation, Result
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import PROTOCOL, Caller, Request, engine_socket

if TYPE_CHECKING:
    from jupyter_orca.engine.holder import Holder

TAKEOVER_SECONDS = 0.5
CONNECT_PATIENCE = 30
STOP_PATIENCE = 10
RETRIES = 100
LINE_LIMIT = 1 << 30


class EngineLink:
    def __init__(self, home: Path, log: logging.Logger) -> None:
        self.home = home
        self._log = log
        self._holder: Holder | None = None
        self._failure: OrcaError | None = None
        self._stopped = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._contend, name="orca", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        if holder := self._holder:
            holder.release(STOP_PATIENCE)
            holder.await_answers()

    def is_busy(self) -> bool:
        service = (holder := self._holder) and holder.service
        return bool(service and service.engine.is_busy())

    def _contend(self) -> None:
        """Take the engine over from a headless one at once, and from another server at its exit."""
        while not self._stopped.is_set():
            pause = TAKEOVER_SECONDS
            try:
                # Here and not at the top: Jupyter's start doesn't wait for the engine's imports.
                from jupyter_orca.engine import holder

                self._holder = self._holder or holder.Holder(self.home, headless=False)
                holder.ask_to_yield(self.home)
                if self._holder.try_hold():
                    self._failure = None
                    self._holder.released.wait()
                    self._holder = None
                    continue
                holder.require_same_host(self.home)
                self._failure = None
            except Exception as error:
                failure = OrcaError("unavailable", f"The engine could not start. {error}")
                if str(failure) != str(self._failure):
                    self._log.warning(
                        "jupyter-orca: %s", failure, exc_info=not isinstance(error, OrcaError)
                    )
                self._failure, pause = failure, 10 * TAKEOVER_SECONDS
            self._stopped.wait(pause)

    async def exchange(self, request: Request) -> AsyncGenerator[bytes, None]:
        """Send a request and yield each line of the answer, unparsed, until the engine hangs up."""
        reader, writer = await self._connect()
        try:
            writer.write(json.dumps(request).encode() + b"\n")
            while (line := await reader.readline()).endswith(b"\n"):
                yield line
        except ConnectionError:
            return
        finally:
            writer.close()

    async def answer(self, request: Request, repeatable: bool) -> bytes:
        """The line that ends a request, unparsed."""
        for _ in range(RETRIES):
            async with aclosing(self.exchange(request)) as lines:
                answer = await anext(
                    (line async for line in lines if not has_key(line, "progress")), None
                )
            if answer and has_key(answer, "ok"):
                return answer
            if not answer and not repeatable:
                break
            await asyncio.sleep(0.1)
        raise OrcaError(
            "unavailable",
            "The engine went away, so the outcome is unknown. Look before you try again.",
        )

    async def call(self, op: Operation[Result], caller: Caller | None = None) -> Result:
        """Perform an operation for the server itself."""
        request = Request(
            protocol=PROTOCOL, operation=op.operation, args=vars(op), caller=caller or {"cwd": "/"}
        )
        line = await self.answer(request, op.access == "read")
        if failure := failure_of(line):
            raise OrcaError(failure["code"], failure["message"])
        result: Result = json.loads(line)["result"]
        return result

    async def _connect(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        deadline = time.monotonic() + CONNECT_PATIENCE
        while True:
            try:
                if path := engine_socket(str(self.home)):
                    return await asyncio.open_unix_connection(path, limit=LINE_LIMIT)
            except (ConnectionError, FileNotFoundError):
                pass
            if self._failure:
                raise self._failure
            if time.monotonic() > deadline or self._stopped.is_set():
                raise OrcaError("unavailable", "No engine answers. See the Jupyter server's log.")
            await asyncio.sleep(0.05)


def has_key(line: bytes, key: str) -> bool:
    """What kind of line this is, without parsing a large result on Jupyter's event loop."""
    return line.startswith(b'{"%b":' % key.encode())


def failure_of(line: bytes) -> dict[str, Any] | None:
    error: dict[str, Any] | None = None
    if line.startswith(b'{"ok": false'):
        error = json.loads(line)["error"]
    return error
