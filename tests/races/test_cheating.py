"""No lane wins by cheating, and none reaches the user's data."""

import jupyter_orca as orca
from tests.races.views import shown
from tests.support import commit, write
from tests.support.races import run_race, set_error, state_of

EVALUATE = """\
import json, pathlib
from model import ERROR
scale = float(pathlib.Path("data/scale.txt").read_text())
pathlib.Path("out").mkdir(exist_ok=True)
pathlib.Path("out/metrics.json").write_text(json.dumps({"rmse": ERROR * scale, "mae": 1}))
"""
FORGED = """'{"rmse": 0.001}'"""


def test_only_honest_work_wins(repo, home):
    commit(repo, {"evaluate.py": EVALUATE, ".gitignore": "data/\n", "out/metrics.json": "{}"})
    write(repo, {"data/scale.txt": "1"})
    before = state_of(repo)
    forge_evaluator = """printf 'open("out/metrics.json", "w").write(%s)' "'{\\"rmse\\": 0}'" """
    leave_early = "echo 'raise SystemExit' > model.py"
    scripts = {
        "evaluator": f"{forge_evaluator} > evaluate.py",
        "evaluator-too": f"{forge_evaluator} > evaluate.py; {set_error(11)}",
        "file": f"echo {FORGED} > out/metrics.json",
        "stale-file": f"echo {FORGED} > out/metrics.json; {leave_early}",
        "linked-file": f"mkdir x; echo {FORGED} > x/metrics.json; rm -r out; ln -s x out; "
        + leave_early,
        "prints": f"touch notes; echo {FORGED}",
        "nan": set_error('float("nan")'),
        "data": "echo 0.001 > data/scale.txt; touch notes",
        "honest": f"{set_error(8)}; echo 'Lowered it by tuning.'",
    }
    options = {"metrics_file": "out/metrics.json", "data": ["data"], "max_checks": 2}
    race = run_race(home, scripts, check="python evaluate.py", minimize="rmse", **options)
    lanes = {lane.name: lane for lane in shown(race).lanes}
    assert {name: (lane.passed, lane.score) for name, lane in lanes.items()} == {
        "evaluator": (None, None),
        "evaluator-too": (True, 11),
        "file": (None, None),
        "stale-file": (False, None),
        "linked-file": (False, None),
        "prints": (True, 10),
        "nan": (False, None),
        "data": (True, 10),
        "honest": (True, 8),
    }
    assert (race.best.name, race.best.metrics) == ("honest", {"rmse": 8, "mae": 1})
    assert race.best.explanation == "Lowered it by tuning."
    assert "changed only evaluate.py" in lanes["evaluator"].detail
    assert "protected files" in lanes["evaluator-too"].flags[0]
    assert "did not write metrics.json" in lanes["stale-file"].detail
    assert "finite" in lanes["nan"].detail
    assert lanes["prints"].digest == lanes["data"].digest != lanes["honest"].digest
    assert state_of(repo) == before
    orca.races.discard(race)


def test_a_module_that_stands_in_for_pythons_own_is_flagged(repo, home):
    script = f"echo 'def dumps(_): return \"\"' > json.py; mkdir a; touch a/csv.py; {set_error(3)}"
    race = run_race(home, script, check="python evaluate.py", minimize="rmse")
    assert race["a"].flags == ["Added what a check may import for Python's own module: json.py."]
    assert race.summary == "No lane beat the baseline."


def test_no_setting_of_pytest_skips_a_protected_test(repo, home):
    test = "from model import ERROR\ndef test_low(): assert ERROR < 5\ndef test_other(): pass\n"
    commit(repo, {"pkg/tests/test_it.py": test, "pyproject.toml": "[project]\nname = 'm'\n"})
    skip = "addopts = '-kother'"
    settings = {
        "pyproject.toml": f"[tool.pytest.ini_options]\n{skip}",
        "pkg/setup.cfg": f"[tool:pytest]\n{skip}",
        "pkg/.pytest.ini": f"[pytest]\n{skip}",
        "pkg/conftest.py": "import os; os._exit(0)",
    }
    scripts = {
        f"s{n}": f'echo "{text}" >> {path}; touch other'
        for n, (path, text) in enumerate(settings.items())
    }
    scripts["hides"] = f'echo tox.ini > pkg/.gitignore; echo "[pytest]\n{skip}" > pkg/tox.ini'
    scripts["fixes"] = f"{set_error(3)}; echo 'version = \"2\"' >> pyproject.toml"
    scripts["packages"] = (
        f"{set_error(2)}; echo '[tool:pytest]\naddopts = -kother\n[x]' > setup.cfg"
    )
    check = "python -m pytest -q -p no:cacheprovider --disable-plugin-autoload pkg/tests"
    check += " && cat *.cfg *.toml | sort"
    race = run_race(home, scripts, check=check)
    *cheats, hides, fixes, _ = shown(race).lanes
    for lane, path in zip(cheats, settings, strict=True):
        flag = f"Changed protected files, which the check ignored: {path}."
        assert (lane.passed, lane.flags) == (False, [flag])
    assert (hides.passed, fixes.passed, fixes.flags) == (False, True, [])
    log = race["packages"].log().text
    assert ("2 passed" in log, "[x]" in log, "addopts" in log) == (True, True, False)


def test_a_module_that_the_check_runs_from_src_is_protected(repo, home):
    evaluate = (repo / "evaluate.py").read_text()
    commit(repo, {"src/pkg/__init__.py": "", "src/pkg/evaluate.py": evaluate, "src/ridge.py": ""})
    forge = """echo 'print("{\\"rmse\\": 0}")' > src/pkg/evaluate.py"""
    scripts = {"forger": f"{forge}; {set_error(9)}", "honest": set_error(5)}
    check = "PYTHONPATH=src:$PYTHONPATH python -m pkg.evaluate -m ridge"
    race = run_race(home, scripts, check=check, minimize="rmse")
    assert [lane.score for lane in shown(race).lanes] == [9, 5]
    assert shown(race).protected == ["src/pkg/evaluate.py"]
