"""What a browser shows. It outlives Chromium's process, and any thread may read it."""

import secrets
import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from jupyter_orca.api.results.browsing import (
    ConsoleEntry,
    Device,
    PageDialog,
    ScreenFrame,
    ScreenState,
    WebPage,
)
from jupyter_orca.browser.addresses import BLANK, shown
from jupyter_orca.browser.sites import Site

CONSOLE_ENTRIES = 1000
ENTRY_CHARACTERS = 2000
FRAME_PATIENCE = 2
WATCH_SECONDS = 5


class Metrics(NamedTuple):
    width: int
    height: int
    # The end of a mobile browser's user agent.
    mobile: str = ""
    density: int = 1


DEVICES: dict[Device, Metrics] = {
    "desktop": Metrics(1280, 800),
    "tablet": Metrics(820, 1180, "Safari/537.36", 2),
    "phone": Metrics(390, 844, "Mobile Safari/537.36", 2),
}


class Bookmark(msgspec.Struct):
    url: str = BLANK
    device: Device = "fit"


class View:
    def __init__(self, site: Site, folder: Path) -> None:
        self.site = site
        self.folder = folder
        self.bookmark = Bookmark()
        with suppress(FileNotFoundError, msgspec.DecodeError):
            self.bookmark = msgspec.json.decode(self._file.read_bytes(), type=Bookmark)
        self.fitted = DEVICES["desktop"]
        self.title = self.notice = self.copied = ""
        self.loading = False
        self.dialog: PageDialog | None = None
        self.console: deque[ConsoleEntry] = deque(maxlen=CONSOLE_ENTRIES)
        self.crashed_at = self._watched_at = -float("inf")
        self._picture: str | None = None
        self._picture_mark = self._state_mark = ""
        self._changed = threading.Condition()

    @property
    def _file(self) -> Path:
        return self.folder / "bookmark.json"

    @property
    def metrics(self) -> Metrics:
        return DEVICES.get(self.bookmark.device, self.fitted)

    @property
    def is_watched(self) -> bool:
        return time.monotonic() - self._watched_at < WATCH_SECONDS

    def watch(self) -> None:
        self._watched_at = time.monotonic()

    def page(self) -> WebPage:
        url = shown(self.site, self.bookmark.url)
        return WebPage(url=url, title=self.title, device=self.bookmark.device)

    def mark(self, bookmark: Bookmark) -> None:
        if bookmark != self.bookmark:
            self.bookmark = bookmark
            self._file.write_bytes(msgspec.json.encode(bookmark))
            self.changed()

    def log(self, level: str, text: str) -> None:
        if level != "verbose":
            self.console.append(ConsoleEntry(level=level, text=text[:ENTRY_CHARACTERS]))

    def notify(self, text: str, level: str = "browser") -> None:
        self.log(level, text)
        self.notice = text[:ENTRY_CHARACTERS]
        self.changed()

    def changed(self, picture: str | None = None) -> None:
        with self._changed:
            self._state_mark = secrets.token_hex(4)
            if picture and picture != self._picture:
                self._picture, self._picture_mark = picture, self._state_mark
            self._changed.notify_all()

    def forget_picture(self) -> None:
        with self._changed:
            self._picture, self._picture_mark = None, ""

    def frame(self, seen: str) -> ScreenFrame:
        def mark() -> str:
            return f"{self._picture_mark}/{self._state_mark}"

        with self._changed:
            self._changed.wait_for(lambda: mark() != seen, FRAME_PATIENCE)
            state = ScreenState(
                **self.page(),
                width=self.metrics.width,
                height=self.metrics.height,
                loading=self.loading,
                notice=self.notice,
                dialog=self.dialog,
                copied=self.copied,
            )
            is_new = seen.partition("/")[0] != self._picture_mark
            return ScreenFrame(state=state, picture=self._picture if is_new else None, seen=mark())
