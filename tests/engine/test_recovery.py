"""The engine is killed in mid-operation, by a git hook or a check that it is running."""

import os
import signal
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import psutil
import pytest

import jupyter_orca as orca
from jupyter_orca.terminals.processes import is_alive
from tests.support import git, shell_agents, wait_for, write
from tests.support.races import SCORED, gate, hook, refused, run_race, set_error, state_of


def kill_engine_in(repo, name, then="true"):
    return hook(repo, name, f'rm "$0"; kill -9 {orca.status().engine_pid}; {then}')


def test_a_landing_killed_before_its_commit_is_rolled_back(repo, home):
    race = run_race(home, f"{set_error(3)}; mkdir new; touch new/file; rm evaluate.py")
    before = state_of(repo)
    kill_engine_in(repo, "pre-commit", "exit 1")
    with refused("unavailable", "outcome is unknown"):
        race.pick("a")
    assert state_of(repo) != before
    assert orca.races.show(race.id).state == "finished"
    assert state_of(repo) == before
    race.pick("a")
    assert (repo / "new/file").exists()


def test_a_pick_that_could_not_even_be_rolled_back_can_be_repeated(repo, home):
    race, away = run_race(home, set_error(3)), repo.with_name("away")
    hook(repo, "pre-commit", f'rm "$0"; mv .git {away}; exit 1')
    with pytest.raises(orca.OrcaError):
        race.pick("a")
    away.rename(repo / ".git")
    race.pick("a")
    assert git(repo, "show", "HEAD:model.py") == "ERROR = 3"
    assert git(repo, "status", "--porcelain") == ""


def test_a_landing_killed_after_its_commit_is_completed(repo, home):
    race = run_race(home, set_error(3))
    kill_engine_in(repo, "post-commit")
    with refused("unavailable", "outcome is unknown"):
        race.pick("a")
    assert orca.races.show(race.id).state == "picked"
    assert git(repo, "show", "HEAD:model.py") == "ERROR = 3"
    assert git(repo, "status", "--porcelain") == ""
    assert orca.worktrees.list() == []
    race.undo()
    assert (repo / "model.py").read_text() == "ERROR = 10.0\n"


def test_a_commit_that_outlives_its_engine_is_not_made_after_the_rollback(repo, home, tmp_path):
    race, before = run_race(home, set_error(3)), state_of(repo)
    pid, go = tmp_path / "pid", tmp_path / "go"
    kill_engine_in(repo, "pre-commit", f"echo $PPID > {pid}; {gate(go)}; rm {go}")
    with refused("unavailable", "outcome is unknown"):
        race.pick("a")
    committer = psutil.Process(int(wait_for(lambda: pid.exists() and pid.read_text())))
    assert orca.races.show(race.id).state == "finished"
    go.touch()
    # The hook gets to its end: it may have put the user's edits aside.
    wait_for(lambda: not go.exists() and not is_alive(committer))
    assert state_of(repo) == before


def test_a_commit_that_outlives_python_keeps_its_index(repo, tmp_path):
    began, go, head = tmp_path / "began", tmp_path / "go", git(repo, "rev-parse", "HEAD")
    hook(repo, "pre-commit", f"touch {began}; {gate(go)}")
    write(repo, {"model.py": "ERROR = 3\n"})
    program = (
        "import threading; from jupyter_orca.git import checkout, commits; "
        "args = checkout.Checkout.at('.'), ['model.py'], 'Land', {}, None, 'landing'; "
        "threading.Thread(target=commits.commit_paths, args=args, daemon=True).start(); input()"
    )
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        [sys.executable, "-c", program], stdin=subprocess.PIPE, env=env
    ) as python:
        wait_for(began.exists)
        python.communicate(b"\n")
    go.touch()
    wait_for(lambda: git(repo, "rev-parse", "HEAD") != head)
    assert git(repo, "show", "--name-status", "--format=") == "M\tmodel.py"


