import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.chromium import warm_context
from tests.browser.lab import SCREENSHOTS, Lab, write_settings

PATIENCE_MS = 30_000
SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false"},
    # An autosave would hide whether we saved a document.
    "@jupyterlab/docmanager-extension/plugin": {"autosave": False},
    "@jupyterlab/terminal-extension/plugin": {"screenReaderMode": True},
    # Toasts would cover buttons that a journey presses.
    "jupyter-orca/dashboard": {"notifications": False},
}


# Not for the session: while Playwright runs, it holds this thread's event loop.
@pytest.fixture(scope="module")
def chromium():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium


@pytest.fixture
def lab(chromium, jupyter, request):
    """A page on the test's JupyterLab. An uncaught error in our code fails the test."""
    with open_lab(chromium, jupyter, request.node.name, Path.home()) as lab:
        yield lab


@contextmanager
def open_lab(chromium, server, test, user_home):
    write_settings(user_home, SETTINGS)
    name = test.removeprefix("test_")
    shutil.rmtree(SCREENSHOTS / name, ignore_errors=True)
    errors = []
    # A badge that turns has the page drawn again and again.
    view = {"viewport": {"width": 1440, "height": 900}, "reduced_motion": "reduce"}
    with warm_context(chromium, **view) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.pages[0]
        page.on("pageerror", lambda error: errors.append(error.stack or error.message))
        page.on("dialog", lambda dialog: dialog.accept())  # "Leave this page?"
        lab = Lab(page, server, name)
        try:
            yield lab
        finally:
            lab.shot("end", always=True)
    assert not [error for error in errors if "extensions/jupyter-orca/" in error]
