"""The browsers and displays that are running. Each starts when it is first needed."""

import re
import shutil
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.browsing import ListeningPort, Screen, ScreenKind
from jupyter_orca.browser.addresses import resolve
from jupyter_orca.browser.programs import find_chromium, find_xvfb
from jupyter_orca.browser.running import Running
from jupyter_orca.browser.sites import MAIN_PREFIX, Site, find_site
from jupyter_orca.browser.view import View
from jupyter_orca.config.browser import BrowserSection
from jupyter_orca.config.settings import Settings
from jupyter_orca.store.records import Record, WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks, Workers
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.attachments import Attachments
from jupyter_orca.worktrees.environment.listeners import listening_ports, ports_open_to
from jupyter_orca.worktrees.inside import write_inside
from jupyter_orca.worktrees.manager import Worktrees

if TYPE_CHECKING:
    from jupyter_orca.browser.browser import Browser
    from jupyter_orca.browser.display import Display

R = TypeVar("R", bound=Running)
# With more than this many browsers, those that have had a minute's rest make room.
CROWD, CROWDED_IDLE_SECONDS = 6, 60
LOCAL_PORT = re.compile(r"(https?://(?:localhost|127\.0\.0\.1)):(\d{1,5})\b", re.IGNORECASE)


class Screens:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        forwarded: Callable[[WorktreeRecord, str | None], list[ListeningPort]],
    ) -> None:
        """`forwarded` gives the local ends of the ports of a worktree on another host."""
        self._forwarded = forwarded
        self._store = store
        self._worktrees = worktrees
        self._folder = worktrees.home / "browsers"
        self._browsers: dict[Site, Browser] = {}
        self._displays: dict[Site, Display] = {}
        self._starting = Locks()
        self._closed = threading.Event()
        self._tidying = Workers(lambda _: self._tidy())

    def start(self) -> None:
        self._store.listeners.append(self._on_change)
        if self._folder.exists():
            self._tidying.kick("browsers")

    def close(self) -> None:
        self._closed.set()
        self._stop([running for _, _, running in self._all()])

    def config(self) -> BrowserSection:
        return Settings(self._worktrees.home, None).user.browser

    def site(
        self, call: Call, name: str | None, repo: str | None, agent: str | None = None
    ) -> Site:
        return find_site(self._store, self._worktrees, call, name, repo, agent)

    def ports(self, site: Site) -> list[ListeningPort]:
        if (record := self._store.worktrees.get(site.id)) and record.host:
            return self._forwarded(record, site.agent)
        if site.agent:
            return ports_open_to(site.agent, site.id)
        return listening_ports(site.id, site.folder)

    def address(self, site: Site, typed: str, cwd: Path) -> str:
        url = resolve(site, typed, cwd)
        record, local = self._store.worktrees.get(site.id), LOCAL_PORT.match(url)
        if not (record and record.host and local):
            return url
        # The same number here may be another program's.
        ports, number = self.ports(site), int(local[2])
        if number not in (each["port"] for each in ports):
            for each in ports:
                if each["own_port"] == number:
                    return f"{local[1]}:{each['port']}{url[local.end() :]}"
        return url

    def browser(self, site: Site, restore: bool = True) -> "Browser":
        """If it has to start, `restore` opens the page that it had last."""

        def create() -> "Browser":
            program = find_chromium(self.config())
            from jupyter_orca.browser.browser import Browser
            from jupyter_orca.browser.gate import Rules

            def rules() -> Rules:
                agent = self._store.agents.get(site.agent or "")
                network = agent is not None and agent.launch.network
                return Rules(lambda: self.ports(site), network, self.config().allow)

            others = [each for each in list(self._browsers.values()) if not each.stopping.is_set()]
            for crowded in sorted(others, key=lambda each: -each.used_at)[CROWD - 1 :]:
                crowded.stop_if_idle(CROWDED_IDLE_SECONDS)
            view = self.view(site) or View(site, self._own_folder(site))
            return Browser(view, program, rules if site.agent else None, self._idle(), restore)

        return self._obtain(self._browsers, site, create)

    def display(self, site: Site) -> "Display":
        def create() -> "Display":
            program = find_xvfb()
            from jupyter_orca.browser.display import Display

            return Display(program, self._idle())

        return self._obtain(self._displays, site, create)

    def screen(self, site: Site, kind: ScreenKind) -> "Browser | Display":
        return self.browser(site) if kind == "browser" else self.display(site)

    def view(self, site: Site) -> View | None:
        browser = self._browsers.get(site)
        return browser.view if browser else None

    def running(self, site: Site) -> list[Screen]:
        return [
            Screen(kind=kind, agent=owner.agent)
            for kind, owner, running in self._all()
            if owner.id == site.id and not running.stopping.is_set()
        ]

    def stop(self, site: Site, kind: ScreenKind) -> None:
        self._stop([running for *which, running in self._all() if which == [kind, site]])

    def save_picture(self, site: Site, call: Call, output: str | None, png: bytes) -> Path:
        if output is None and not site.is_main:
            attachments = Attachments(self._store, self._store.worktrees[site.id])
            return attachments.keep("screenshot.png", png)
        if call.sandboxed and self._store.agents[call.agent or ""].launch.trust == "suggest":
            raise OrcaError(
                "forbidden",
                "An agent with `suggest` trust may not write files. Use `screenshot` without "
                "`output`, which says where the picture is.",
            )
        if output is None:
            path = self._own_folder(site) / "screenshot.png"
        elif output.lower().endswith(".png") and "\0" not in output:
            path = call.path(output)
        else:
            raise OrcaError("invalid_argument", "The picture is a PNG: end `output` with .png.")
        root = site.folder if call.sandboxed else Path("/")
        if call.outsider and call.agent is None and output:
            # A client may start its servers anywhere, and a whole home is no working folder.
            beside = not (path.is_relative_to(site.folder) or Path.home().is_relative_to(call.cwd))
            root = call.cwd if beside else site.folder
        write_inside(root, path, png)
        return path

    def _obtain(self, table: dict[Site, R], site: Site, create: Callable[[], R]) -> R:
        with self._starting[f"{site.id}/{site.agent}"]:
            if old := table.get(site):
                if old.claim():
                    return old
                old.join()
            if self._closed.is_set():
                raise OrcaError("unavailable", "The engine is stopping. Try again.")
            new = create()
            new.start()
            table[site] = new
            return new

    def _idle(self) -> float:
        text = self.config().idle_minutes
        if text.replace(".", "", 1).isdecimal() and float(text) > 0:
            return 60 * float(text)
        raise OrcaError(
            "invalid_config", f"`browser.idle_minutes` is {text!r}. Give a number above 0."
        )

    def _own_folder(self, site: Site) -> Path:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        folder = self._folder / site.id / (site.agent or "shared")
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def _all(self) -> list[tuple[ScreenKind, Site, Running]]:
        return [
            *(("browser", site, each) for site, each in list(self._browsers.items())),
            *(("display", site, each) for site, each in list(self._displays.items())),
        ]

    def _stop(self, chosen: list[Running]) -> None:
        for running in chosen:
            running.stopping.set()
        for running in chosen:
            running.join()

    def _is_gone(self, id: str) -> bool:
        return not (id.startswith(MAIN_PREFIX) or self._store.worktrees.get(id))

    def _on_change(self, record: Record) -> None:
        if isinstance(record, WorktreeRecord):
            if self._is_gone(record.id):
                self._tidying.kick("browsers")
            if record.state != "ready" or self._is_gone(record.id):
                for _, site, running in self._all():
                    if site.id == record.id:
                        running.stopping.set()

    def _tidy(self) -> None:
        """A profile goes when its worktree leaves the trash for good."""
        for _, site, running in self._all():
            if self._is_gone(site.id):
                self._stop([running])
                self._browsers.pop(site, None)
                self._displays.pop(site, None)
        for folder in self._folder.glob("*"):
            if self._is_gone(folder.name):
                shutil.rmtree(folder, ignore_errors=True)
