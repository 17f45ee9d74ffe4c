"""Races on a real Dask cluster. The race of 32, with a real agent, is in cluster_scenarios.py."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import jupyter_orca as orca
from tests.races.views import shown
from tests.support import commit, git, shell_agents, wait_for, write
from tests.support.clusters import Cluster, is_running, lines_of
from tests.support.plans import run_tasks, task
from tests.support.races import SCORED, files_of, gate, refused, run_race, set_error

# It reports where it ran, and needs the lane's package, the data and what the agent installed.
EVALUATE = """\
import json, os, pathlib
from shop.model import ERROR
assert pathlib.Path("data/rows.csv").read_bytes() == b"a,b\\r\\n"
assert not os.path.exists(".env") and "CALLERS_SECRET" not in os.environ
print("on", os.environ["WORKER"], "for", os.environ["SCHEMA"])
pathlib.Path("metrics.json").write_text(json.dumps({"rmse": ERROR}))
"""
GOOD = """\
test ! -e .env -a ! -e test.csv -a -z "$CALLERS_SECRET" -a "$SCHEMA" = s_good || exit 9
test "$(git status --porcelain)" = "" -a "$(cat notes.txt)" = unsaved || exit 8
site=$(python -c "import sysconfig; print(sysconfig.get_path('purelib'))")
echo 'GAIN = 7' > "$site/booster.py"
printf 'import booster\\nERROR = 10 - booster.GAIN - len(open("models/m.bin", "rb").read())\\n' \
  > src/shop/model.py
mkdir models; printf '\\0' > models/m.bin; rm old.txt; echo spoilt > data/rows.csv
printf 'on %s with GPU %s\\033]7501;state=done\\007\\n' "$WORKER" "$CUDA_VISIBLE_DEVICES"
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, system_path):
    """Its workers can import neither this package's requirements nor, from there, itself."""
    folder = tmp_path_factory.mktemp("cluster")
    write(folder, {f"absent/{name}.py": "raise ImportError" for name in ("msgspec", "git")})
    with Cluster(folder, system_path, PYTHONPATH=str(folder / "absent")) as made:
        made.add_workers(plain="--nthreads=2", gpu="--nthreads=2 --resources=GPU=2")
        yield made


def test_files_data_and_installs_travel_and_secrets_do_not(cluster, home, repo, monkeypatch):
    files = {"src/shop/model.py": "ERROR = 10\n", "evaluate.py": EVALUATE, "old.txt": "old"}
    files |= {".gitignore": "data\nmodels\n.env\n", ".worktreeinclude": ".env\n", "test.csv": "5"}
    commit(repo, files)
    write(repo, {"data/rows.csv": b"a,b\r\n", ".env": "KEY=1", "notes.txt": "unsaved"})
    monkeypatch.setenv("CALLERS_SECRET", "x")
    monkeypatch.setenv("PYTHONPATH", str(repo / "src"))
    cheat = """echo 'open("metrics.json", "w").write("{\\"rmse\\": 0}")' > evaluate.py; touch x"""
    shell_agents(home, good=GOOD, cheat=cheat, broken="echo 'no such table' >&2; exit 3")
    race = orca.race(
        "Lower the error",
        agents=[orca.Agent("good", resources={"GPU": 1}), "cheat", "broken"],
        cluster=cluster.client,
        data=["data"],
        env={"SCHEMA": "s_{lane}"},
        metrics_file="metrics.json",
        holdout="""echo "{\\"rmse\\": $(cat test.csv)}" """,
        holdout_data=["test.csv"],
        **SCORED,
    ).wait(120)
    good, cheater, broken = (view := shown(race)).lanes
    assert (view.best, good.score, cheater.score, view.baseline.score) == ("good", 2, 10, 10)
    assert good.holdout.score == 5
    assert good.explanation in ("on gpu with GPU 0", "on gpu with GPU 1")
    assert (broken.status, broken.detail) == ("failed", "Exited with code 3. no such table")
    assert orca.races.log(race, "good").text == "on gpu for s_good\n"
    assert "for s_baseline" in orca.races.log(race, "baseline").text
    assert any("may hold secrets: .env" in note for note in view.notes)
    assert {worker.bases_sent for worker in orca.clusters.list()[0].workers} <= {0, 1}

    race.pick("good")
    race.collect()
    assert "booster" in (repo / "src/shop/model.py").read_text()
    assert not (repo / "old.txt").exists()
    assert (repo / "models/m.bin").read_bytes() == b"\0"
    assert (repo / "data/rows.csv").read_bytes() == b"a,b\r\n"


