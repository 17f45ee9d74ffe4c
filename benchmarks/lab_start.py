"""What the extension adds to JupyterLab's start and to its page load.

Each start or load with it is paired with one without. Neither has another extension in its page,
and without ours its files are not even listed: JupyterLab fetches the code of a disabled one.
"""

import socket
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from math import log, sqrt
from pathlib import Path
from statistics import geometric_mean, stdev

from playwright.sync_api import Browser, Page

import jupyter_orca as orca
from benchmarks.browser import LAB_OPTIONS, PATIENCE_MS, chromium
from benchmarks.harness import Row, Server, scratch_home, settle, wait_for
from benchmarks.trees import generated_repository

ROUNDS = 60
EARLY_ROUNDS = 10
TARGET = 1.05
TOKEN = "benchmark"
START = "JupyterLab's start, until it answers"
FRESH = "JupyterLab's page load, nothing cached"
RELOAD = "JupyterLab's page load, cached"
EARLY = "JupyterLab's page load, while the engine starts"
COMPLETE = "The same, until deferred plugins are active too"
NOTE_TIMES = """Object.defineProperty(window, 'jupyterapp', { set(app) {
  Promise.all([app.restored, app.allPluginsActivated].map(it => it.then(() => performance.now())))
    .then(times => (window.loaded = [...times, app.hasPlugin('jupyter-orca:core')]))
} })"""


def measure(rounds: int = ROUNDS) -> list[Row]:
    times: dict[tuple[str, bool], list[float]] = defaultdict(list)
    turns = [extended for n in range(rounds) for extended in (n % 2 == 1, n % 2 == 0)]
    # Chromium is started first, since a scratch home has none of Playwright's.
    with chromium() as browser, scratch_home() as scratch:
        repo = generated_repository(scratch / "repo", 50, 100_000)
        for number, extended in enumerate(turns):
            started = time.perf_counter()
            with _jupyterlab(repo, extended) as server:
                times[START, extended].append((time.perf_counter() - started) * 1000)
                if number < 2 * EARLY_ROUNDS:
                    with _page(browser) as page:
                        times[EARLY, extended].append(_load_ms(page, server, extended)[0])
        with _jupyterlab(repo, True) as ours, _jupyterlab(repo, False) as plain:
            settle(ours)
            for extended in turns:
                server = ours if extended else plain
                with _page(browser) as page:
                    times[FRESH, extended].append(_load_ms(page, server, extended)[0])
                    restored, complete = _load_ms(page, server, extended)
                    times[RELOAD, extended].append(restored)
                    times[COMPLETE, extended].append(complete)
    return [
        row
        for work in (START, FRESH, RELOAD, COMPLETE, EARLY)
        for row in _compared(work, times[work, True], times[work, False])
    ]


def _compared(work: str, ours: list[float], plain: list[float]) -> Iterator[Row]:
    """Geometric means, since the machine's drift then cancels within each pair."""
    target = None if work in (COMPLETE, EARLY) else TARGET
    baseline = geometric_mean(plain)
    yield Row(
        work, geometric_mean(ours), "ms", baseline, "without the extension", target, goal="within"
    )
    logs = [log(one / other) for one, other in zip(ours, plain, strict=True)]
    yield Row("That ratio's standard error", 100 * stdev(logs) / sqrt(len(logs)), "%")


@contextmanager
def _jupyterlab(repo: Path, extended: bool) -> Iterator[Server]:
    extensions = repo.with_name(f"extensions-{extended}")
    if not extensions.exists():
        extensions.mkdir()
        if extended:
            (extensions / "jupyter-orca").symlink_to(Path(orca.__file__).with_name("labextension"))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", *LAB_OPTIONS),
        *("--ip=127.0.0.1", f"--port={port}", f"--IdentityProvider.token={TOKEN}"),
        f"--LabApp.labextensions_path={extensions}",
        f"--ServerApp.jpserver_extensions={ {'jupyter_orca.server': extended, 'nbdime': False} }",
    ]
    with (
        Path.home().joinpath("server.log").open("ab") as output,
        subprocess.Popen(command, cwd=repo, stdout=output, stderr=output) as process,
    ):
        try:
            wait_for(lambda: _status(port, "/api") == 200, "the server")
            yield Server(f"http://127.0.0.1:{port}/", TOKEN, process.pid)
            assert (_status(port, f"/orca/phone/?token={TOKEN}") == 200) == extended
        finally:
            # An idle Jupyter server can overlook SIGTERM, also without the extension.
            process.kill()


def _status(port: int, path: str) -> int | None:
    with suppress(ConnectionError):
        connection = HTTPConnection("127.0.0.1", port)
        connection.request("GET", path)
        with connection.getresponse() as response:
            return response.status
    return None


@contextmanager
def _page(browser: Browser) -> Iterator[Page]:
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(NOTE_TIMES)
        yield context.new_page()


def _load_ms(page: Page, server: Server, extended: bool) -> tuple[float, float]:
    """From the request for the page until its layout is restored, and until all is active."""
    page.goto(f"{server.url}lab?token={server.token}")
    restored, complete, has_ours = page.wait_for_function("window.loaded", polling=200).json_value()
    assert has_ours == extended
    page.locator("#jupyterlab-splash").wait_for(state="detached")
    return restored, complete
