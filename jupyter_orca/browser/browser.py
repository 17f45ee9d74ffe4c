"""One Chromium, from its start to its end.

It is the child of Playwright's driver, which closes it when its pipe to this process breaks. So
neither outlives an engine that is killed.
"""

import asyncio
import concurrent.futures
import logging
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import TypeVar

from playwright.async_api import Error, async_playwright
from playwright.async_api import TimeoutError as PlaywrightTimeout

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.browsing import Gesture, ScreenFrame
from jupyter_orca.browser.actions import Actions
from jupyter_orca.browser.chromium import launch
from jupyter_orca.browser.door import Door, Serve
from jupyter_orca.browser.files import serve_file
from jupyter_orca.browser.gate import Gate, Rules
from jupyter_orca.browser.gestures import Hands
from jupyter_orca.browser.running import Running
from jupyter_orca.browser.view import View
from jupyter_orca.browser.window import Window, note_crash

T = TypeVar("T")
TICK_SECONDS = 0.25
CLOSE_SECONDS = 5
# Playwright's own timeout comes first, since its message says what it was waiting for.
MARGIN_SECONDS = 3
log = logging.getLogger(__name__)


class Browser(Running):
    def __init__(
        self,
        view: View,
        program: str | None,
        rules: Callable[[], Rules] | None,
        idle_seconds: float,
        restore: bool,
    ) -> None:
        super().__init__(idle_seconds)
        self.view = view
        self._program = program
        self._rules = rules
        self._restore = restore
        self._ready: concurrent.futures.Future[Hands] = concurrent.futures.Future()

    def run(
        self,
        work: Callable[[Actions], Awaitable[T]],
        seconds: float = 30,
        abandoned: Callable[[], bool] = lambda: False,
        attended: bool | None = False,
    ) -> T:
        """`attended` says whether a person is there for dialogs. With None, one stays open."""
        with self.in_use():
            window = self._ready.result().window
            if self.stopping.is_set():
                raise _gone()
            future = asyncio.run_coroutine_threadsafe(
                _guarded(window, work, seconds, attended), self._loop
            )
            while not concurrent.futures.wait([future], TICK_SECONDS).done:
                if self._loop.is_closed() or abandoned():
                    future.cancel()
                    break
            if future.cancelled():
                raise _gone()
            return future.result()

    def frame(self, seen: str) -> ScreenFrame:
        was_watched = self.view.is_watched
        self.view.watch()
        window = self._ready.result().window
        if not was_watched:
            self._soon(lambda: window.later(window.camera.stream()))
        return self.view.frame(seen)

    def perform(self, gestures: list[Gesture]) -> None:
        """Without waiting: a click that opens a dialog ends only once that is answered."""
        hands = self._ready.result()
        self._soon(lambda: hands.take(gestures))

    def _soon(self, step: Callable[[], None]) -> None:
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(step)

    def _live(self) -> None:
        try:
            asyncio.run(self._main())
        except Exception as error:
            if not self._ready.done():
                self._ready.set_exception(_explained(error) if isinstance(error, Error) else error)
            else:
                log.warning("A browser did not close cleanly: %r", error)
        finally:
            self.stopping.set()
            self.view.dialog = None
            self.view.forget_picture()

    async def _main(self) -> None:
        self._loop, view = asyncio.get_running_loop(), self.view
        serve: Serve = partial(serve_file, view.site)
        if self._rules:
            serve = Gate(view.site, self._rules, lambda text: view.notify(text, "refused")).serve
        async with AsyncExitStack() as stack:
            stack.callback((door := await Door(serve).open()).close)
            port = door.sockets[0].getsockname()[1]
            playwright = await async_playwright().start()
            stack.push_async_callback(_briefly, playwright.stop)
            context = await launch(
                playwright, self._program, view.site, view.folder / "profile", port
            )
            stack.push_async_callback(_briefly, context.close)
            context.on("close", lambda _: self._on_death())
            window = Window(context, view)
            await window.open(self._restore)
            self._ready.set_result(Hands(window))
            await self._keep(window)

    async def _keep(self, window: Window) -> None:
        looked_at = 0.0
        while not self.stopping.is_set():
            await asyncio.sleep(TICK_SECONDS)
            self.stop_if_idle()
            if time.monotonic() - looked_at > 1:
                looked_at = time.monotonic()
                window.later(self._look(window))

    async def _look(self, window: Window) -> None:
        try:
            await window.context.cookies("http://localhost/")
        except Exception:
            # No event tells of the driver's own death, and its error is not always Playwright's.
            self._on_death()
            return
        await window.locate()
        await window.camera.stream()

    def _on_death(self) -> None:
        if not self.stopping.is_set():
            note_crash(self.view, "The browser")
            self.stopping.set()


async def _briefly(close: Callable[[], Awaitable[None]]) -> None:
    with suppress(Exception):
        await asyncio.wait_for(close(), CLOSE_SECONDS)


async def _guarded(
    window: Window, work: Callable[[Actions], Awaitable[T]], seconds: float, attended: bool | None
) -> T:
    try:
        async with asyncio.timeout(seconds + MARGIN_SECONDS):
            await window.settled()
            if attended is not None:
                window.attended = attended
                await window.answer(accept=False)
            result = await work(Actions(window))
            await window.settled()
            await window.locate()
            return result
    except TimeoutError:
        # A script that never ends would block every later command too.
        window.later(window.cdp.send("Runtime.terminateExecution"))
        raise OrcaError(
            "timeout", f"The page didn't answer within {seconds:g} s. Its script was interrupted."
        ) from None
    except Error as error:
        raise _explained(error) from None


def _gone() -> OrcaError:
    return OrcaError("unavailable", "The browser closed meanwhile. Try again: it starts anew.")


def _explained(error: Error) -> OrcaError:
    cause, _, steps = re.sub(r"^\w+\.\w+: ", "", error.message).partition("\nCall log:")
    cause = re.sub(r"\n\s+at .*", "", cause).strip()[:2000]
    if isinstance(error, PlaywrightTimeout):
        lines = [line.strip(" -") for line in steps.strip().splitlines()]
        reasons = [line for line in lines if re.search(r"is not|intercepts|outside", line)]
        facts = "; ".join(lines[:1] + reasons[-1:])[:1000]
        return OrcaError("timeout", f"{cause} It was {facts}. `snapshot` shows what is there.")
    if "strict mode violation" in cause:
        matches = cause.partition("violation: ")[2]
        return OrcaError("ambiguous", f"{matches}\nUse a narrower selector, or a snapshot's ref.")
    if "net::ERR_" in cause:
        return OrcaError("unreachable", f"{cause}. `worktree ports` lists what is listening.")
    if re.search("has been closed|crashed", cause):
        return _gone()
    return OrcaError("invalid_argument", cause)
