"""The page in front in a running Chromium: its size, its dialogs and its popups."""

import asyncio
import time
from collections.abc import Awaitable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from playwright.async_api import BrowserContext, CDPSession, Dialog, Error, Frame, Page

from jupyter_orca.api.results.browsing import PageDialog
from jupyter_orca.browser.addresses import BLANK
from jupyter_orca.browser.camera import Camera
from jupyter_orca.browser.view import Bookmark, Metrics, View

PAGE_LIMIT = 10
CRASH_SECONDS = 10
ANDROID = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{} {}"


class Window:
    page: Page
    cdp: CDPSession

    def __init__(self, context: BrowserContext, view: View) -> None:
        self.context = context
        self.view = view
        # Whether a person acted last, who can then answer a dialog.
        self.attended = False
        self.dialog: Dialog | None = None
        self.failure_shown = asyncio.Event()
        self._switching = asyncio.Lock()
        self._recovering = asyncio.Lock()
        self._sessions: dict[Page, CDPSession] = {}
        self.camera = Camera(view, self.later)
        self._tasks: set[asyncio.Future[None]] = set()

    async def open(self, restore: bool) -> None:
        context, view = self.context, self.view
        # Any route turns the cache off, which would show a page as it was before an edit.
        await context.route("http://never.invalid/", lambda route: route.abort())
        await context.add_init_script(path=Path(__file__).with_name("lists.js"))
        context.on("console", lambda message: view.log(message.type, message.text))
        context.on("weberror", lambda web: view.log("error", web.error.stack or web.error.message))
        context.on("dialog", self._on_dialog)
        await self._adopt(context.pages[0])
        context.on("page", lambda page: self.later(self._adopt(page)))
        if restore:
            await self._restore(view.bookmark.url)

    def later(self, work: Awaitable[object]) -> None:
        """Work that nobody waits for. The page may have gone by the time it is done."""

        async def quietly() -> None:
            with suppress(Error):
                await work

        self._tasks.add(task := asyncio.ensure_future(quietly()))
        task.add_done_callback(self._tasks.discard)

    async def settled(self) -> None:
        """Wait until a popup has come to the front, or a page that crashed has been replaced."""
        async with self._recovering, self._switching:
            return

    async def emulate(self) -> None:
        async with self.camera.capturing:
            await self._apply(self.view.metrics)
        self.view.changed()

    async def _apply(self, metrics: Metrics) -> None:
        width, height, mobile, density = metrics
        screen = {"width": width, "height": height, "screenWidth": width, "screenHeight": height}
        kind = {"deviceScaleFactor": density, "mobile": bool(mobile)}
        version = self.context.browser.version if self.context.browser else ""
        await asyncio.gather(
            self.cdp.send("Emulation.setDeviceMetricsOverride", screen | kind),
            self.cdp.send("Emulation.setTouchEmulationEnabled", {"enabled": bool(mobile)}),
            self.cdp.send(
                "Emulation.setUserAgentOverride",
                {"userAgent": mobile and ANDROID.format(version, mobile)},
            ),
        )

    async def locate(self) -> None:
        """From the history, which answers while the page is busy, and for a page that failed."""
        with suppress(Error):
            history = await self.cdp.send("Page.getNavigationHistory")
            entry, view = history["entries"][history["currentIndex"]], self.view
            view.mark(Bookmark(entry["url"] or BLANK, view.bookmark.device))
            if view.title != entry["title"]:
                view.title = entry["title"]
                view.changed()

    async def viewport(self) -> dict[str, float]:
        """The part of the page that is in view. A phone shows a wide page at a `scale` below 1."""
        found: dict[str, Any] = await self.cdp.send("Page.getLayoutMetrics")
        size = {f"content_{key}": value for key, value in found["cssContentSize"].items()}
        visual: dict[str, float] = found["cssVisualViewport"]
        return visual | size

    async def answer(self, accept: bool, text: str | None = None) -> None:
        dialog, self.dialog, self.view.dialog = self.dialog, None, None
        if dialog:
            self.view.changed()
            with suppress(Error):
                await (dialog.accept(text) if accept else dialog.dismiss())

    async def _adopt(self, page: Page) -> None:
        async with self._switching:
            if page in self._sessions:
                return
            if len(self._sessions) >= PAGE_LIMIT:
                self.view.notify(f"A popup was closed: {PAGE_LIMIT} pages are open.")
                await page.close()
                return
            cdp = self._sessions[page] = await self.context.new_cdp_session(page)
            cdp.on("Page.screencastFrame", partial(self.camera.on_frame, cdp))
            page.on("framenavigated", self._on_navigation)
            page.on("load", lambda _: self.later(self.locate()))
            page.on("crash", lambda page: self.later(self._on_crash(page)))
            page.on("close", lambda page: self.later(self._on_close(page)))
            page.on("download", lambda _: self.view.notify("This browser saves no downloads."))
            page.on("filechooser", lambda _: self.view.notify("This browser uploads no files."))
            await self._front(page)

    async def _front(self, page: Page) -> None:
        self.page, self.cdp = page, self._sessions[page]
        await page.bring_to_front()
        await self._apply(self.view.metrics)
        await self.camera.point_at(self.cdp)

    async def _restore(self, url: str) -> None:
        if url.startswith(("http", "data:") if self.view.site.agent else ("http", "data:", "file")):
            with suppress(Error):
                await self.page.goto(url, timeout=10_000)

    async def _on_close(self, page: Page) -> None:
        async with self._switching:
            self._sessions.pop(page, None)
            if page is self.page and self._sessions:
                await self._front(list(self._sessions)[-1])
                await self.locate()
        if not self.context.pages:
            await self.context.new_page()

    async def _on_crash(self, page: Page) -> None:
        if page is self.page:
            url, again = self.view.bookmark.url, note_crash(self.view, "The page")
            async with self._recovering:
                await self._adopt(await self.context.new_page())
                if not again:
                    await self._restore(url)
        await page.close()

    def _on_navigation(self, frame: Frame) -> None:
        if frame is self.page.main_frame:
            if frame.url.startswith("chrome-error:"):
                self.failure_shown.set()
            self.later(self.locate())

    async def _on_dialog(self, dialog: Dialog) -> None:
        await self.answer(accept=False)
        self.dialog = dialog
        if self.attended and dialog.type != "beforeunload":
            message, default = dialog.message[:2000], dialog.default_value
            self.view.dialog = PageDialog(kind=dialog.type, message=message, default=default)
            self.view.changed()
        else:
            self.view.log("dialog", f"Accepted {dialog.type}: {dialog.message}")
            await self.answer(True, dialog.default_value)


def note_crash(view: View, subject: str) -> bool:
    """Whether it has just crashed before, so that its page had better not be opened again."""
    again, view.crashed_at = time.monotonic() - view.crashed_at < CRASH_SECONDS, time.monotonic()
    outcome = "again, so the page was closed" if again else "and was started again"
    view.notify(f"{subject} crashed {outcome}.")
    if again:
        view.mark(Bookmark(BLANK, view.bookmark.device))
    return again
