"""Refining, later rounds, and what stays of a race."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jupyter_orca as orca
from jupyter_orca.api.errors import OrcaError
from tests.races.views import shown
from tests.support import commit, git, shell_agents, wait_for, write
from tests.support.races import SCORED, gate, hook, refused, run_race, set_error, state_of

INSTALL = """
site=$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
mkdir "$site/boost-1.2.dist-info"; echo 'GAIN = 1' > "$site/boost.py"
printf 'Name: boost\\nVersion: 1.2\\n' > "$site/boost-1.2.dist-info/METADATA"
"""
# Each run scores a little lower, as timings may.
DRIFTING = """
import json, os, model
with open(os.environ["RUNS"], "a") as runs:
    runs.write(".")
    print(json.dumps({"rmse": model.ERROR - runs.tell() / 100}))
"""


def lower(floor):
    """Takes 3 off the error that it finds, down to the floor."""
    return set_error(f"'$(python -c 'import model; print(max({floor}, model.ERROR - 3))')'")


def test_refining_sends_each_lane_its_own_score(repo, home):
    scripts = {"a": lower(0), "b": set_error(12)}
    race = run_race(home, scripts, criteria=["Keep the API"], tags=["tuning"], **SCORED)
    for _ in range(2):
        orca.races.refine(race, "Try harder", key="cell 1")
        race.wait(60)
    first, second = (prompt.text for prompt in orca.races.prompts(race, "a"))
    assert "Acceptance criteria:\n- Keep the API" in first
    assert "Your files score rmse = 7. That beats" in second
    assert "Try harder" in second
    assert "rmse = 12. That is worse" in orca.races.prompts(race, "b")[1].text
    assert [point.score for point in race["a"].history] == [7, 4]
    assert race["a"].seconds > 0
    assert race.tags == ["tuning"]


def test_a_later_round_builds_on_the_best_and_lands_the_whole_change(repo, home):
    commit(repo, {".gitignore": "*.pkl\n", "old.py": ""})
    write(repo, {"mine.txt": "uncommitted"})
    before = state_of(repo)
    first = f"{INSTALL}echo 1 > m.pkl; rm old.py; touch new.py; echo >> evaluate.py; {lower(0)}"
    race = run_race(home, {"a": first, "b": set_error(9)}, **SCORED)
    shell_agents(home, heir=f"python -c 'import boost' && test -e m.pkl && {lower(0)}")
    orca.races.next_round(race, "Go on", agents=["heir"])
    race.wait(60)
    heir = race["heir-r2"]
    assert (race.best, heir.score, heir.parent, race.baseline.score) == (heir, 4, "a", 10)
    assert "They score rmse = 7" in orca.races.prompts(race, "heir-r2")[0].text

    race.pick(heir)
    changed = git(repo, "show", "--name-only", "--no-renames", "--format=").split()
    assert changed == ["model.py", "new.py", "old.py"]
    assert race.modules == [str(repo / path) for path in changed]
    assert (race.packages, race.install_commands) == (["boost==1.2"], ["pip install boost==1.2"])
    assert race.artefacts == ["m.pkl"]
    race.undo()
    assert state_of(repo) == before

    write(Path(race["b"].path), {"late.txt": "after its score\n"})
    race.discard()
    orca.trash.empty()
    orca.shutdown()
    git(repo, "gc", "-q", "--prune=now")
    assert [lane.score for lane in race.lanes] == [7, 9, 4]
    assert [file.path for file in race["b"].diff().files] == ["late.txt", "model.py"]
    assert '"rmse": 4' in heir.log().text
    assert len(orca.races.prompts(race)) == 3
    assert not any(name in os.listdir(home / "races" / race.id) for name in ("data", "work"))


def test_rounds_go_on_unattended_across_engines_while_the_score_improves(repo, home, tmp_path):
    shell_agents(home, a=f"{gate(tmp_path / 'go')}; {lower(5)}")
    race = orca.race("Lower it", agents=["a"], rounds=9, **SCORED)
    wait_for(lambda: race["a"].status == "working")
    with refused("refused", r"a \(working\)"):
        orca.races.next_round(race)
    orca.shutdown()
    (tmp_path / "go").touch()
    race.wait(90)
    view = shown(race)
    assert [(lane.name, lane.score) for lane in view.lanes] == [("a", 7), ("a-r2", 5), ("a-r3", 5)]
    assert view.best == "a-r2"
    assert "round 3 did not improve" in view.summary


def test_a_round_by_hand_restarts_no_others_and_an_idle_heir_wins_nothing(repo, home, tmp_path):
    commit(repo, {"evaluate.py": DRIFTING})
    scored = SCORED | {"env": {"RUNS": str(tmp_path / "runs")}}
    shell_agents(home, a=lower(7), idle="true", b=lower(0))
    race = orca.race("Lower it", ["a"], rounds=9, **scored).wait(90)
    assert ([lane.name for lane in race.lanes], race.best.name) == (["a", "a-r2"], "a")
    race.next_round(agents=["idle"]).wait(60)
    assert {s.agent: s.wins for s in orca.leaderboard()[0].agents} == {"a": 1, "idle": 0}
    race.next_round(agents=["b"]).wait(90)
    assert (race.round, race.best.name) == (4, "b-r4")


def test_a_round_that_is_stopped_or_killed_while_it_is_made_starts_once(repo, home, tmp_path):
    race = run_race(home, f"echo >> {tmp_path}/paid; {lower(0)}", **SCORED)
    hook(repo, "post-checkout", f"touch {tmp_path}/begun; {gate(tmp_path / 'go')}")
    for interrupt in (race.stop, lambda: os.kill(orca.status().engine_pid, signal.SIGKILL)):
        for name in ("begun", "go"):
            (tmp_path / name).unlink(missing_ok=True)
        with ThreadPoolExecutor() as threads:
            call = threads.submit(orca.races.next_round, race, key="cell")
            wait_for((tmp_path / "begun").exists)
            interrupt()
            (tmp_path / "go").touch()
            assert isinstance(call.exception(), OrcaError)
        assert len(race.lanes) == len(orca.worktrees.list()) == 1
    for _ in range(2):
        orca.races.next_round(race, key="cell")
    assert [lane.score for lane in race.wait(60).lanes] == [7, 4]
    assert (tmp_path / "paid").read_text() == "\n\n"


def test_running_a_script_again_sends_nothing_twice(repo, home):
    shell_agents(home, a=lower(0))
    script = f"""import jupyter_orca as orca
