import codecs
import json
from pathlib import Path

import pytest

import jupyter_orca as orca
from jupyter_orca.cli.main import main
from tests.notebooks.builders import code, notebook, sources
from tests.support import commit, git, write
from tests.support.races import refused, state_of

LINES = "".join(f"line {number}\n" for number in range(20))
EDITED = LINES.replace("line 2\n", "two\n").replace("line 15\n", "fifteen\nand a half\n")
A, B, C = (code(name, name) for name in "abc")


@pytest.fixture
def task(repo):
    commit(repo, {"text.txt": LINES, "nb.ipynb": notebook(A, B, C), "old.txt": "x\n" * 9})
    return Path(orca.worktrees.create("task").path)


def part(words):
    (found,) = (part for part in orca.worktrees.parts("task") if words in part.summary)
    return found


def changed():
    return {file["path"]: file for file in orca.diff("task")["files"]}


def test_what_is_dropped_stays_in_the_diff_and_lands_later(repo, task):
    theirs = notebook(code("A", "a"), C, code("new", "n"))
    commit(task, {"text.txt": EDITED, "nb.ipynb": theirs, "notes/a.md": "a", "new.py": "1"})
    write(repo, {"model.py": "mine"})
    start = state_of(repo)

    landing = orca.worktrees.merge("task", drop=["notes/", part("two").id, part("removed: b").id])
    assert landing.committed
    assert "What you left out of nb.ipynb, notes/a.md, text.txt stays in task" in landing.message
    assert (repo / "text.txt").read_text() == EDITED.replace("two", "line 2")
    assert (repo / "nb.ipynb").read_bytes() == notebook(code("A", "a"), B, C, code("new", "n"))
    assert git(repo, "status", "--short") == " M model.py"
    assert git(repo, "branch", "--merged") == "* main"
    assert [(each.path, each.kind) for each in orca.worktrees.parts("task")] == [
        *(("nb.ipynb", "file"), ("nb.ipynb", "cell")),
        *(("notes/a.md", "file"), ("notes/a.md", "hunk")),
        *(("text.txt", "file"), ("text.txt", "hunk")),
    ]
    assert (changed()["text.txt"]["additions"], (task / "text.txt").read_text()) == (1, EDITED)

    orca.worktrees.undo("task")
    assert state_of(repo) == start
    assert main(["worktree", "merge", "--worktree", "task", "--take", part("fifteen").id]) == 0
    assert git(repo, "show", "--format=", "--name-only") == "text.txt"
    orca.worktrees.merge("task")
    assert git(repo, "diff", "main", "task") == ""
    assert changed() == {}


def test_a_selection_from_the_diff_is_refused_once_the_file_has_changed(repo, task):
    write(task, {"text.txt": EDITED, "nb.ipynb": notebook(C, A, code("B", "b"))})
    text, cells = changed()["text.txt"], changed()["nb.ipynb"]
    hunk = {"old_start": 2, "old_end": 3, "new_start": 2, "new_end": 3}
    take = [
        {"path": "text.txt", "version": text["version"], "hunks": [hunk]},
        {"path": "nb.ipynb", "version": cells["version"], "cells": cells["cells"][:1]},
    ]
    id, start = part("two").id, state_of(repo)
    write(task, {"text.txt": f"first\n{EDITED}"})
    for selection in (take, [id]):
        with refused("stale", "text.txt is no longer as it was"):
            orca.worktrees.merge("task", take=selection)
    write(task, {"text.txt": EDITED})
    with refused("not_found", "not among the changes"):
        orca.worktrees.merge("task", drop=["../text.txt"])
    with refused("invalid_argument", "nothing to land"):
        orca.worktrees.merge("task", take=[])
    with refused("invalid_argument", "no such hunks"):
        orca.worktrees.merge("task", take=[take[0] | {"hunks": [hunk | {"old_end": 99}]}])
    assert state_of(repo) == start
    orca.worktrees.merge("task", take=take)
    assert (repo / "text.txt").read_text() == LINES.replace("line 2\n", "two\n")
    assert sources((repo / "nb.ipynb").read_bytes()) == ["c", "a", "b"]


def test_dropping_takes_back_nothing_that_an_uncommitted_merge_landed(repo, task):
    def saved(text):
        return codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()

    write(repo, {"text.txt": saved(LINES.replace("line 9", "mine"))})
    write(task, {"text.txt": EDITED})
    assert not orca.worktrees.merge("task", take=[part("two").id]).committed
    orca.worktrees.merge("task", drop=[part("two").id])
    assert (repo / "text.txt").read_bytes() == saved(EDITED.replace("line 9", "mine"))


