import sys
import time
from pathlib import Path

import pytest

import jupyter_orca as orca
from jupyter_orca.api.operations.repos import WatchWorktrees
from jupyter_orca.cli.main import main
from jupyter_orca.client.connection import call
from tests.notebooks.builders import code, notebook
from tests.support import commit, git, wait_for, write
from tests.support.panel import Panel
from tests.support.races import run_race, set_error

LINES = "".join(f"line {number}\n" for number in range(20))


def create(name, files, **options):
    path = Path(orca.worktrees.create(name, **options).path)
    write(path, files)
    return path


def lines(number, text, start=LINES):
    return {"text.txt": start.replace(f"line {number}\n", f"{text}\n")}


def cells(*sources):
    return {"nb.ipynb": notebook(*(code(source, f"c{n}") for n, source in enumerate(sources)))}


def foreseen(**options):
    return {
        (each.name, other["name"], other["path"], other["where"])
        for each in orca.worktrees.radar(**options)
        for other in each.collisions
    }


def test_only_what_a_landing_would_meet_is_flagged(repo, capsys):
    commit(repo, {"text.txt": LINES, ".gitignore": "", **cells("a", "b", "c")})
    create("one", lines(2, "one") | cells("a", "b1", "c"))
    create("two", lines(2, "two") | cells("a", "b2", "c"))
    create("apart", lines(15, "apart") | cells("a", "b", "c3") | {"out.csv": "1", "x/y": "1"})
    mover = create("mover", {"moved.txt": lines(9, "mover")["text.txt"]})
    (mover / "text.txt").unlink()
    pairs = {
        (*names, *place)
        for names in (("one", "two"), ("two", "one"))
        for place in (("text.txt", "line 3"), ("nb.ipynb", "cell 2"))
    }
    assert foreseen() == pairs

    write(repo, lines(9, "unsaved work") | {".gitignore": "*.csv", "out.csv": "2", "x": "file"})
    assert foreseen() - pairs == {
        ("apart", "main", "out.csv", ""),
        ("apart", "main", "x/y", ""),
        ("mover", "main", "moved.txt", "line 10"),
    }
    for each in orca.worktrees.radar():
        expected = {other["path"] for other in each.collisions if not other["worktree"]}
        assert {conflict.path for conflict in orca.worktrees.conflicts(each.id)} == expected

    orca.worktrees.merge("one", commit=False)
    write(Path(orca.worktrees.list(filter="one")[0].path), lines(2, "one again"))
    assert foreseen(worktree="one") == set()
    assert ("two", "main", "nb.ipynb", "cell 2") in foreseen()
    assert main(["worktree", "radar"]) == 0
    assert "main (target)" in capsys.readouterr().out


def test_different_bases_and_a_target_that_is_not_checked_out(repo):
    commit(repo, {"text.txt": LINES})
    create("early", lines(2, "early"))
    newer = lines(15, "committed")
    commit(repo, newer)
    create("late", lines(2, "late", newer["text.txt"]))
    create("fine", lines(15, "builds on it", LINES))
    git(repo, "switch", "-qc", "elsewhere")
    write(repo, lines(2, "not on the target"))
    assert {found[:2] for found in foreseen()} == {("early", "late"), ("late", "early")}


def test_lanes_are_flagged_against_others_but_not_against_each_other(repo, home):
    create("task", {"model.py": "ERROR = 3\n"})
    run_race(home, {"a": set_error(1), "b": set_error(2)}, name="r")
    assert {found[:2] for found in foreseen()} == {
        *(("task", "r/a"), ("task", "r/b"), ("r/a", "task"), ("r/b", "task"))
    }


@pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")
def test_a_watched_worktree_is_kept_current_and_costs_nothing_at_rest(repo, tmp_path):
    trace = tmp_path / "trace"
    git(repo, "config", "--global", "trace2.normalTarget", str(trace))
    seen, other = create("seen", {"model.py": "1\n"}), create("other", {})
    panel = Panel()

    def rivals(expected):
        return panel.until(lambda w: [c["name"] for c in w["seen"]["collisions"]] == expected)

    call(WatchWorktrees([panel.until(lambda w: w.get("seen"))["id"]]))
    write(repo, {"model.py": "2\n"})
    rivals(["main"])
    write(other, {"model.py": "3\n"})
    orca.worktrees.ps()
    rivals(["main", "other"])
    git(repo, "checkout", "model.py")
    rivals(["other"])
    write(seen, {"model.py": "3\n"})
    rivals([])
    wait_for(lambda: time.time() - trace.stat().st_mtime > 3, timeout=30)


def test_outputs_that_a_lane_was_not_given_are_no_conflict(repo, home):
    commit(repo, {"nb.ipynb": notebook(code("a = 1", "c", printed="1"))})
    race = run_race(home, "rm nb.ipynb", strip_outputs=True)
    assert foreseen() == set()
    write(repo, cells("a = 2"))
    assert foreseen() == {(f"{race.name}/a", "main", "nb.ipynb", "")}
