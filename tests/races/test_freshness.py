import sys
from pathlib import Path

import pytest

from tests.support import commit, write
from tests.support.races import run_race
from tests.worktrees.test_activity import git_calls  # noqa: F401


@pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")
def test_reading_scores_runs_no_git_until_a_file_changes(repo, home, git_calls):  # noqa: F811
    commit(repo, {".gitignore": "models\n"})
    check = """echo "{\\"n\\": $(cat models/a/m n | wc -c)}" """
    script = "mkdir -p models/a; echo 1 > models/a/m; echo 1 > n"
    race = run_race(home, script, check=check, maximize="n")
    lane = race["a"]
    for path, score in (("models/a/m", 4), ("n", 5)):
        before = git_calls()
        assert [lane.score for _ in range(20)] == [score] * 20
        assert git_calls() - before < 20
        write(Path(lane.path), {path: "12\n"})
        assert race.wait(60)["a"].score == score + 1
