"""JupyterLab as a user works it: by the names and roles of what is on the page."""

import json
import os
from contextlib import suppress
from pathlib import Path

import nbformat
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from tests.support import wait_for, write

SCREENSHOTS = Path(__file__).parents[2] / "test-results"
# Without this variable a test leaves only a picture of its end.
TAKES_PICTURES = "ORCA_PICTURES" in os.environ
# A tab behind another keeps its size, so Playwright takes it for visible.
IN_FRONT = ":visible:not([style*='content-visibility: hidden'])"
RACE_CELL = """\
import jupyter_orca as orca
race = orca.race("Lower the error in model.py", agents=["steady", "curious"],
                 check="python evaluate.py", minimize="rmse")
race"""
# It lowers the error to what is typed into its terminal.
ASKING_AGENT = """
printf 'Which error? '; read error
echo "ERROR = $error" > model.py; echo "Set it to $error"
"""
# Functions for a scripted agent: `say STATE [MESSAGE]`, and `ask KIND TEXT`, which sets $answer.
REPORTING = r"""
say() { printf '\033]7501;state=%s:msg=%s\007' "$1" "$(printf %s "$2" | base64 | tr -d '\n')"; }
ask() { echo "$2"; say "blocked:kind=$1" "$2"; read -r answer; say working; }
say working
"""


def gated(gate, script):
    """An agent that works until the file `gate` exists, and then runs the script."""
    return f"echo Thinking; until [ -e '{gate}' ]; do sleep 0.05; done\n{script}"


def notebook(*cells):
    """A notebook's text. A cell is its source, or its source and outputs."""
    cells = [(cell, []) if isinstance(cell, str) else cell for cell in cells]
    document = nbformat.v4.new_notebook(
        cells=[
            nbformat.v4.new_code_cell(source, id=f"cell-{index}") | {"outputs": outputs}
            for index, (source, outputs) in enumerate(cells)
        ],
        metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
    )
    return json.dumps(document, indent=1)


def display(data):
    return {"output_type": "display_data", "data": data, "metadata": {}}


def write_settings(user_home, settings):
    """A user's JupyterLab settings, by plugin. A page reads them as it loads."""
    write(
        user_home / ".jupyter/lab/user-settings",
        {f"{plugin}.jupyterlab-settings": json.dumps(value) for plugin, value in settings.items()},
    )


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def badge(place):
    return place.locator(".jp-orca-badge")


class Lab:
    def __init__(self, page, server, name):
        self.page, self.server, self.name = page, server, name
        self.panel = page.locator("#jp-orca-panel")
        self.files = page.locator("#jp-orca-files")
        self.dialog = page.locator(".jp-Dialog")
        self.dashboard = page.locator("#jp-orca-dashboard")
        self.scoreboard = page.locator(".jp-orca-scoreboard")
        self.diff = page.locator(f".jp-orca-diff{IN_FRONT}")
        self.terminal = page.locator(f".jp-orca-terminal{IN_FRONT}")
        # Terminals draw on a canvas; their text is there for screen readers.
        self.screen = self.terminal.locator(".xterm-accessibility-tree")
        self.cells = page.locator(".jp-Notebook:visible .jp-Cell")
        self._shots = 0

    def open(self, path=""):
        route = f"lab/tree/{path}" if path else "lab"
        self.page.goto(f"{self.server.url}{route}?token={self.server.token}")
        self._wait_for_page()
        if path.endswith(".ipynb"):
            self.wait_for_kernel("Idle")

    def reload(self, *remembered):
        """Reload once the workspace on the server holds these keys: it is saved after a delay."""
        wait_for(lambda: all(key in self.workspace() for key in remembered))
        self.page.reload()
        self._wait_for_page()

    def wait_for_kernel(self, status):
        expect(self.page.locator("#jp-main-statusbar")).to_contain_text(f"| {status}")

    def show_panel(self):
        if not self.panel.is_visible():
            self.page.get_by_role("tab", name="Races and Worktrees").click()
        expect(self.panel).to_be_visible()

    def command(self, label):
        search = self.page.locator(".lm-CommandPalette-input")
        item = self.page.locator(".lm-CommandPalette-item", has_text=label).first

        def chosen():
            # The palette closes whenever something else takes the focus.
            if not search.is_visible():
                self.page.keyboard.press("ControlOrMeta+Shift+C")
            with suppress(PlaywrightTimeout):
                search.fill(label, timeout=5000)
                item.click(timeout=5000)
                return True
            return False

        wait_for(chosen)

    def row(self, name):
        """A lane, worktree, agent or trashed item in the panel."""
        return self.panel.get_by_role("group", name=name, exact=True)

    def column(self, name):
        return self.dashboard.get_by_role("region", name=name, exact=True)

    def card(self, title, column=None):
        """An agent on the dashboard."""
        place = self.column(column) if column else self.dashboard
        return place.get_by_role("article", name=title, exact=True)

    def entry(self, name):
        """A file or folder in the worktree's file browser."""
        return self.files.locator(".jp-DirListing-item", has_text=name)

    def widen_sidebar(self, width):
        box = self.panel.bounding_box()
        self.page.mouse.move(box["x"] + box["width"] + 1, 500)
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + width, 500)
        self.page.mouse.up()

    def scoreboard_row(self, lane):
        name = self.page.get_by_text(lane, exact=True)
        return self.scoreboard.locator(".jp-orca-sb-row", has=name)

    def choose(self, place, label):
        place.get_by_role("button", name="More actions").first.click()
        self.page.get_by_role("menuitem", name=label).click()

    def tab(self, label):
        return self.page.locator("#jp-main-dock-panel").get_by_role("tab", name=label)

    def file(self, path):
        name = self.page.get_by_title(path, exact=True)
        return self.diff.locator(".jp-orca-file", has=name)

    def toast(self, text):
        return self.page.locator(".Toastify__toast", has_text=text)

    def run_cell(self, index):
        self.cells.nth(index).locator(".jp-InputPrompt").click()
        self.page.keyboard.press("Control+Enter")

    def type_in_cell(self, index, text):
        self.cells.nth(index).locator(".cm-content").click()
        self.page.keyboard.press("ControlOrMeta+End")
        self.page.keyboard.type(text)

    def answer(self, text):
        """Type a line into the terminal, which must have the focus already."""
        expect(self.terminal.locator("textarea")).to_be_focused()
        self.page.keyboard.type(f"{text}\n")

    def use_theme(self, theme):
        self.command(f"Use Theme: JupyterLab {theme}")
        body = self.page.locator("body")
        expect(body).to_have_attribute("data-jp-theme-name", f"JupyterLab {theme}")
        self._wait_for_page()

    def shot(self, step, page=None, always=False):
        if not (always or TAKES_PICTURES):
            return
        self._shots += 1
        path = SCREENSHOTS / self.name / f"{self._shots:02}-{step}.png"
        (page or self.page).screenshot(path=path, animations="disabled")

    def _wait_for_page(self):
        expect(self.page.locator("#jp-main-dock-panel .lm-TabBar-tab").first).to_be_visible()
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)
        self.page.evaluate("window.jupyterapp?.allPluginsActivated")

    def workspace(self, key="layout-restorer:data"):
        answer = json.loads(self.server.request("GET", "lab/api/workspaces/default")[1])
        return json.dumps(answer["data"].get(key))
