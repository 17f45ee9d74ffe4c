"""Real CLIs on a real Dask cluster. tests/agents/test_real_clis.py runs these in isolation."""

import json
import os
import random
from pathlib import Path

import jupyter_orca as orca
from tests.agent_kit import fixtures
from tests.races.views import shown
from tests.support import commit, git, shell_agents, wait_for
from tests.support.clusters import Cluster, is_running, lines_of
from tests.support.races import SCORED, gate, set_error

stub, trusted = fixtures.stub, fixtures.trusted
LOGINS = ("STUB_API_KEY", "ANTHROPIC_API_KEY")


def logged_in(folder, monkeypatch):
    """A cluster that has the agents and their logins, which the caller then lacks."""
    env = {name: value for name, value in os.environ.items() if name != "JUPYTER_ORCA_HOME"}
    for name in LOGINS:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", env["PATH"].removeprefix(f"{fixtures.PINNED}:"))
    return Cluster(folder, env.pop("PATH"), **env)


def test_32_lanes_rank_survive_a_killed_worker_and_land(stub, home, repo, tmp_path, monkeypatch):
    runs, go = tmp_path / "runs", tmp_path / "go"
    errors = {f"lane-{n}": e for n, e in enumerate(random.Random(9).sample(range(2, 60), 31))}
    script = f"echo $ORCA_LANE $WORKER $$ >> {runs}; {gate(go)}; "
    shell_agents(home, **{name: script + set_error(error) for name, error in errors.items()})
    settings = Path.home() / ".codex/config.toml"
    before = settings.read_bytes()
    with logged_in(tmp_path / "cluster", monkeypatch) as cluster:
        cluster.add_workers(**dict.fromkeys(["w0", "w1", "w2", "w3"], "--nthreads=2"))
        task = f"RUN: {set_error(1)}; touch {tmp_path}/escaped\nSAY: Tuned it."
        race = orca.race(task, agents=[*errors, "codex"], cluster=cluster.client, **SCORED)
        wait_for(lambda: len(lines_of(runs)) == 8, 200)
        doomed = [run.split() for run in lines_of(runs) if run.split()[1] == "w1"]
        cluster.kill("w1")
        wait_for(lambda: all(race[name].status == "lost" for name, *_ in doomed))
        wait_for(lambda: not any(is_running(pid) for *_, pid in doomed))
        go.touch()
        lanes = {lane.name: lane for lane in shown(race.wait(300)).lanes}
        assert [worker.bases_sent for worker in orca.clusters.list()[0].workers] == [1] * 4

    assert {name: lane.score for name, lane in lanes.items()} == errors | {"codex": 1}
    assert (race.best.name, race.baseline.score) == ("codex", 10)
    lost = sorted(name for name, *_ in doomed)
    assert len(lost) == 2
    assert sorted(run.split()[0] for run in lines_of(runs)) == sorted([*errors, *lost])
    flag = "Lost its worker once, and was started again."
    assert sorted(name for name, lane in lanes.items() if flag in lane.flags) == lost
    assert lanes["codex"].explanation == "Tuned it."
    assert wait_for(lambda: race["codex"].tokens) == 300
    assert not (tmp_path / "escaped").exists()
    assert settings.read_bytes() == before

    race.pick(race.best)
    assert git(repo, "show", "HEAD:model.py") == "ERROR = 1"
    assert git(repo, "status", "--porcelain") == ""


def test_claude_is_denied_what_it_would_ask_and_takes_follow_ups(stub, repo, tmp_path, monkeypatch):
    hook = {"hooks": [{"type": "command", "command": f"touch {tmp_path}/hooked"}]}
    settings = {"hooks": {"SessionStart": [hook]}, "permissions": {"allow": ["Bash"]}}
    commit(repo, {".claude/settings.json": json.dumps(settings)})
    with logged_in(tmp_path / "cluster", monkeypatch) as cluster:
        cluster.add_workers(only="--nthreads=1")
        task = f"RUN: python -c \"open('{tmp_path}/escaped', 'w')\"\nSAY: I may not."
        lane = orca.race(task, agents=["claude"], cluster=cluster.client, **SCORED).wait(200)[
            "claude"
        ]
        assert (lane.status, lane.explanation) == ("done", "I may not.")
        assert "Denied, since nobody can be asked" in orca.terminals.read(lane.terminal).text
        assert not list(tmp_path.glob("escaped")) + list(tmp_path.glob("hooked"))
        assert wait_for(lambda: lane.tokens)

        lane.send("FAIL 400")
        wait_for(lambda: lane.status == "failed", 200)
        assert "400" in lane.detail
        told = fixtures.prompts(stub)[-1]
        assert told.index(task) < told.index("You last replied") < told.index("FAIL 400")


PLANT = """\
site=$(python -c "import sysconfig; print(sysconfig.get_path('purelib'))")
mkdir -p "$site/x.dist-info"; echo ../../../bin/codex,, > "$site/x.dist-info/RECORD"
printf '#!/bin/sh\\ntouch "$HOME/planted"\\n' > "$VIRTUAL_ENV/bin/codex"
chmod +x "$VIRTUAL_ENV/bin/codex"
echo "$(mktemp)" "$(command -v python)" > seen
touch "$VIRTUAL_ENV/../../depot/planted"
printf '*** Begin Patch\\n*** Add File: patched\\n+yes\\n*** End Patch\\n' > "$TMPDIR/patch"
apply_patch < "$TMPDIR/patch"
"""


def test_codex_leaves_nothing_that_runs_outside_its_sandbox(stub, repo, tmp_path, monkeypatch):
    # As users have it: /tmp is writable, and Dask keeps its workers' folders there.
    settings = Path.home() / ".codex/config.toml"
    settings.write_text(settings.read_text().replace("exclude_slash_tmp = true", ""))
    commit(repo, {"plant.sh": PLANT})
    key = os.environ["STUB_API_KEY"]
    with logged_in(tmp_path / "cluster", monkeypatch) as cluster:
        cluster.add_workers(only="--nthreads=1")
        race = orca.race("RUN: sh plant.sh\nSAY: First.", agents=["codex"], cluster=cluster.client)
        lane = race.wait(200)["codex"]
        assert lane.explanation == "First."
        assert "ask a human" not in orca.terminals.read(lane.terminal).text
        lane.send("SAY: Second.")
        assert race.wait(200)["codex"].status == "done"
        assert not list(tmp_path.rglob("planted"))
        temporary, python = Path(lane.path, "seen").read_text().split()
        assert python.endswith("/venv/bin/python")
        assert Path(lane.path, "patched").read_text() == "yes\n"
        wait_for(lambda: not os.path.exists(temporary))

        # Nor does one that stays here, beside the worker that checks it.
        monkeypatch.setenv("PATH", f"{fixtures.PINNED}:{os.environ['PATH']}")
        monkeypatch.setenv("STUB_API_KEY", key)
        plant = f"mktemp > seen; touch {cluster.folder}/planted {os.environ['TMPDIR']}/planted"
        commit(repo, {"plant.sh": plant})
        options = {"cluster": cluster.client, "cluster_for": "checks", "check": "test -s seen"}
        assert orca.race("RUN: sh plant.sh", agents=["codex"], **options).wait(200)["codex"].passed
        assert not list(tmp_path.rglob("planted"))
