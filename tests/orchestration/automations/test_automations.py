import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil

import jupyter_orca as orca
from jupyter_orca.api.home import AGENT_VARIABLE
from jupyter_orca.terminals.processes import is_alive
from tests.conversations import scripted_claude as claude
from tests.support import commit, shell_agents, wait_for, write
from tests.support.jupyter import Jupyter
from tests.support.races import SCORED, gate, refused, set_error

COMMAND = [sys.executable, "-m", "jupyter_orca"]
EVERY_SECOND = "FREQ=SECONDLY"


def cli(*words):
    done = subprocess.run([*COMMAND, "automations", *words, "--json"], capture_output=True)
    return json.loads(done.stdout)["result"]


def statuses(name):
    return [run.status for run in reversed(orca.automations.runs(name))]


def run_now(name):
    return orca.automations.wait(orca.automations.run(name), timeout=60)


def kill_engine():
    engine = psutil.Process(orca.status().engine_pid)
    engine.kill()
    wait_for(lambda: not is_alive(engine))


def make_overdue(home, seconds):
    """With no engine running: as if none had run for that long."""
    with closing(sqlite3.connect(home / "state.sqlite")) as database, database:
        change = "json_set(record, '$.next_at', ?)"
        database.execute(f"UPDATE automations SET record = {change}", [time.time() - seconds])


def test_the_commands_with_a_prompt_and_a_race(repo, home, monkeypatch):
    shell_agents(home, a='echo "$1 $SECRET"; touch made', good=set_error(1), bad="exit 3")
    monkeypatch.setenv("SECRET", "from the maker")
    words = ["--name", "Triage", "--prompt", "$(x) Sort", "--provider", "a", "--trigger", "weekly"]
    made = cli("create", *words, "--day", "5", "--time", "7:30", "--timezone", "Asia/Tokyo")
    monkeypatch.delenv("SECRET")
    assert made["schedule"] == "Every Friday at 07:30 (Asia/Tokyo)"
    assert made["upcoming"][1] - made["upcoming"][0] == 7 * 86400
    edited = cli("edit", made["id"], "--schedule", "daily", "--disabled", "--precheck", "false")
    assert (edited["schedule"], edited["upcoming"]) == ("Every day at 07:30 (Asia/Tokyo)", [])
    run = cli("run", "Triage", "--wait")
    assert (run["status"], run["output"]) == ("completed", "$(x) Sort from the maker")
    [worktree] = orca.worktrees.list()
    assert (worktree.id, Path(worktree.path, "made").exists()) == (run["worktree"], True)
    assert cli("runs", "--id", made["id"]) == [cli("show", made["id"])["last_run"]] == [run]
    for words in (["list"], ["show", "Triage"], ["runs"]):
        shown = subprocess.check_output([*COMMAND, "automations", *words], text=True)
        assert ("completed" in shown, "triage" in shown.lower()) == (True, True)

    orca.automations.edit("Triage", agents=["good", "bad"], **SCORED)
    raced = run_now("Triage")
    assert (raced.status, orca.races.get(raced.race).best.name) == ("completed", "good")
    orca.automations.edit("Triage", agents=[], provider="bad")
    failed = run_now("Triage")
    assert (failed.status, "code 3" in failed.detail) == ("failed", True)

    write(home, {"config.yaml": ""})
    assert run_now("Triage").status == "skipped_unavailable"
    assert orca.automations.edit("Triage", enabled=True).upcoming
    cli("remove", made["id"])
    assert (orca.automations.list(), len(orca.worktrees.list())) == ([], 4)


def test_bad_settings_and_agents_are_refused(repo, home, monkeypatch):
    shell_agents(home, a="true")
    good = {"name": "one", "prompt": "Work", "provider": "a", "trigger": "daily"}
    orca.automations.create(**good | {"name": "taken"})
    for code, message, fields in [
        ("conflict", "already", {"name": "taken"}),
        ("invalid_argument", "`trigger`", {"trigger": None}),
        ("invalid_argument", "`prompt` or a `recipe`", {"prompt": " "}),
        ("invalid_argument", "is for a race", {"minimize": "rmse"}),
        ("invalid_argument", "needs a `workspace`", {"reuse_session": True}),
        ("invalid_argument", "from 0.1 to 600", {"precheck_timeout": 601}),
        ("invalid_argument", "no branch", {"base_branch": "nothing"}),
        ("missing_agent", "no agent named", {"provider": "nobody"}),
        ("missing_agent", "no agent named", {"provider": None, "agents": ["a", "nobody"]}),
        ("not_found", "no host", {"host": "nowhere"}),
    ]:
        with refused(code, message):
            orca.automations.create(**good | fields)
    assert [one.name for one in orca.automations.list()] == ["taken"]
    monkeypatch.setenv(AGENT_VARIABLE, "agent_1")
    for act in (orca.automations.run, orca.automations.remove, orca.automations.edit):
        with refused("forbidden", "Only the user"):
            act("taken")
    with refused("forbidden", "Only the user"):
        orca.automations.create(**good)


