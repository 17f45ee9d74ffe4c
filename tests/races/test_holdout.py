"""A holdout shows overfitting, and stays out of the lanes and their prompts."""

import json
import subprocess
from pathlib import Path

import jupyter_orca as orca
from tests.notebooks.builders import code, notebook
from tests.races.views import shown
from tests.support import commit, git, write
from tests.support.races import SCORED, files_of, refused, run_race, set_error

HOLDOUT = """\
import json, model
assert open("data/test.csv").read() == "SECRET"
print(json.dumps({"rmse": model.ERROR + getattr(model, "OVERFIT", 0) + 0.125}))
"""


def test_overfitting_shows_and_nothing_leaks(repo, home):
    commit(repo, {".gitignore": "data/\n"})
    write(repo, {"holdout.py": HOLDOUT, "data/test.csv": "SECRET", "data/train.csv": "1"})
    scripts = {
        "overfit": f"{set_error(1)}; echo 'OVERFIT = 20' >> model.py; "
        "orca race show --race r --json > seen.json; "
        "orca race log --race r --lane baseline --holdout > seen.txt 2>&1; true",
        "sound": set_error(5),
        "forger": f"{set_error(9)}; echo 'print(0)' > holdout.py",
    }
    options = {"holdout": "python holdout.py", "holdout_data": ["data/test.csv"], "data": ["data"]}
    race = run_race(home, scripts, name="r", **SCORED, **options)
    view = shown(race)
    assert [one.holdout.score for one in (view.baseline, *view.lanes)] == [
        10.125,
        21.125,
        5.125,
        9.125,
    ]
    assert view.best == "overfit"
    assert "may be overfitted. sound does best there" in view.summary
    assert view.withheld == ["data/test.csv", "holdout.py"]
    assert "holdout's files: holdout.py" in view.lanes[2].flags[0]
    assert "5.125" in orca.races.log(race, "sound", holdout=True).text

    orca.races.next_round(race, agents=["sound"])
    race.wait(60)
    orca.races.refine(race)
    race.wait(60)
    assert race["sound-r2"].parent == "overfit"
    told = " ".join(prompt.text for prompt in orca.races.prompts(race))
    assert "rmse = 1." in told
    seen = files_of(race["sound-r2"].path)
    assert json.loads(seen["seen.json"][0])["result"]["baseline"]["holdout"] is None
    assert "data/train.csv" in seen
    for secret in ("holdout.py", "test.csv", ".125", "SECRET"):
        assert secret not in told + str(seen)
    objects = ["git", "cat-file", "--batch-all-objects", "--batch"]
    assert b"SECRET" not in subprocess.check_output(objects)

    race.pick("forger")
    assert (repo / "holdout.py").read_text() == HOLDOUT


def test_a_tracked_holdout_is_absent_from_the_lanes_and_their_git(repo, home, tmp_path):
    commit(repo, {"data/test.csv": "SECRET once", "cases/one": "SECRET case", "cases/none": ""})
    commit(repo, {"holdout.py": HOLDOUT, "data/test.csv": "SECRET"})
    looks = "git log --all -p; git show main:data/test.csv; git archive main | tar xO"
    script = f"{set_error(3)}; ({looks}) > {tmp_path}/seen; git -C {repo} show > {tmp_path}/own"
    race = run_race(home, script, holdout="python holdout.py cases", **SCORED)
    assert race.withheld == ["cases", "data/test.csv", "holdout.py"]
    assert sorted(files_of(race["a"].path)) == ["evaluate.py", "model.py"]
    seen = (tmp_path / "seen").read_text()
    assert ("ERROR = 10" in seen, "SECRET" in seen) == (True, False)
    assert "SECRET" in (tmp_path / "own").read_text()
    assert race["a"].holdout.score == 3.125
    race.pick("a")
    assert git(repo, "show", "--name-only", "--format=") == "model.py"
    assert git(repo, "status", "--porcelain") == ""


def test_saved_holdout_scores_stay_out_of_later_lanes(repo, home, tmp_path):
    write(repo, {"holdout.py": HOLDOUT, "data/test.csv": "SECRET"})
    options = {"holdout": "python holdout.py", **SCORED}
    report = run_race(home, set_error(3), **options).report()
    assert "3.125" in report.read_text()
    study = notebook(code("race.best.holdout.score", "c", printed="3.125"))
    commit(repo, {"study.ipynb": study, "other.ipynb": notebook(code("x", "c", printed="kept"))})

    look = f"(cat *.*; git log --all -p; git show main:study.ipynb) > {tmp_path}/seen"
    race = run_race(home, f"{look}; {set_error(2)}", name="later", **options)
    seen = (tmp_path / "seen").read_text()
    assert ("3.125" in seen, "race.best" in seen, "kept" in seen) == (False, True, True)
    assert "lack the outputs of study.ipynb" in " ".join(race.notes)
    race.pick("a")
    assert git(repo, "show", "--name-only", "--format=") == "model.py"
    assert "3.125" in (repo / "study.ipynb").read_text() and report.exists()


def test_what_a_holdout_cannot_keep_apart_is_refused(repo, home):
    write(repo, {"holdout.py": HOLDOUT, "data/test.csv": "SECRET"})
    held = {"holdout": "python holdout.py", "holdout_data": ["data/test.csv"]}
    for error, message, options in [
        ("invalid_argument", "linked or mounted", {**SCORED, **held, "data": ["data=link"]}),
        ("invalid_argument", "needs a `check`", held),
        ("invalid_argument", "needs a `holdout`", {**SCORED, "holdout_data": ["data"]}),
        ("invalid_argument", "check names", {**SCORED, **held, "holdout_data": ["evaluate.py"]}),
        ("ambiguous", "model.py", {**SCORED, "holdout": "python holdout.py model.py"}),
    ]:
        with refused(error, message):
            run_race(home, "true", prompt="Improve model.py", **options)
    write(repo, {"split.py": "open('data/test.csv')"})
    race = orca.race("Improve it", agents=["a"], holdout="python holdout.py", **SCORED)
    assert "seems to read data/test.csv too" in " ".join(race.notes)


def test_the_holdouts_data_is_found_however_its_path_is_written(repo, home):
    commit(repo, {".gitignore": "data/\n", "notebooks/up.csv": "", "other/formatted.csv": ""})
    script = """
        "../data/up.csv", Path("data") / "joined.csv", f"{ROOT}/data/formatted.csv", "absent.csv"
    """
    hidden = ["data/formatted.csv", "data/joined.csv", "data/up.csv"]
    write(repo, {"notebooks/final.py": script, **dict.fromkeys([*hidden, "data/train.csv"], "1")})
    held = {"holdout": "cat notebooks/final.py", "data": ["data"], "check": "true"}
    race = run_race(home, "ls data > seen", **held)
    assert shown(race).withheld == [*hidden, "notebooks/final.py"]
    assert Path(race["a"].path, "seen").read_text() == "train.csv\n"