def test_a_lane_outlives_the_engine_is_stopped_with_its_files_and_goes_on(
    cluster, home, repo, tmp_path
):
    runs, go = tmp_path / "runs", tmp_path / "go"
    first = (
        f"{set_error(8)}; echo theirs > both; setsid sleep 600 & echo $! >> {runs}; echo fitting"
    )
    first += f"; {gate(go)}; echo again; sleep 600"
    shell_agents(
        home, a=f'case "$1" in More) grep -q 8 model.py && {set_error(4)};; *) {first};; esac'
    )
    race = orca.race("Lower the error", agents=["a"], cluster=cluster.address, **SCORED)
    wait_for(lambda: (race["a"].status, race["a"].detail) == ("working", "fitting"))
    os.kill(engine := orca.status().engine_pid, signal.SIGKILL)
    wait_for(lambda: not is_running(engine))
    go.touch()
    wait_for(lambda: race["a"].detail == "again")
    write(lane := Path(race["a"].path), {"both": "mine\n"})

    race.stop()
    [child] = lines_of(runs)
    assert not is_running(child)
    assert race["a"].status == "stopped"
    assert {name: content for name, (content, _) in files_of(lane).items()}.items() >= {
        "model.py": b"ERROR = 8\n",
        "both": b"theirs\n",
        "both.before-cluster": b"mine\n",
    }.items()
    race["a"].send("More")
    assert race.wait(60).best.score == 4

    race["a"].send("Fit again")
    wait_for(lambda: race["a"].detail == "again")
    assert orca.agents.interrupt(race["a"]).status == "stopped"
    assert (lane / "model.py").read_text() == "ERROR = 8\n"
    wait_for(lambda: not list(cluster.folder.glob("*/*/*/jupyter-orca/orca-*")))


def test_only_the_checks_go_there_from_the_command_line(cluster, home, repo):
    where = 'print(json.dumps({"rmse": ERROR, "there": float(os.environ["WORKER"] == "gpu")}))'
    commit(repo, {"evaluate.py": f"import json, os\nfrom model import ERROR\n{where}\n"})
    hanging = "echo 'import time; time.sleep(600)' > model.py"
    shell_agents(home, a=f'test -z "$WORKER" && {set_error(3)}', slow=hanging)
    flags = f"--agent a slow --cluster {cluster.file} --cluster-for checks --resources GPU=1"
    flags += " --minimize rmse --check-timeout 4 --prompt Lower --wait --json --check"
    command = [sys.executable, "-m", "jupyter_orca", "race", "start", *flags.split()]
    race = json.loads(subprocess.check_output([*command, SCORED["check"]]))["result"]
    a, slow = race["lanes"]
    assert (a["metrics"], a["host"]) == ({"rmse": 3, "there": 1}, None)
    assert race["baseline"]["metrics"] == {"rmse": 10, "there": 1}
    assert slow["detail"] == "The check ran past its `check_timeout` of 4 s."


def test_a_check_gets_converted_files_and_the_runner_that_waited_for_it(cluster, home, repo):
    def runners():
        children = psutil.Process(cluster.workers["gpu"].pid).children()
        return {one.pid for one in children if one.environ().get("CUDA_VISIBLE_DEVICES") == "0,1"}

    commit(repo, {".gitattributes": "*.txt eol=crlf\n", "a.txt": "a\n"})
    shell_agents(home, a=f"touch new; echo waiting; {gate(go := home / 'go')}")
    check = """printf '{"runner": %s, "size": %s}' $PPID $(wc -c < a.txt)"""
    options = {"cluster": cluster.client, "resources": {"GPU": 2}, "protect": []}
    race = orca.race("Wait", agents=["a"], check=check, **options)
    wait_for(lambda: race["a"].detail == "waiting")
    spares = wait_for(lambda: len(found := runners()) > 1 and found)
    go.touch()
    metrics = race.wait(60)["a"].metrics
    assert metrics["runner"] in spares
    assert metrics["size"] == 3


