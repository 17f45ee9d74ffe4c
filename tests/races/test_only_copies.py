"""A lane's housekeeping with git must not cost the user a file that git never held."""

import pytest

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


def test_the_winners_ignored_files_are_offered_and_overwrite_nothing(repo, home, capsys):
    commit(repo, {".gitignore": "models/\n"})
    write(repo, {"models/old.pkl": "mine\n"})
    race = run_race(home, f"{set_error(3)}; mkdir models; echo w | tee models/m.pkl models/old.pkl")
    race.pick("a")
    assert "models/m.pkl (2 bytes)" in capsys.readouterr().out
    assert not (repo / "models/m.pkl").exists()
    race.collect()
    assert "in the way of models/old.pkl" in capsys.readouterr().out
    assert (repo / "models/m.pkl").read_text() == "w\n"
    assert (repo / "models/old.pkl").read_text() == "mine\n"
    assert race.artefacts == ["models/old.pkl"]


@pytest.mark.parametrize("linked", [False, True])
def test_what_a_winners_parent_wrote_among_its_data_is_offered(repo, home, capsys, linked):
    commit(repo, {".gitignore": "data\n"})
    if linked:
        (repo.parent / "shared").mkdir()
        (repo / "data").symlink_to(repo.parent / "shared")
    write(repo, dict.fromkeys(["data/same", "data/touched", "data/edited", "data/mine"], "1\n"))
    work = "mkdir data/new; echo 22 | tee data/new/clean.csv data/edited; touch data/touched"
    scripts = {"a": f"{set_error(3)}; {work}; touch -t 200101010000 data/edited", "b": "true"}
    race = run_race(home, scripts, data=["data"])
    race.next_round(lane="a", agents=["b"]).wait(60)
    (repo / "data/same").unlink()
    write(repo, {"data/mine": "changed meanwhile\n"})
    race.pick("b-r2")
    assert race.artefacts == ["data/edited", "data/new/clean.csv"]
    assert "data/new/clean.csv (3 bytes)" in capsys.readouterr().out
    race.collect()
    assert "in the way of data/edited" in capsys.readouterr().out
    assert (repo / "data/new/clean.csv").read_text() == "22\n"
    assert (repo / "data/edited").read_text() == "1\n"
