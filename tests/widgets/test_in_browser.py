"""What the scoreboard does by itself: its kernel's buttons, and its life after the kernel."""

import json
from pathlib import Path

from playwright.sync_api import expect

import jupyter_orca as orca
from tests.browser.lab import badge, notebook, press
from tests.client.scripted import add_agents
from tests.support import wait_for, write

RACE_CELL = """\
import jupyter_orca as orca
race = orca.race("Lower the cost from $10 to $5", ["good", "bad", "held"],
                 check="python evaluate.py", minimize="rmse")
race"""


def start_race(lab, repo, *more_cells):
    write(repo, {"race.ipynb": notebook(RACE_CELL, *more_cells)})
    lab.open("race.ipynb")
    lab.run_cell(0)
    expect(lab.scoreboard_row("good")).to_contain_text("50.0% better")


def test_the_board_moves_while_a_cell_blocks_and_is_kept_after_the_kernel(lab, home, repo):
    release = add_agents(home)
    start_race(lab, repo, "import threading; threading.Event().wait()")
    saved = lab.page.locator(".jp-orca-sb-saved")
    expect(saved).to_be_hidden()
    lab.run_cell(1)
    lab.wait_for_kernel("Busy")
    clock = lab.scoreboard_row("held").locator(".jp-orca-sb-time")
    expect(clock).not_to_have_text(clock.inner_text().strip())
    lab.shot("running")
    release.touch()
    expect(lab.scoreboard).to_contain_text("held is best")
    expect(saved).to_contain_text("held is best")

    lab.page.keyboard.press("ControlOrMeta+S")
    wait_for(lambda: "held is best" in (repo / "race.ipynb").read_text())
    (session,) = json.loads(lab.server.request("GET", "api/sessions")[1])
    lab.server.request("DELETE", f"api/sessions/{session['id']}")
    lab.open("race.ipynb")
    dead_widget = lab.page.get_by_text("Error displaying widget")
    expect(dead_widget).to_be_attached()
    expect(dead_widget).to_be_hidden()
    expect(saved).to_be_visible()
    expect(saved).to_contain_text("from $10 to $5")
    lab.shot("reopened")

    # Another person's copy is not trusted, and loses its styles.
    copy = (repo / "race.ipynb").read_text().replace("import threading;", "import os, threading;")
    write(repo, {"copy.ipynb": copy})
    lab.open("copy.ipynb")
    expect(lab.cells.first.locator("table")).to_contain_text("80.0% better", use_inner_text=True)
    expect(lab.cells.first).not_to_contain_text("widget", use_inner_text=True)


def test_every_button_works_without_our_extension(lab, home, repo):
    add_agents(home)
    disabled = json.dumps({"disabledExtensions": {"jupyter-orca": True}})
    write(Path.home(), {".jupyter/labconfig/page_config.json": disabled})
    start_race(lab, repo, "print(race.id)")
    board, good, held = lab.scoreboard, lab.scoreboard_row("good"), lab.scoreboard_row("held")
    press(held, "Terminal")
    expect(board.locator(".jp-orca-sb-screen")).to_contain_text("thinking")
    lab.shot("terminal")
    press(good, "Diff")
    expect(board.locator(".jp-orca-patch")).to_contain_text("+ERROR = 5.0")
    lab.use_theme("Dark")
    lab.shot("diff")
    press(board, "Close")
    expect(board.locator(".jp-orca-patch")).to_have_count(0)
    press(held, "Stop")
    expect(badge(held)).to_contain_text("stopped")

    write(repo, {"model.py": "ERROR = 9.0\n"})
    press(good, "Pick")
    expect(board.get_by_role("status")).to_contain_text("model.py")
    lab.shot("refused")
    write(repo, {"model.py": "ERROR = 10.0\n"})
    press(good, "Pick")
    expect(board).to_contain_text("Picked good")
    assert (repo / "model.py").read_text() == "ERROR = 5.0\n"
    lab.shot("picked")
    press(board, "Undo")
    press(board, "Discard")
    expect(board).to_contain_text("Discarded")
    assert (repo / "model.py").read_text() == "ERROR = 10.0\n"

    press(board, "Race again")
    expect(badge(held)).to_contain_text("working")
    _, second = orca.races.list()
    lab.run_cell(1)
    expect(lab.cells.nth(1).locator(".jp-OutputArea")).to_contain_text(second.id)
    second.discard()
    orca.trash.empty()
    expect(board).to_contain_text("Discarded.")
    expect(board).not_to_contain_text("Undo brings")
    press(board, "Undo")
    expect(board).to_contain_text("were deleted with the trash")