@pytest.mark.parametrize(
    ("moment", "state"), [("pre-commit", "finished"), ("post-commit", "picked")]
)
def test_what_the_user_commits_after_a_crash_is_not_taken_for_the_landing(
    repo, home, moment, state
):
    race = run_race(home, f"{set_error(3)}; echo new > new.txt")
    kill_engine_in(repo, moment, "exit 1")
    with refused("unavailable", "outcome is unknown"):
        race.pick("a")
    write(repo, {"model.py": "ERROR = 3\nMINE = 1\n"})
    git(repo, "add", "-A")
    git(repo, "commit", "-m", "Mine")
    mine = git(repo, "rev-parse", "HEAD")
    write(repo, {"model.py": "ERROR = 3\nMINE = 2\n"})
    git(repo, "add", "-A")
    assert orca.races.show(race.id).state == state
    assert git(repo, "status", "--porcelain") == "M  model.py"
    git(repo, "reset", "--hard")
    # The user's line touches the lane's, so a landed change can't come out without their say.
    with refused("conflict", "model.py") if state == "picked" else nullcontext():
        race.undo()
    assert git(repo, "rev-parse", "HEAD") == mine


def test_a_merge_cut_short_on_a_branch_that_is_not_checked_out_is_settled(repo, home):
    git(repo, "branch", "other")
    write(Path(orca.worktrees.create("task").path), {"new.txt": "new\n"})
    hook(repo, "post-commit", 'rm "$0"; mv .git .away')
    with pytest.raises(orca.OrcaError):
        orca.worktrees.merge("task", into="other")
    for away in home.glob("merging/*/.away"):
        away.rename(away.with_name(".git"))
    orca.worktrees.merge("task", into="other")
    assert git(repo, "show", "other:new.txt") == "new"
    orca.worktrees.undo("task")
    assert git(repo, "diff", "main", "other") == ""
    assert not list(home.glob("merging/*"))


@pytest.mark.parametrize("what", ["worktree", "race"])
def test_a_killed_creation_leaves_nothing(repo, home, what):
    shell_agents(home, a="true")
    kill_engine_in(repo, "post-checkout")
    with refused("unavailable", "outcome is unknown"):
        orca.race("Go", agents=["a", "a"]) if what == "race" else orca.worktrees.create("x")
    assert (orca.worktrees.list(), orca.races.list()) == ([], [])
    assert git(repo, "for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert len(git(repo, "worktree", "list").splitlines()) == 1
    assert not list(home.glob("races/*"))


def test_a_killed_removal_is_completed_and_can_be_undone(repo):
    worktree = orca.worktrees.create("x")
    with open(f"{worktree.path}/mine.txt", "w") as file:
        file.write("only copy")
    hook(
        repo,
        "reference-transaction",
        f'[ $1 != committed ] || {{ rm "$0"; kill -9 {orca.status().engine_pid}; }}',
    )
    with refused("unavailable", "outcome is unknown"):
        orca.worktrees.remove("x")
    assert orca.worktrees.list() == []
    assert git(orca.worktrees.restore("x").path, "status", "--porcelain") == "?? mine.txt"


def test_a_check_that_lost_its_engine_is_ended_and_run_again(repo, home, tmp_path):
    shell_agents(home, a=set_error(3))
    pid = tmp_path / "pid"
    check = f"[ -e {pid} ] || {{ echo $$ > {pid}; sleep 600; }}; {SCORED['check']}"
    race = orca.race("Go", agents=["a"], check=check, minimize="rmse")
    orphan = psutil.Process(int(wait_for(lambda: pid.exists() and pid.read_text())))
    os.kill(orca.status().engine_pid, signal.SIGKILL)
    race.wait(60)
    assert orca.races.show(race.id).baseline.score == 10
    assert race.best.name == "a"
    assert not orphan.is_running()


def test_shutdown_leaves_agents_running_unless_told(repo, home):
    shell_agents(home, a="sleep 600")
    orca.agents.run(orca.worktrees.create("x"), "a", "Go")
    first = orca.status()
    orca.shutdown()
    second = orca.status()
    assert second.engine_pid != first.engine_pid
    assert (second.host_pid, second.working_agents) == (first.host_pid, 1)
    orca.shutdown(terminals=True)
    assert (orca.status().host_pid, orca.agents.list()[0].status) == (None, "stopped")
