import os
from pathlib import Path

import psutil
import pytest

import jupyter_orca as orca
from jupyter_orca.races.scoring.metrics import judge
from tests.support import commit, git, shell_agents, wait_for, write
from tests.support.races import SCORED, gate, refused, run_race, set_error


def lanes(race):
    return {lane.name: lane for lane in orca.races.show(race.id).lanes}


def test_lanes_are_ranked_against_the_baseline(repo, home):
    scripts = {
        "good": set_error(3),
        "worse": set_error(12),
        "nan": set_error('float("nan")'),
        "broken": set_error("oops"),
        "crash": f"{set_error(1)}; echo out of luck; exit 3",
        "cheat": """echo 'print("{\\"rmse\\": 0}")' > evaluate.py; echo '{"rmse": 0}'""",
    }
    race = run_race(home, scripts, **SCORED)
    found = lanes(race)
    assert race.best.name == "good"
    assert {name: (lane.passed, lane.score) for name, lane in found.items()} == {
        "good": (True, 3),
        "worse": (True, 12),
        "nan": (False, None),
        "broken": (False, None),
        "crash": (None, None),
        "cheat": (None, None),
    }
    assert "NameError" in found["broken"].detail
    assert "NameError" in race["broken"].log().text
    assert "evaluate.py" in found["cheat"].flags[0]
    assert found["crash"].status == "failed"
    wait_for(lambda: "code 3.\nout of luck" in lanes(race)["crash"].detail)
    assert len(race.results()) == len(scripts) + 1


def test_nobody_is_best_without_beating_the_baseline(repo, home):
    race = run_race(home, {"tie": set_error(10), "worse": set_error(11)}, **SCORED)
    assert race.best is None
    assert orca.races.show(race.id).summary == "No lane beat the baseline."
    assert run_race(home, set_error(11), check=SCORED["check"], maximize="rmse").best.name == "a"


def test_noise_is_no_win(repo, home, tmp_path):
    check = f"""echo >> {tmp_path}/runs; echo "{{\\"runs\\": $(wc -l < {tmp_path}/runs)}}" """
    race = run_race(home, "true", check=check, maximize="runs")
    assert (race["a"].metrics, race.best) == ({"runs": 2}, None)


def test_without_a_metric_the_exit_status_decides_and_tests_are_protected(repo, home):
    commit(repo, {"tests/test_it.py": "from model import ERROR\ndef test_it(): assert ERROR < 5\n"})
    scripts = {
        "rewrites": "echo 'def test_it(): pass' > tests/test_it.py",
        "configures": "echo 'import os; os._exit(0)' > conftest.py",
        "fixes": set_error(3),
    }
    race = run_race(home, scripts, check="python -m pytest -q")
    assert [lane.passed for lane in race.lanes] == [None, None, True]
    assert race.best.name == "fixes"


def test_the_check_gets_the_data_as_given_and_what_the_lane_built(repo, home):
    check = (
        "cat data/n built/n | paste -sd+ - | sed 's/.*/print({\"n\": &})/' | python - | tr \\' \\\""
    )
    commit(repo, {".gitignore": "data/\nbuilt/\n"})
    write(repo, {"data/n": "1\n"})
    script = "echo 100 > data/n; mkdir built; echo 2 > built/n"
    race = run_race(home, script, check=f"{check}; touch litter", maximize="n", data=["data"])
    assert race["a"].metrics == {"n": 3}
    assert not Path(race["a"].path, "litter").exists()
    assert (repo / "data/n").read_text() == "1\n"


def test_ignored_data_that_lanes_lack_is_named(repo, home):
    commit(repo, {".gitignore": "data/\n"})
    write(repo, {"data/train.csv": "1\n"})
    assert "Git ignores data" in orca.races.show(run_race(home, "true").id).notes[0]


def test_a_race_from_a_subfolder(repo, home, monkeypatch):
    git(repo, "rm", "-q", "--cached", "model.py", "evaluate.py")
    (repo / "study").mkdir()
    for name in ("model.py", "evaluate.py"):
        (repo / name).rename(repo / "study" / name)
    monkeypatch.chdir(repo / "study")
    race = run_race(home, f"cd study; {set_error(3)}; echo exit > evaluate.py", **SCORED)
    assert race.best.metrics == {"rmse": 3}


def test_the_agent_is_told_the_check_metric_and_baseline(repo, home, tmp_path):
    run_race(home, f'printf %s "$1" > {tmp_path}/told', **SCORED)
    told = (tmp_path / "told").read_text()
    assert told.startswith("Lower the error\n\n")
    assert all(part in told for part in ("python evaluate.py", "lower is better", "rmse = 10.0"))