@pytest.mark.parametrize("ids", [True, False])
def test_new_cells_that_land_in_steps_keep_their_order_and_land_once(repo, ids):
    def cells(*texts):
        return notebook(*(code(text, text.split()[0] if ids else None) for text in texts))

    commit(repo, {"nb.ipynb": cells("a", "b")})
    task = Path(orca.worktrees.create("task").path)
    write(repo, {"nb.ipynb": cells("mine", "a", "b")})
    write(task, {"nb.ipynb": cells("a", "b", "load", "plot it", "junk", "save")})
    for cell in ("plot it", "load"):
        assert not orca.worktrees.merge("task", take=[part(cell).id]).committed
    assert sources((repo / "nb.ipynb").read_bytes()) == ["mine", "a", "b", "load", "plot it"]
    write(task, {"nb.ipynb": cells("a", "b", "load", "plot again", "junk", "save")})
    with refused("refused", "can't be told apart"):
        orca.worktrees.merge("task", drop=[part("junk").id])
    if ids:
        orca.worktrees.merge("task", take=[part("save").id])
        assert sources((repo / "nb.ipynb").read_bytes())[3:] == ["load", "plot it", "save"]


@pytest.mark.parametrize("how", ["take", "drop"])
def test_what_a_widget_shows_goes_with_its_cell(repo, task, how):
    def showing(name):
        data = {"application/vnd.jupyter.widget-view+json": {"model_id": name}}
        output = {"output_type": "display_data", "metadata": {}, "data": data}
        return code(f"show({name})", name) | {"outputs": [output]}

    kind = "application/vnd.jupyter.widget-state+json"
    wanted = {"chart": {"children": ["IPY_MODEL_axis"]}, "axis": {"label": "year"}}
    widgets = {kind: {"version_major": 2, "state": wanted | {"rows": {"text": "private"}}}}
    cells = A, B, C, showing("chart"), showing("rows")
    write(task, {"nb.ipynb": notebook(*cells, widgets=widgets, title="theirs")})
    write(repo, {"nb.ipynb": notebook(code("mine", "a"), B, C)})
    orca.worktrees.merge("task", **{how: [part("chart" if how == "take" else "rows").id]})
    landed = json.loads((repo / "nb.ipynb").read_bytes())["metadata"]
    assert landed["widgets"] == {kind: {"version_major": 2, "state": wanted}}
    orca.worktrees.merge("task", take=[part("rows").id])
    landed = json.loads((repo / "nb.ipynb").read_bytes())["metadata"]
    assert (landed["widgets"], "title" in landed) == (widgets, how == "drop")


def test_dropping_a_hunk_of_a_file_with_mixed_line_endings_changes_no_other_line(repo):
    rows = LINES.replace("\n", "\r\n").encode()
    commit(repo, {"rows.csv": rows + b"appended\n"})
    task = Path(orca.worktrees.create("task").path)
    edited = EDITED.replace("\n", "\r\n").encode() + b"appended\r\n"
    write(task, {"rows.csv": edited})
    orca.worktrees.merge("task", drop=[part("two").id])
    assert (repo / "rows.csv").read_bytes() == edited.replace(b"two", b"line 2")


def test_a_rename_is_one_change_and_a_file_cannot_share_a_folders_place(repo, task):
    (task / "text.txt").unlink()
    (task / "old.txt").unlink()
    write(task, {"moved.txt": EDITED, "old.txt/inside": "y"})
    with refused("invalid_argument", "take both or neither"):
        orca.worktrees.merge("task", take=["old.txt/inside"])
    orca.worktrees.merge("task", drop=["moved.txt"])
    assert (repo / "text.txt").exists()
    orca.worktrees.merge("task", take=[part("two").id])
    assert not (repo / "text.txt").exists()
    assert (repo / "moved.txt").read_text() == LINES.replace("line 2\n", "two\n")


def test_a_rename_is_the_one_that_the_diff_shows(repo, task):
    # With its new outputs, git takes the notebook for another file.
    (task / "nb.ipynb").unlink()
    (task / "text.txt").unlink()
    ran = notebook(code("a", "a", printed="epoch " * 999), B, C)
    write(task, {"ran.ipynb": ran, "moved.txt": EDITED})
    assert changed()["ran.ipynb"]["old_path"] == "nb.ipynb"
    orca.worktrees.merge("task", drop=["ran.ipynb", part("two").id, part("fifteen").id])
    assert git(repo, "show", "--format=", "--name-status") == "R100\ttext.txt\tmoved.txt"


def test_an_edit_follows_a_notebook_that_was_renamed_and_run(repo, task):
    (task / "nb.ipynb").unlink()
    write(task, {"ran.ipynb": notebook(code("a", "a", printed="epoch " * 999), B, C)})
    write(repo, {"nb.ipynb": notebook(A, B, code("mine", "c"))})
    assert orca.worktrees.radar()[0].collisions == []
    orca.worktrees.merge("task")
    assert sources((repo / "ran.ipynb").read_bytes()) == ["a", "b", "mine"]
    assert not (repo / "nb.ipynb").exists()