def test_a_schedule_with_a_precheck_never_overlaps_or_repeats(repo, home, tmp_path):
    shell_agents(home, a=f"echo >> {tmp_path}/paid; {gate(tmp_path / 'go')}")
    precheck = "echo Nothing new; test -e news"
    orca.automations.create("watch", "Work", "a", EVERY_SECOND, precheck=precheck)
    wait_for(lambda: "skipped_precheck" in statuses("watch"))
    assert orca.automations.runs("watch")[-1].output == "Nothing new"
    (repo / "news").touch()
    wait_for(lambda: (tmp_path / "paid").exists())
    with refused("refused", "isn't over"):
        orca.automations.run("watch")
    kill_engine()
    wait_for(lambda: statuses("watch")[-1] == "skipped_overlap")
    orca.automations.edit("watch", disabled=True)
    (tmp_path / "go").touch()
    wait_for(lambda: "completed" in statuses("watch"))
    due = [run.scheduled_at for run in orca.automations.runs("watch")]
    assert ((tmp_path / "paid").read_text(), len(due)) == ("\n", len(set(due)))


def test_downtime_is_made_up_once_and_without_stored_secrets(repo, home, monkeypatch):
    shell_agents(home, a='echo "[$SECRET] $CODEX_HOME"')
    with monkeypatch.context() as maker:
        maker.setenv("SECRET", "hunter2")
        maker.setenv("CODEX_HOME", "/work-login")
        # Half an hour from now, so that none is due while the test runs.
        hourly = {"trigger": "hourly", "time": f"00:{(time.gmtime().tm_min + 30) % 60:02}"}
        orca.automations.create("late", "Work", "a", timezone="UTC", **hourly)
        orca.automations.create("lost", "Work", "a", **hourly, missed_run_grace_minutes=5)
    orca.shutdown(terminals=True)
    assert not [
        file for file in home.rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()
    ]
    make_overdue(home, 9 * 3600)
    wait_for(lambda: (statuses("late"), statuses("lost")) == (["completed"], ["skipped_missed"]))
    [run] = orca.automations.runs("late")
    assert (run.cause, run.output) == ("catch_up", "[] /work-login")
    assert 0 < time.time() - run.scheduled_at < 3600
    assert "variables were lost" in run.notes[0]
    write(home, {"config.yaml": "fleet: {restarts: 0}"})
    shell_agents(home, a='test -n "$SECRET"')
    assert "code 1. Your variables were lost" in run_now("late").detail


def test_what_the_repository_has_changed_since_runs_only_once_approved(repo, home, tmp_path):
    shell_agents(home, a=set_error(3))
    write(repo, {".gitignore": "data", "data/rows": "1", "orca.yaml": "race: {check: 'true'}"})
    orca.approve(yes=True)
    options = {"trigger": "daily", "disabled": True, "data": ["data"]}
    orca.automations.create("race", "Work", agents=["a"], **options)
    orca.automations.create("prompt", "Work", "a", **options)

    shell_agents(home, a="echo 2 >> data/rows; cat data/rows .gitignore > seen")
    ran = f"touch {tmp_path}/ran"
    write(repo, {"orca.yaml": f"race: {{check: {ran}}}\nscripts: {{setup: {ran}}}"})
    for name in ("race", "prompt"):
        assert ((run := run_now(name)).status, "approve" in run.detail) == ("dispatch_failed", True)
    assert not (tmp_path / "ran").exists()

    orca.approve(yes=True)
    lane = orca.races.get(run_now("race").race)["a"]
    assert (lane.passed, Path(lane.path, "seen").read_text()) == (True, "12\ndata")
    run_now("prompt")
    assert (repo / "data/rows").read_text() == "1"


def test_a_workspace_keeps_its_conversation_and_unused_worktrees_go(repo, home):
    claude.install(home)
    worktree = orca.worktrees.create("desk")
    options = {"trigger": "daily", "disabled": True}
    orca.automations.create("notes", "Sum up", **options, workspace="desk", reuse_session=True)
    first, second = run_now("notes"), run_now("notes")
    assert (second.agent, second.worktree) == (first.agent, worktree.id)
    assert (second.output, second.tokens["input"], len(claude.launches())) == ("Sum up", 120, 1)
    orca.automations.edit("notes", fresh_session=True)
    assert run_now("notes").agent != first.agent

    shell_agents(home, a='[ -e "$HOME/once" ] || touch "$HOME/once" work; false')
    write(home, {"config.yaml": (home / "config.yaml").read_text() + "fleet: {restarts: 0}"})
    orca.automations.create("look", "Look", "a", **options)
    runs = [run_now("look") for _ in range(7)]
    kept = [worktree.id, *(run.worktree for run in (runs[0], *runs[2:]))]
    wait_for(lambda: sorted(one.id for one in orca.worktrees.list()) == sorted(kept))


