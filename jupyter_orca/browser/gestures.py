"""A viewer's mouse and keys, played to the page in order."""

import asyncio
from collections import deque
from contextlib import suppress

from playwright.async_api import Error

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.browsing import Gesture
from jupyter_orca.browser.picking import page_point, selection
from jupyter_orca.browser.view import Metrics
from jupyter_orca.browser.window import Window

BACKLOG = 1000
COPY_CHARACTERS = 200_000
SMALLEST, LARGEST = 200, 3840


class Hands:
    def __init__(self, window: Window) -> None:
        self.window = window
        self._waiting: deque[Gesture] = deque(maxlen=BACKLOG)
        self._playing = asyncio.Lock()
        self._held: set[str] = set()

    def take(self, gestures: list[Gesture]) -> None:
        window, waiting = self.window, self._waiting
        for gesture in gestures:
            kind = gesture["type"]
            if kind in ("accept", "dismiss"):
                window.later(window.answer(kind == "accept", gesture.get("text")))
            elif kind in ("move", "size") and waiting and waiting[-1]["type"] == kind:
                waiting[-1] = gesture
            elif not window.dialog or kind in ("size", "up"):
                waiting.append(gesture)
        if not self._playing.locked():
            window.later(self._play_all())

    async def _play_all(self) -> None:
        async with self._playing:
            while self._waiting:
                with suppress(Error, OrcaError):
                    await self._play(self._waiting.popleft())

    async def _play(self, gesture: Gesture) -> None:
        window, kind, text = self.window, gesture["type"], gesture.get("text", "")
        mouse, keyboard = window.page.mouse, window.page.keyboard
        x, y = gesture.get("x", 0), gesture.get("y", 0)
        if kind == "size":
            width, height = (min(max(int(side), SMALLEST), LARGEST) for side in (x, y))
            fitted = Metrics(width, height, density=2 if gesture.get("dense") else 1)
            if window.view.fitted != fitted:
                window.view.fitted = fitted
                await window.emulate()
            return
        window.attended |= kind != "move"
        # The viewer may be on a Mac and the browser on Linux.
        held = gesture.get("modifiers", ())
        await self._hold({"ControlOrMeta" if key == "Meta" else key for key in held})
        if kind == "key":
            await keyboard.press(text)
        elif kind == "copy":
            window.view.copied = text + (await selection(window))[:COPY_CHARACTERS]
            window.view.changed()
        elif kind == "text":
            await keyboard.insert_text(text)
        else:
            await mouse.move(*await page_point(window, x, y))
            if kind == "wheel":
                await mouse.wheel(gesture.get("dx", 0), gesture.get("dy", 0))
            elif kind != "move":
                press = mouse.down if kind == "down" else mouse.up
                await press(button=gesture.get("button"), click_count=gesture.get("clicks", 1))
        # An agent may type next.
        if not self._waiting:
            await self._hold(set())

    async def _hold(self, keys: set[str]) -> None:
        keyboard, held, self._held = self.window.page.keyboard, self._held, keys
        for key in held - keys:
            await keyboard.up(key)
        for key in keys - held:
            await keyboard.down(key)
