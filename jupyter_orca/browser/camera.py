"""Pictures of the page in front: a stream while someone watches, and single ones."""

import asyncio
import base64
import time
from collections.abc import Awaitable, Callable
from typing import Any

from playwright.async_api import CDPSession, Error

from jupyter_orca.browser.view import View

REST_SECONDS = 0.15
FIRST_FRAME_SECONDS = 3
LOST_FRAME_SECONDS = 5


class Camera:
    """Chromium drops frames under load, the last one too, and streams at a low density.

    So when the page has come to rest, a sharp still follows.
    """

    _cdp: CDPSession

    def __init__(self, view: View, later: Callable[[Awaitable[object]], None]) -> None:
        self._view = view
        self._later = later
        self._streaming: CDPSession | None = None
        self._frame, self._frame_at = "", 0.0
        self._rest: asyncio.TimerHandle | None = None
        # Chromium ends a capture by restoring the size that the page had when it began.
        self.capturing = asyncio.Lock()

    async def point_at(self, cdp: CDPSession) -> None:
        self._cdp, self.capturing = cdp, asyncio.Lock()
        await self.stream()

    async def stream(self) -> None:
        """Start or stop, according to whether anyone watches."""
        wanted = self._cdp if self._view.is_watched else None
        if wanted is not self._streaming:
            old, self._streaming, self._frame = self._streaming, wanted, ""
            if old:
                self._later(old.send("Page.stopScreencast"))
            if wanted:
                await wanted.send("Page.startScreencast", {"format": "jpeg", "quality": 70})
                self._expect_rest()

    async def capture(self, **options: object) -> bytes:
        return base64.b64decode(await self._shoot(options))

    def on_frame(self, cdp: CDPSession, frame: dict[str, Any]) -> None:
        self._later(cdp.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]}))
        # Taking a still makes Chromium send the same frame again.
        if cdp is self._cdp and frame["data"] != self._frame:
            self._frame = frame["data"]
            pause, self._frame_at = time.monotonic() - self._frame_at, time.monotonic()
            # A lone change, such as a caret's blink, would blur a dense picture for a moment.
            if pause > 2 * REST_SECONDS and self._view.metrics.density > 1:
                self._expect_rest(0)
            else:
                self._view.changed(self._frame)
                self._expect_rest()

    def _expect_rest(self, seconds: float = REST_SECONDS) -> None:
        if self._rest:
            self._rest.cancel()
        loop = asyncio.get_running_loop()
        self._rest = loop.call_later(seconds, lambda: self._later(self._still()))

    async def _still(self) -> None:
        rest = self._rest
        still = await self._shoot({"format": "jpeg", "quality": 92})
        if rest is self._rest:
            self._view.changed(still)

    async def _shoot(self, options: dict[str, object]) -> str:
        deadline = time.monotonic() + FIRST_FRAME_SECONDS
        # A capture that gets no frame would hold the lock for good, so it is asked for once more.
        # One beyond the view resizes the page, and must not overlap another.
        patience = None if options.get("captureBeyondViewport") else LOST_FRAME_SECONDS
        while True:
            try:
                async with self.capturing, asyncio.timeout(patience):
                    return str((await self._cdp.send("Page.captureScreenshot", options))["data"])
            except TimeoutError:
                patience = None
            except Error as error:
                # A page that has only just loaded may have drawn nothing yet.
                if "Unable to capture" not in error.message or time.monotonic() > deadline:
                    raise
            await asyncio.sleep(REST_SECONDS)