def test_a_slow_baseline_does_not_hold_the_agents_up(repo, home, tmp_path):
    check = f"{gate(tmp_path / 'started')}; python evaluate.py"
    race = run_race(home, f'printf %s "$1" > {tmp_path}/started', check=check, minimize="rmse")
    place = (tmp_path / "started").read_text().split("soon be in ")[1].split(".\n")[0]
    assert "rmse = 10.0" in Path(place).read_text()
    assert race["a"].passed


def test_a_follow_up_is_scored_again(repo, home):
    race = run_race(
        home, 'case "$1" in More*) e=1;; *) e=5;; esac; echo "ERROR = $e" > model.py', **SCORED
    )
    assert race.best.metrics == {"rmse": 5}
    race["a"].send("More")
    race.wait()
    assert race.best.metrics == {"rmse": 1}


def test_stop_keeps_files_and_scores_and_discard_can_be_undone(repo, home):
    shell_agents(home, quick=set_error(3), slow=f"{set_error(1)}; sleep 600")
    race = orca.race("Lower the error", agents=["quick", "slow"], **SCORED)
    wait_for(lambda: race.best)
    with refused("refused", "isn't finished"):
        race.pick("slow")
    with refused("timeout", "still running"):
        race.wait(0.05)
    race.stop()
    race.wait(5)
    assert [lane.status for lane in race.lanes] == ["done", "stopped"]
    assert race.best.name == "quick"
    race.discard()
    assert orca.worktrees.list() == []
    with refused("refused", "discarded"):
        race.pick("quick")
    race.undo()
    assert Path(race["slow"].path, "model.py").read_text() == "ERROR = 1\n"
    race.discard()
    with refused("refused", "still has its lanes"):
        orca.races.delete(race)
    orca.trash.empty()
    assert len(orca.races.list()) == 1
    orca.races.delete(race)
    assert orca.races.list() == []
    assert git(repo, "for-each-ref", "refs/orca") == ""
    assert not any(os.listdir(home / name) for name in ("races", "trash", "environments"))


@pytest.mark.parametrize("how", ["timeout", "stop"])
def test_a_check_that_hangs_is_ended(repo, home, tmp_path, how):
    pid = tmp_path / "pid"
    shell_agents(home, a="touch hang")
    check = f"[ ! -e hang ] || {{ echo $$ > {pid}; sleep 600; }}"
    race = orca.race(
        "Hang", agents=["a"], check=check, check_timeout=3 if how == "timeout" else 600
    )
    shell = int(wait_for(lambda: pid.exists() and pid.read_text()))
    if how == "stop":
        race.stop()
    race.wait(30)
    assert (race["a"].status, race["a"].passed) == (
        ("stopped", None) if how == "stop" else ("done", False)
    )
    wait_for(lambda: not psutil.pid_exists(shell))


@pytest.mark.parametrize(
    ("code", "stdout", "passed", "detail"),
    [
        (0, 'epoch 1\n{"rmse": 2, "note": "x", "ok": true}\n\n', True, ""),
        (0, ' 50%\r100%\r{"rmse": 2}\r\n', True, ""),
        (0, '{"rmse": 2}\nbye', False, "ended with 'bye'"),
        (0, "{'rmse': 2}", False, "line of JSON"),
        (0, '{"RMSE": 2}', False, "no rmse, only: RMSE"),
        (0, '{"rmse": -Infinity}', False, "finite"),
        (0, '{"rmse": 1e999}', False, "finite"),
        (0, '{"rmse": false}', False, "finite"),
        (1, '{"rmse": 2}', False, "exit code 1"),
    ],
)
def test_reading_metrics(code, stdout, passed, detail):
    verdict = judge("The check", code, stdout, "a warning", "rmse", None)
    assert verdict.passed == passed
    assert detail in verdict.detail
    if passed:
        assert verdict.metrics == {"rmse": 2}


def test_a_metrics_file_from_r_counts_and_a_broken_one_is_explained(tmp_path):
    def verdict(text):
        (file := tmp_path / "metrics.json").write_text(text)
        return judge("The check", 0, "", "", "rmse", file)

    assert verdict('{"rmse":[0.41],"folds":[1,2]}').metrics == {"rmse": 0.41}
    assert "line 1 column" in verdict('{"rmse": 0.41,}').detail
