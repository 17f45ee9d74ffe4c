"""What commands do with a page."""

import asyncio
import re
from contextlib import suppress
from typing import Any, Protocol

import msgspec
from playwright.async_api import ElementHandle, Error, Locator
from playwright.async_api import TimeoutError as PlaywrightTimeout

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import browsing as ops
from jupyter_orca.api.results.browsing import Device, PickedElement
from jupyter_orca.browser import picking
from jupyter_orca.browser.view import Bookmark
from jupyter_orca.browser.window import Window

TEXT_LIMIT = 80_000
VALUE_LIMIT = 10**6
TALLEST_PICTURE = 16_000
STEPS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
TRUTHS = {"true": True, "false": False}
TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Targeted(Protocol):
    selector: str | None
    element: str | None


class Actions:
    def __init__(self, window: Window) -> None:
        self._window = window
        self._page = window.page

    async def goto(self, url: str, seconds: float) -> None:
        view = self._window.view
        view.notice, view.loading = "", True
        view.changed()
        self._window.failure_shown.clear()
        try:
            await self._page.goto(url, wait_until="domcontentloaded", timeout=1000 * seconds)
            # A picture that never arrives is no reason to fail.
            with suppress(PlaywrightTimeout):
                await self._page.wait_for_load_state(timeout=2000)
        except Error as error:
            if "net::ERR_" in error.message and "ERR_ABORTED" not in error.message:
                # Chromium's error page is still to come, and would interrupt the next navigation.
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._window.failure_shown.wait(), 2)
            if "ERR_SOCKS" in error.message and view.notice:
                raise OrcaError("forbidden", view.notice) from None
            if "Download is starting" in error.message:
                raise OrcaError(
                    "refused", "That is a download, and this browser saves none."
                ) from None
            raise
        finally:
            view.loading = False
            view.changed()

    async def navigate(self, to: str) -> None:
        page = self._page
        self._window.view.notice = ""
        history = await self._window.cdp.send("Page.getNavigationHistory")
        if to == "back" and history["currentIndex"] == 0 and len(self._window.context.pages) > 1:
            await page.close()
        else:
            step = {"back": page.go_back, "forward": page.go_forward, "reload": page.reload}[to]
            await step(wait_until="domcontentloaded")

    async def emulate(self, device: Device) -> None:
        self._window.view.mark(Bookmark(self._window.view.bookmark.url, device))
        await self._window.emulate()

    async def outline(self) -> str:
        text = await self._page.aria_snapshot(mode="ai")
        if len(text) <= TEXT_LIMIT:
            return text
        start = text[:TEXT_LIMIT].rpartition("\n")[0]
        return f"{start}\n[{len(text) - len(start):,} more characters. Use `eval` to read a part.]"

    async def screenshot(self, op: ops.TakeScreenshot) -> bytes:
        if locator := await self._find(op):
            return await picking.picture_of(self._window, await _in_view(locator))
        if not op.full:
            return await self._window.camera.capture()
        size = await self._window.viewport()
        width, height = (
            min(size[f"content_{side}"], TALLEST_PICTURE) for side in ("width", "height")
        )
        clip = {"x": 0, "y": 0, "width": width, "height": height, "scale": 1}
        return await self._window.camera.capture(clip=clip, captureBeyondViewport=True)

    async def click(self, op: ops.Click) -> None:
        locator = await self._require(op)
        await locator.click(click_count=1 + op.double, timeout=1000 * op.timeout)

    async def fill(self, op: ops.Fill) -> None:
        locator, timeout = await self._require(op), 1000 * op.timeout
        kind = await locator.evaluate("node => String(node.type)", timeout=timeout)
        if kind.startswith("select-"):
            await locator.select_option(op.value, timeout=timeout)
        elif kind in ("checkbox", "radio"):
            if op.value.lower() not in TRUTHS:
                raise OrcaError("invalid_argument", f"The value of a {kind} is true or false.")
            await locator.set_checked(TRUTHS[op.value.lower()], timeout=timeout)
        else:
            await locator.fill(op.value, timeout=timeout)

    async def type_text(self, op: ops.TypeText) -> None:
        if locator := await self._find(op):
            await locator.focus(timeout=1000 * op.timeout)
        # Key by key takes milliseconds for each, so most of a long text goes in as if pasted.
        if pasted := op.input[:-200]:
            await self._page.keyboard.insert_text(pasted)
        await self._page.keyboard.type(op.input[-200:])

    async def press(self, op: ops.PressKey) -> None:
        key = re.sub(r"(?i)\bctrl\+", "Control+", op.key)
        if locator := await self._find(op):
            await locator.press(key, timeout=1000 * op.timeout)
        else:
            await self._page.keyboard.press(key)

    async def scroll(self, op: ops.Scroll) -> None:
        page = self._page
        if locator := await self._find(op):
            await locator.hover(timeout=1000 * op.timeout, force=True)
        else:
            size = await self._window.viewport()
            await page.mouse.move(size["clientWidth"] / 2, size["clientHeight"] / 2)
        # With the wheel, since a dashboard usually scrolls an inner box and not its window.
        if op.direction or not locator:
            across, down = STEPS[op.direction or "down"]
            await page.mouse.wheel(across * op.amount, down * op.amount)
        await page.evaluate(TWO_FRAMES)

    async def wait(self, op: ops.WaitForPage) -> None:
        page, timeout = self._page, 1000 * op.timeout
        if part := op.url:
            await page.wait_for_url(lambda url: part in url, timeout=timeout)
        try:
            locator = await self._find(op)
        except OrcaError as error:
            if error.code == "stale" and op.state == "hidden":
                return
            raise
        if op.text:
            locator = locator.filter(has_text=op.text) if locator else page.get_by_text(op.text)
        if locator:
            await locator.filter(visible=True).first.wait_for(state=op.state, timeout=timeout)
        elif not op.url:
            await page.wait_for_load_state(timeout=timeout)

    async def evaluate(self, op: ops.Evaluate) -> Any:
        locator = await self._find(op)
        async with asyncio.timeout(op.timeout):
            value = await (locator or self._page).evaluate(op.expression)
        try:
            text = msgspec.json.encode(value, enc_hook=str)
        except (RecursionError, UnicodeError):
            raise OrcaError("invalid_argument", "That value isn't JSON. Ask for a part.") from None
        if len(text) > VALUE_LIMIT:
            raise OrcaError("too_large", "That value is over 1 MB. Ask for a part.")
        return msgspec.json.decode(text)

    async def picture(self) -> bytes:
        return await self._window.camera.capture()

    async def describe(self, op: ops.AnnotateElement) -> PickedElement:
        return await picking.describe(self._window, await _in_view(await self._require(op)), True)

    async def pick(self, op: ops.PickElement) -> PickedElement:
        element = await picking.element_at(self._window, op.point, op.outward)
        try:
            return await picking.describe(self._window, element, op.details)
        finally:
            await element.dispose()

    async def _find(self, op: Targeted) -> Locator | None:
        if op.selector and op.element:
            raise OrcaError("invalid_argument", "Give `selector` or `element`, not both.")
        if not op.element:
            return self._page.locator(op.selector) if op.selector else None
        if not (ref := re.fullmatch(r"(?:@|ref=)?((?:f\d+)?e\d+)", op.element)):
            raise OrcaError("invalid_argument", "`element` is a ref from `snapshot`, such as e12.")
        locator = self._page.locator(f"aria-ref={ref[1]}")
        with suppress(Error):
            if await locator.count():
                return locator
        raise OrcaError("stale", f"The page has no {ref[1]} now. Take a new `snapshot`.")

    async def _require(self, op: Targeted) -> Locator:
        if locator := await self._find(op):
            return locator
        raise OrcaError("invalid_argument", "Give a `selector`, or an `element` from `snapshot`.")


async def _in_view(locator: Locator) -> ElementHandle:
    await locator.scroll_into_view_if_needed(timeout=10_000)
    return await locator.element_handle()
