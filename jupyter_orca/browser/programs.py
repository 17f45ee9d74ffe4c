"""The programs that a browser and a display need, and how to get those that are missing."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from importlib import import_module

from jupyter_orca.api.errors import OrcaError, needing_extra
from jupyter_orca.api.results.system import Finding
from jupyter_orca.config.browser import BrowserSection

CHROMIUMS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"),
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
INSTALL_CHROMIUM = (
    "Chromium is not installed. Run `sudo apt install chromium`, `sudo dnf install chromium` or "
    "`brew install --cask google-chrome`; without root, `playwright install chromium`."
)


def find_chromium(config: BrowserSection) -> str | None:
    """None leaves it to Playwright, which may have downloaded one."""
    with needing_extra("browser", "The browser"):
        import_module("playwright")
        import_module("PIL")
    if not config.chromium:
        return next(filter(None, map(shutil.which, CHROMIUMS)), None)
    if found := shutil.which(os.path.expanduser(config.chromium)):
        return found
    raise OrcaError(
        "unavailable",
        f"`browser.chromium` in config.yaml names {config.chromium}, which is no program. "
        "Correct it, or remove it.",
    )


def find_xvfb() -> str:
    if sys.platform != "linux":
        raise OrcaError("unavailable", "A virtual display needs Linux.")
    with needing_extra("browser", "A virtual display"):
        import_module("PIL")
    if (found := shutil.which("Xvfb")) and shutil.which("xdotool"):
        return found
    raise OrcaError(
        "unavailable",
        "A virtual display needs Xvfb and xdotool. Run `sudo apt install xvfb xdotool` or "
        "`sudo dnf install xorg-x11-server-Xvfb xdotool`.",
    )


def browser_findings(config: BrowserSection) -> Iterator[Finding]:
    """Both are optional, so neither's absence is a warning."""
    finders: dict[str, Callable[[], str]] = {
        "browser": lambda: find_chromium(config) or INSTALL_CHROMIUM,
        "virtual display": find_xvfb,
    }
    for subject, find in finders.items():
        try:
            detail = find()
        except OrcaError as error:
            detail = f"Optional, and not set up. {error.message}"
        yield Finding(subject=subject, level="ok", detail=detail)