race = orca.race("Lower it", ["a"], **{SCORED}).wait()
race["a"].send("More")
race.wait().pick(race.best)"""
    for _ in range(2):
        subprocess.run([sys.executable, "-c", script], check=True)
    assert (repo / "model.py").read_text() == "ERROR = 4.0\n"


def test_rounds_end_at_their_number_or_without_a_best_lane(repo, home):
    assert len(run_race(home, lower(0), rounds=2, **SCORED).lanes) == 2
    race = run_race(home, set_error(11), rounds=3, **SCORED)
    assert len(race.lanes) == 1
    with refused("refused", "No lane beat the baseline"):
        orca.races.next_round(race)
    with refused("invalid_argument", "needs a score"):
        run_race(home, "true", rounds=2)


def test_an_agent_gains_nothing_from_a_race_that_the_user_began(repo, home, monkeypatch):
    race = run_race(home, set_error(1), trust="full", **SCORED)
    monkeypatch.setenv("ORCA_AGENT_ID", "agent_1")
    with refused("forbidden", "full trust"):
        orca.races.again(race.id)
    with refused("forbidden", "full trust"):
        orca.races.next_round(race.id, agents=["a"])
    with refused("forbidden", "full trust"):
        orca.races.next_round(race.id, agents=["a:trust=full"])
    with refused("forbidden", "choose an account"):
        orca.races.next_round(race.id, agents=["a:trust=suggest,account=work"])
