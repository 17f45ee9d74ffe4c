import re
import shutil
import signal
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

import jupyter_orca as orca
from tests.browser.chromium import launch_options
from tests.install.conftest import CHECKOUT, lend_bytecode
from tests.support import wait_for

pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module")
def demo_script(sources):
    """scripts/demo after its set-up, which needs the registry settings that `home` hides."""
    # scripts/test has just built the front end by the same step.
    for built in ("jupyter_orca/labextension", "jupyter_orca/server/phone_page/built"):
        shutil.copytree(CHECKOUT / built, sources / built)
    script = ["SKIP_JUPYTER_BUILDER=1", sources / "scripts/demo"]
    subprocess.run(["env", *script, "--help"], check=True)
    lend_bytecode(sources / ".venv")
    cache = subprocess.check_output([sources / ".tools/bin/uv", "cache", "dir"], text=True).strip()
    return ["env", f"UV_CACHE_DIR={cache}", "UV_OFFLINE=1", *script]


@contextmanager
def serving(command, log):
    """The address that the command prints for the user to open."""
    with log.open("w") as output:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)

    def address():
        assert process.poll() is None, log.read_text()
        return re.search(r"(http://127\.0\.0\.1\S+token=\w+)\n", log.read_text())

    try:
        yield wait_for(address, timeout=120)[1]
    finally:
        process.send_signal(signal.SIGTERM)
        process.wait(30)


def test_the_first_command_ends_with_the_race_running_in_jupyterlab(demo_script, home, tmp_path):
    folder = tmp_path / "demo"
    command = [*demo_script, folder, "--no-browser", "--ip", "127.0.0.1", "--port=0"]
    with serving(command, tmp_path / "demo.log") as address, sync_playwright() as playwright:
        page = playwright.chromium.launch(**launch_options()).new_page()
        page.goto(address)
        panel = page.get_by_role("region", name="Races and worktrees")
        expect(panel).to_contain_text("scripted-neighbours", timeout=60_000)
        [race] = orca.races.list(repo=folder)
        assert race.state == "running"

        # A cell that is run before its kernel has started does nothing.
        expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle", timeout=60_000)
        page.locator(".jp-CodeCell .cm-content").first.click()
        page.keyboard.press("Shift+Enter")
        expect(page.locator(".jp-OutputArea").first).to_contain_text(race.name, timeout=60_000)
        assert race.wait(timeout=120).best.name == "scripted-features"
        assert orca.races.list(repo=folder) == [race]
