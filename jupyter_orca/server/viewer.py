"""Relays a worktree's browser or display between a JupyterLab tab and the engine.

The tab sends text frames: first `["watch", {worktree, kind, agent}]`, then `["input", gestures]`,
and `["drawn"]` for each picture. It gets JPEGs as binary frames, and the text frames
`["state", state]` and `["problem", message]`.
"""

import asyncio
import base64
import json
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from tornado.websocket import WebSocketClosedError

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.browsing import NextFrame, SendGestures
from jupyter_orca.server.access import GuardedSocket
from jupyter_orca.server.link import EngineLink
from jupyter_orca.server.terminal import UNSUPPORTED_DATA

# A slow connection gets fewer pictures, and never older ones.
PICTURES_UNDER_WAY = 2
FRAME_SECONDS = 1 / 30
RETRY_SECONDS = 3
BACKLOG = 1000


class ViewerSocket(GuardedSocket):
    access = "execute"

    def initialize(self, link: EngineLink) -> None:
        self._link = link
        self._tasks: list[asyncio.Task[None]] = []
        self._room = asyncio.Semaphore(PICTURES_UNDER_WAY - 1)
        self._gestures: list[Any] = []
        self._gestured = asyncio.Event()

    def open(self, *args: str, **kwargs: str) -> None:
        super().open(*args, **kwargs)
        self.set_nodelay(True)

    def on_message(self, message: str | bytes) -> None:
        request = None
        with suppress(ValueError):
            request = json.loads(message)
        match request:
            case ["watch", {"worktree": str(name), "kind": kind, "agent": agent}] if (
                not self._tasks
            ):
                work = self._show(NextFrame(name, kind, agent)), self._drive(name, kind, agent)
                self._tasks = list(map(asyncio.create_task, work))
            case ["input", list(gestures)]:
                # Jupyter counts settings with this suffix as use, which keeps idle cullers away.
                self.settings["orca_viewer_last_activity"] = datetime.now(UTC)
                self._gestures += gestures[: BACKLOG - len(self._gestures)]
                self._gestured.set()
            case ["drawn"]:
                self._room.release()
            case _:
                self.close(UNSUPPORTED_DATA, 'Send "watch", "input" or "drawn".')

    def on_close(self) -> None:
        for task in self._tasks:
            task.cancel()
        if self.ping_callback:
            self.ping_callback.stop()

    async def _show(self, request: NextFrame) -> None:
        state = None
        with suppress(WebSocketClosedError):
            while True:
                pace = asyncio.create_task(asyncio.sleep(FRAME_SECONDS))
                try:
                    frame = await self._link.call(request)
                except OrcaError as error:
                    state, request.seen = None, ""
                    await self.write_message(json.dumps(["problem", error.message]))
                    await asyncio.sleep(RETRY_SECONDS)
                    continue
                request.seen = frame["seen"]
                if frame["state"] != state:
                    await self.write_message(json.dumps(["state", state := frame["state"]]))
                if frame["picture"]:
                    await self.write_message(base64.b64decode(frame["picture"]), binary=True)
                    await self._room.acquire()
                await pace

    async def _drive(self, worktree: str, kind: Any, agent: Any) -> None:
        while await self._gestured.wait():
            self._gestured.clear()
            gestures, self._gestures = self._gestures, []
            # What keeps them from arriving also stops the pictures, and is told there.
            with suppress(OrcaError):
                await self._link.call(SendGestures(worktree, kind, gestures, agent))
