import asyncio
import base64
import math
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import jupyter_orca as orca
from jupyter_orca.api.home import LANE_VARIABLE, address_file
from tests.client.scripted import RULES, add_agents
from tests.support import commit, git, shell_agents, wait_for


@pytest.fixture
def release(home, repo):
    return add_agents(home)


def test_a_race_is_ranked_reviewed_picked_and_undone(release, repo, capsys):
    race = orca.race("Lower it", agents=("good", "bad", "bad"), **RULES)
    assert race.wait() is race
    table = race.results()
    assert list(table.columns) == ["status", "passed", "rmse"]
    assert table["rmse"].to_dict() == {"good": 5, "bad": 12, "bad-2": 12, "baseline": 10}
    assert race.best == race["good"] == race.lanes[0]
    assert (race.best.status, race.best.passed, race.best.metrics) == ("done", True, {"rmse": 5})
    assert '{"rmse": 12.0}' in str(race["bad"].log())

    diff = race.best.diff()
    assert [(file.path, file["status"]) for file in diff.files] == [("model.py", "modified")]
    assert "-ERROR = 10.0\n+ERROR = 5.0" in str(diff)
    assert "+ERROR = 5.0" in diff._repr_html_()

    race.pick(race.best)
    assert race.landing.committed
    assert race.landing.message in capsys.readouterr().out
    assert (repo / "model.py").read_text() == "ERROR = 5.0\n"
    race.undo()
    assert (race.state, (repo / "model.py").read_text()) == ("finished", "ERROR = 10.0\n")
    race.pick("bad", commit=False)
    assert git(repo, "status", "--porcelain") == " M model.py"


def test_a_pick_tells_of_files_that_were_not_landed(home, repo, capsys):
    commit(repo, {".gitignore": "*.pkl\n"})
    shell_agents(home, trainer="echo 'ERROR = 1.0' > model.py; echo weights > model.pkl")
    orca.race("Train", "trainer").wait().pick("trainer")
    assert "model.pkl" in capsys.readouterr().out


def test_the_same_call_attaches_and_says_so(release, capsys):
    first = orca.race("Lower it", "good", **RULES)
    capsys.readouterr()
    assert orca.race("Lower it", ["good"], **RULES) == first == orca.races.get(first.name)
    assert "nothing new was started" in capsys.readouterr().out
    second = first.again()
    assert orca.races.list() == [first, second]
    with pytest.raises(orca.OrcaError, match="another race"):
        second.pick(first["good"])


def test_each_script_has_a_race_of_its_own(release, tmp_path):
    def run(name):
        script = tmp_path / name
        script.write_text("import jupyter_orca as orca; print(orca.race('Lower it', 'good').id)")
        return subprocess.check_output([sys.executable, script], text=True).split()[-1]

    assert run("a.py") == run("a.py") != run("b.py")


def test_lanes_are_named_and_prompted_by_a_dict(release):
    agents = {"plain": "echo", "trees": orca.Agent("echo", prompt="Use trees")}
    race = orca.race("Lower it", agents, env={"GREETING": "hi {lane}"}).wait()
    prompts = {lane.name: Path(lane.path, "prompt.txt").read_text() for lane in race}
    assert "Use trees" in prompts["trees"]
    assert "Use trees" not in prompts["plain"]
    assert Path(race["trees"].path, "greeting.txt").read_text() == "hi trees"
    assert "trees" in race


def test_a_metric_named_like_a_column_gets_its_own(release):
    check = """echo '{"status": 1, "metric_status": 2, "lane": 3, "passed": 4}'"""
    table = orca.race("Any", "good", check=check).wait().results()
    assert table.loc["good"].to_dict() == {
        "status": "done",
        "passed": True,
        "metric_metric_status": 1,
        "metric_status": 2,
        "metric_lane": 3,
        "metric_passed": 4,
    }