def test_a_worktree_whose_only_work_is_among_its_data_stays(repo, home):
    commit(repo, {".gitignore": "data/\n"})
    write(repo, {"data/rows.csv": "1"})
    shell_agents(home, a='[ -e "$HOME/once" ] || touch "$HOME/once" data/extract.csv')
    orca.automations.create("pull", "Pull", "a", trigger="daily", disabled=True, data=["data"])
    runs = [run_now("pull") for _ in range(2)]
    write(repo, {"data/rows.csv": "the user's own change"})
    runs += [run_now("pull") for _ in range(5)]
    kept = [run.worktree for run in (runs[0], *runs[2:])]
    wait_for(lambda: sorted(one.id for one in orca.worktrees.list()) == sorted(kept))


def test_results_and_idle_lanes_do_not_pile_up(repo, home):
    claude.install(home)
    orca.automations.create("tune", "Tune", trigger=EVERY_SECOND, agents=["claude"], max_backlog=2)

    def races():
        return [orca.races.get(run.race) for run in orca.automations.runs("tune") if run.race]

    wait_for(lambda: "skipped_backlog" in statuses("tune"))
    newer, older = races()
    wait_for(lambda: [a.id for a in orca.agents.list() if a.running] == [newer["claude"].agent])
    assert orca.races.get(older.name)["claude"].status == "done"
    older.discard()
    wait_for(lambda: statuses("tune").count("completed") == 3)
    wait_for(lambda: statuses("tune")[-1] == "skipped_backlog")
    assert len(races()) == 3


def test_serve_runs_them_and_takes_over_again_after_jupyter(repo, home, tmp_path):
    shell_agents(home, a=f'echo "$KEY" >> {tmp_path}/ran')
    orca.automations.create("tick", "Work", "a", "hourly", disabled=True)
    orca.shutdown(terminals=True)
    assert orca.status().headless
    environment = os.environ | {"KEY": "the service's"}
    with subprocess.Popen([*COMMAND, "serve"], env=environment, stdout=subprocess.PIPE) as serving:
        try:
            assert serving.stdout.readline().startswith(b"Serving")
            second = subprocess.run([*COMMAND, "serve"], capture_output=True, text=True)
            assert "already" in second.stderr
            with Jupyter(repo, tmp_path / "log") as server:
                wait_for(lambda: server.call("status")["engine_pid"] == server.process.pid)
            wait_for(lambda: orca.status().engine_pid == serving.pid)
            orca.automations.edit("tick", trigger=f"{EVERY_SECOND};COUNT=1", enabled=True)
            wait_for(lambda: statuses("tick") == ["completed"])
            assert (tmp_path / "ran").read_text() == "the service's\n"
        finally:
            serving.send_signal(signal.SIGTERM)
    assert serving.returncode == 0


def test_a_recipe_that_a_kill_interrupts_is_started_once(repo, home, tmp_path):
    shell_agents(home, a=f'set -- $1; echo "$2" >> {tmp_path}/paid; touch "$2"')
    recipe = (
        "inputs: {table: {description: Which}}\ntasks:\n- {name: look, spec: 'Look {{table}} x'}\n"
    )
    write(home, {"recipes/audit.yaml": recipe})
    options = {"recipe": "audit", "agents": ["a"], "trigger": "daily", "disabled": True}
    with refused("invalid_argument", "table"):
        orca.automations.create("audit", **options)
    orca.automations.create("audit", **options, inputs={"table": "sales"})
    orca.automations.create("race", "Try race x", agents=["a"], trigger="daily", disabled=True)
    started = [run_now("audit"), run_now("race")]
    orca.shutdown()
    # As a kill leaves them that comes after the start, and before its record.
    with closing(sqlite3.connect(home / "state.sqlite")) as database, database:
        change = "json_set(record, '$.status', 'dispatching', '$.plan', NULL, '$.race', NULL)"
        database.execute(f"UPDATE firings SET record = {change}")
    again = [orca.automations.wait(run, timeout=60) for run in started]
    assert [(run.status, run.plan, run.race) for run in again] == [
        ("completed", run.plan, run.race) for run in started
    ]
    assert (tmp_path / "paid").read_text() == "sales\nrace\n"
