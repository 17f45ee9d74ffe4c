"""A lane's housekeeping with git must not cost the user a file that git never held."""

from tests.support import commit, git, write
from tests.support.races import files_of, run_race, set_error


def test_untracking_a_file_does_not_delete_the_users(repo, home):
    write(repo, {".env": "KEY=1\n"})
    run_race(home, "git rm -q --cached .env; echo .env >> .gitignore").pick("a")
    assert (repo / ".env").read_text() == "KEY=1\n"
    assert git(repo, "show", "--format=", "--name-only") == ".gitignore"


def test_cleaning_a_lane_lands_nothing(repo, home):
    commit(repo, {"local.cfg": "shared\n"})
    git(repo, "update-index", "--skip-worktree", "local.cfg")
    write(repo, {"local.cfg": "mine\n", "big.bin": b"x" * 11_000_000})
    before = files_of(repo)
    race = run_race(home, f"git checkout -- .; git reset -q --hard; git clean -fdq; {set_error(3)}")
    assert [file["path"] for file in race["a"].diff().files] == ["model.py"]
    race.pick("a")
    assert [path for path, file in before.items() if files_of(repo)[path] != file] == ["model.py"]
