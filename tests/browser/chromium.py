"""Chromium for JupyterLab's pages, whose loading is most of what a journey costs."""

import shutil
import tempfile
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from playwright.sync_api import Error

ARGUMENTS = [
    "--disable-3d-apis",
    "--disable-gpu-compositing",
    "--in-process-gpu",
    "--enable-features=NetworkServiceInProcess2",
    # A test's page doesn't live long enough to repay optimizing its code.
    "--js-flags=--no-turbofan --no-maglev --min-semi-space-size=64 --single-threaded-gc",
]
CACHES = ("Cache", "Code Cache")


def launch_options():
    """The headless shell draws no window around the page. Playwright's own Chromium is one."""
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    return {"executable_path": program, "args": ARGUMENTS}


@cache
def _folder():
    return tempfile.TemporaryDirectory(prefix="chromium-", dir="/tmp")


def warm_context(chromium, **options):
    """A new profile, but for the scripts that this process's earlier pages loaded and compiled."""
    folder = Path(_folder().name)
    shutil.rmtree(profile := folder / "profile", ignore_errors=True)
    (profile / "Default").mkdir(parents=True)
    for name in CACHES:
        (folder / name).mkdir(exist_ok=True)
        (profile / "Default" / name).symlink_to(folder / name)
    launch = partial(chromium.launch_persistent_context, profile, **launch_options(), **options)
    # Now and then Chromium crashes as it starts, before it has seen anything of ours.
    with suppress(Error):
        return launch()
    return launch()