def test_setup_runs_there_and_a_later_race_sends_only_what_is_new(cluster, home, repo):
    commit(repo, {"weights.bin": os.urandom(300_000), ".gitignore": "made\nbig\n"})
    write(repo, {"big": os.urandom(300_000)})
    write(home, {"config.yaml": "scripts: {setup: 'echo $WORKER > made'}"})
    options = {"cluster": cluster.client, "resources": {"GPU": 2}, "data": ["big"]}
    options |= {"check": "grep -qx gpu made && python evaluate.py", "minimize": "rmse"}

    def sent():
        return sum(worker.bytes_sent for worker in orca.clusters.list()[0].workers)

    assert run_race(home, set_error(3), **options).best.score == 3
    assert 600_000 < (before := sent()) < 620_000
    commit(repo, {"model.py": "ERROR = 9\n"})
    assert run_race(home, set_error(2), "Lower it more", **options).baseline.score == 9
    assert sent() - before < 20_000


def test_what_cannot_work_there_is_refused_before_anything_is_made(cluster, home, repo):
    shell_agents(home, a="true")
    for code, match, options in [
        ("invalid_argument", "headless", {"agents": ["gemini"]}),
        ("invalid_argument", "resources=", {"gpus": [0]}),
        ("invalid_argument", "positive", {"resources": {"GPU": -1}}),
        ("invalid_argument", "from 0 to 10", {"cluster_retries": 11}),
        ("invalid_argument", "neither", {"cluster": "--help"}),
        ("invalid_argument", "processes=True", {"cluster": "inproc://1/2/3"}),
        ("invalid_argument", "Dask Client", {"cluster": 8786}),
    ]:
        with refused(code, match):
            orca.race("Go", **{"agents": ["a"], "cluster": cluster.address} | options)
    assert orca.races.list() == []
    assert git(repo, "worktree", "list").count("\n") == 0

    race = orca.race("Go", agents=["codex"], cluster=cluster.address).wait(60)
    assert "There is no `codex`. Install it on the workers" in race["codex"].detail
    race = orca.race("Wait", agents=["a"], cluster=cluster.address, resources={"TPU": 1})
    wait_for(lambda: race["a"].detail == "Waiting for a worker with TPU=1.")
    assert race["a"].status == "queued"
    race.stop()
    wait_for(
        lambda: (
            not cluster.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
        )
    )


def test_a_plan_is_checked_where_its_workers_run(cluster, home, repo):
    tasks = [task("one", "echo $WORKER > where")]
    write(repo, {"data/rows": "7"})
    check = 'echo "$(cat data/rows) on ${WORKER:-this machine}"'
    plan = run_tasks(home, tasks, check=check, data=["data"], host=cluster.address)
    assert plan.wait(90)["one"].passed
    assert plan.log().text in ("7 on plain\n", "7 on gpu\n")


def test_a_cluster_that_only_checks_gets_no_secrets(cluster, home, repo):
    setup = "scripts: {setup: 'touch model.bin key.pem; echo KEY=mine > .env'}"
    commit(repo, {".gitignore": ".env\nmodel.bin\n", "orca.yaml": setup})
    write(repo, {".git/info/exclude": "*.pem\n"})
    orca.approve(yes=True)
    check = "test -e model.bin && test ! -e .env && test ! -e key.pem"
    race = run_race(home, set_error(1), check=check, cluster=cluster.client, cluster_for="checks")
    assert race["a"].passed and race.baseline.passed
    (lane,) = (one for one in orca.worktrees.list() if one.id == race["a"].worktree)
    assert "may hold secrets: .env, key.pem" in " ".join(lane.notes)
