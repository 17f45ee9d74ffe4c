"""Open documents are saved before the engine reads them, and reloaded after it writes."""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser.lab import RACE_CELL, notebook, press
from tests.support import commit, shell_agents, wait_for, write


def type_in_editor(lab, text):
    lab.page.locator(".jp-FileEditor .cm-content").click()
    lab.page.keyboard.press("ControlOrMeta+End")
    lab.page.keyboard.type(text)


def open_in_editor(lab, path):
    lab.open(path)
    lab.show_panel()
    expect(lab.panel).to_contain_text("No races yet")


def test_the_winner_edits_the_notebook_that_started_the_race(lab, repo, home):
    cells = (RACE_CELL, "depth = 3", "mine = 1", "print('alive:', race.name)")
    commit(repo, {"race.ipynb": notebook(*cells)})
    deepen = "import pathlib; p = pathlib.Path('race.ipynb'); "
    deepen += "p.write_text(p.read_text().replace('depth = 3', 'depth = 9'))"
    shell_agents(home, steady="true", curious=f'python -c "{deepen}"; echo ERROR = 1 > model.py')
    lab.open("race.ipynb")
    lab.run_cell(0)
    expect(lab.row("curious")).to_contain_text("Best")
    lab.type_in_cell(2, "23")
    press(lab.row("curious"), "Pick")
    press(lab.dialog, "Pick")

    expect(lab.cells.nth(1)).to_contain_text("depth = 9")
    expect(lab.cells.nth(2)).to_contain_text("mine = 123")
    lab.run_cell(3)
    expect(lab.cells.nth(3)).to_contain_text("alive: lower")
    expect(lab.cells.first.get_by_text("Picked curious").locator("visible=true")).to_be_visible()
    expect(lab.dialog).to_be_hidden()


def test_a_race_starts_from_unsaved_edits(lab, jupyter, home):
    shell_agents(home, idle="true")
    open_in_editor(lab, "model.py")
    type_in_editor(lab, "UNSAVED = True")
    race = jupyter.call("race.start", prompt="Look", agents=["idle"])
    assert "UNSAVED = True" in Path(race["lanes"][0]["path"], "model.py").read_text()
    assert race["notes"] == []


def test_a_document_that_changed_on_disk_is_named_and_not_overwritten(lab, jupyter, repo, home):
    shell_agents(home, idle="true")
    open_in_editor(lab, "model.py")
    type_in_editor(lab, "UNSAVED = True")
    write(repo, {"model.py": "ERROR = 8.0\n"})
    jupyter.call("race.start", prompt="Look", agents=["idle"])
    expect(lab.panel).to_contain_text("Could not be saved, so used as on disk: model.py")
    expect(lab.dialog).to_be_hidden()
    assert (repo / "model.py").read_text() == "ERROR = 8.0\n"


def test_edits_typed_during_a_landing_are_kept(lab, jupyter, repo, tmp_path):
    hook = f"#!/bin/sh\ncd '{tmp_path}'; touch landing; until [ -e go ]; do sleep 0.05; done\n"
    write(repo, {".git/hooks/pre-commit": hook})
    (repo / ".git/hooks/pre-commit").chmod(0o755)
    write(Path(jupyter.call("worktree.create", name="task")["path"]), {"model.py": "ERROR = 1\n"})
    open_in_editor(lab, "model.py")
    press(lab.row("task"), "Merge")
    press(lab.dialog, "Merge")
    try:
        wait_for((tmp_path / "landing").exists)
        expect(lab.page.locator(".jp-Notification-Toast-in-progress")).to_be_visible()
        type_in_editor(lab, "LATE = True")
    finally:
        (tmp_path / "go").touch()
    expect(lab.toast("model.py changed on disk")).to_be_visible()
    expect(lab.page.locator(".jp-FileEditor")).to_contain_text("LATE = True")
    assert (repo / "model.py").read_text() == "ERROR = 1\n"
