"""JupyterLab in Chromium, for the benchmarks of what a user sees."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.harness import Server

PATIENCE_MS = 120_000
LAB_OPTIONS = (
    "--LabApp.news_url=",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LabApp.expose_app_in_browser=True",
    # It runs Node during each page load, at a moment that varies.
    "--ServerApp.tornado_settings={'page_config_data': {'buildCheck': False}}",
)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-3d-apis"]
        )


@contextmanager
def lab(server: Server) -> Iterator[Page]:
    """A page on a server that was started with LAB_OPTIONS."""
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{server.url}lab?token={server.token}")
        page.locator(".jp-Launcher").wait_for()
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        yield page


def execute(page: Page, command: str, id: str = "") -> None:
    args = [command, {"id": id}]
    page.wait_for_function("args => jupyterapp.commands.isEnabled(...args)", arg=args)
    page.evaluate("args => void jupyterapp.commands.execute(...args)", args)
