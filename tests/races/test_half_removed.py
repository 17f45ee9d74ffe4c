"""A lane whose removal stopped half way, as on a full disk."""

import errno
import os
import threading
from contextlib import closing
from pathlib import Path

import pytest

import jupyter_orca as orca
from jupyter_orca.engine.core import Engine
from jupyter_orca.store import room
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.lifecycle.moving import move_tree
from tests.support.races import run_race


@pytest.mark.parametrize("still_blocked", [False, True])
def test_an_undo_keeps_the_files_of_a_half_removed_lane(home, repo, capsys, still_blocked):
    race = run_race(home, "echo only here > work.txt")
    work = Path(race["a"].path, "work.txt")
    # The files go to the trash, and then git's record of the lane has nowhere to go.
    (obstacle := repo / ".git/orca").touch()
    race.discard()
    assert "The lane a was not removed" in capsys.readouterr().out and not work.exists()

    if still_blocked:
        race.undo()
        assert "The lane a was not restored" in capsys.readouterr().out
        obstacle.unlink()
        race.discard()
    obstacle.unlink(missing_ok=True)
    race.undo()
    assert work.read_text() == "only here\n"


def test_a_full_disk_that_only_a_note_reports_still_calls_for_a_new_engine(home, repo, monkeypatch):
    race = run_race(home, "echo only here > work.txt")
    orca.shutdown()

    def move_and_fail(*paths):
        move_tree(*paths)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with closing(Engine(home, headless=True)) as engine, monkeypatch.context() as patch:
        patch.setattr(room, "ran_out", threading.Event())
        patch.setattr("jupyter_orca.worktrees.lifecycle.trash.move_tree", move_and_fail)
        [note] = engine.races.discard(Call(repo, {}, None), engine.store.races[race.id])
        assert note.startswith("The lane a was not removed: A disk is full.")
        assert room.ran_out.is_set()
    assert [entry.race for entry in orca.trash.list()] == [race.id]