def test_a_running_race_has_no_best_and_outlives_a_timeout(release):
    race = orca.race("Lower it", ["held", "held"], **RULES)
    with pytest.raises(orca.OrcaError, match="still running") as raised:
        race.wait(timeout=0.2)
    assert raised.value.code == "timeout"
    assert math.isnan(race.results().loc["held", "rmse"])
    with pytest.raises(orca.OrcaError, match=r"`race\.best` is None"):
        race.pick(race.best)
    with pytest.raises(KeyError, match="It has: held, held-2"):
        race["nobody"]

    lane = race["held-2"]
    wait_for(lambda: "thinking" in orca.terminals.read(lane).text if lane.terminal else False)
    lane.stop()
    release.touch()
    assert [each.status for each in race.wait().lanes] == ["done", "stopped"]


def test_a_lane_takes_another_prompt(release):
    race = orca.race("First", "echo").wait()
    race["echo"].send("--second")
    race.wait()
    assert "--second" in Path(race["echo"].path, "prompt.txt").read_text()


def test_awaiting_leaves_the_loop_free_and_can_be_cancelled(release):
    race = orca.race("Lower it", "held", **RULES)

    async def main():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(race, 0.2)

    threads = threading.active_count()
    asyncio.run(main())
    assert (threading.active_count(), race.state) == (threads, "running")

    async def finish():
        asyncio.get_running_loop().call_soon(release.touch)
        return await race

    assert asyncio.run(finish()).best.name == "held"


def test_inside_a_lane_a_notebook_s_race_calls_run_through(home, repo, monkeypatch, capsys):
    monkeypatch.setenv(LANE_VARIABLE, "good")
    race = orca.race("Lower it", ["good"], **RULES)
    race.wait()
    asyncio.run(asyncio.wait_for(race, 5))
    assert list(race.results().sort_values("rmse").index) == ["baseline"]
    assert race.best.diff().files == []
    assert math.isnan(race.best.metrics["rmse"])
    race["good"].send("More")
    race.pick(race.best)
    orca.races.get("other").again().discard()
    assert orca.races.list() == []

    printed = capsys.readouterr()
    assert (printed.out, "do nothing" in printed.err) == ("", True)
    assert not os.path.exists(address_file(str(home)))


def test_a_wait_prints_who_needs_you(home, repo, capsys):
    question = base64.b64encode(b"Install xgboost?").decode()
    shell_agents(home, asker=f"printf '\\033]7501;state=blocked:msg={question}\\007'; read answer")
    race = orca.race("Lower it", "asker")
    wait_for(lambda: race["asker"].status == "needs_you")
    with pytest.raises(orca.OrcaError, match="still running"):
        race.wait(timeout=0.3)
    assert "asker needs you: Install xgboost?" in capsys.readouterr().out
    orca.terminals.send(race["asker"], "y", enter=True)
    assert race.wait()["asker"].status == "done"


def test_a_lane_s_question_says_how_it_is_answered(home, repo):
    ask = (
        "printf '\\033]7501;state=blocked:kind=permission:msg=T0s/\\007'; read a; echo $a > answer"
    )
    shell_agents(home, asker=ask)
    race = orca.race("Lower it", "asker", name="r")
    lane = race["asker"]
    question = wait_for(lambda: lane.question)
    assert f"agent answer --id {lane.agent} --question {question.id} --approve" in repr(race)
    assert orca.agents.list()[0].worktree_name == "r/asker"
    lane.answer(question, approve=True)
    race.wait()
    assert (Path(lane.path, "answer").read_text(), lane.question) == ("y\n", None)


def test_a_script_that_is_run_again_pays_for_nothing(home, repo, tmp_path):
    shell_agents(home, a=f"echo >> {tmp_path}/paid; echo 'ERROR = 1' > model.py")
    (script := tmp_path / "day.py").write_text("""import jupyter_orca as orca
race = orca.race("Lower it", "a").wait()
race["a"].comment("model.py", "Why?", line=1)
race["a"].send_comments()
race.wait().pick("a")
race = race.again().wait()
race = race.again().wait()
print(race.name)""")
    for _ in range(2):
        assert subprocess.check_output([sys.executable, script], text=True).endswith("lower-it-3\n")
        assert (tmp_path / "paid").read_text() == "\n" * 4
    assert [race.state for race in orca.races.list()] == ["picked", "finished", "finished"]
