"""A lane whose removal stopped half way, as on a full disk."""

from pathlib import Path

import pytest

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
