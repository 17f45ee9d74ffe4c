"""The user's uncommitted files reach workers, and never a branch or a push."""

from pathlib import Path

import pytest

import jupyter_orca as orca
from tests.support import git, shell_agents, wait_for, write
from tests.support.plans import WORKER, obstacle, propose, run_tasks, task
from tests.support.races import run_race, set_error
from tests.support.runs import do, install_worker

o = orca.orchestration
COMMIT = "git add -A; git commit -qm All"


@pytest.fixture
def origin(repo, tmp_path):
    git(tmp_path, "init", "-q", "--bare", "origin")
    git(repo, "remote", "add", "origin", str(tmp_path / "origin"))
    git(repo, "push", "-q", "origin", "main")
    write(repo, {"notes.txt": "private words\n"})
    return tmp_path / "origin"


def pushes_nothing_private(repo, origin):
    git(repo, "push", "-q", "--all", "origin")
    return "private words" not in git(origin, "log", "--all", "-p")


def test_no_agent_of_a_plan_commits_them_to_a_branch(repo, home, origin):
    propose(home, [task("one", "true")])
    shell_agents(home, planner=f'{COMMIT}; cp "$HOME/proposal" orca-plan.json')
    orca.plan("Plan it", planner="planner", agents=["worker"]).wait(60)
    assert pushes_nothing_private(repo, origin)

    plan = run_tasks(home, [task("add", f"touch new broken; {COMMIT}")], check="! ls broken")
    assert obstacle(plan) == ("check", "add")
    assert pushes_nothing_private(repo, origin)

    shell_agents(home, worker=f'case "$1" in *fails*) rm broken; {COMMIT}; exit;; esac; {WORKER}')
    plan.integrate(fix=True)
    wait_for(lambda: plan["add"].passed)
    assert pushes_nothing_private(repo, origin)
    plan.merge()
    assert git(repo, "ls-files", "new", "broken", "notes.txt") == "new"


def test_a_worker_ships_what_it_builds_on_and_none_of_the_users_files(repo, home, origin):
    install_worker(home)
    o.run_create("Load", current_files=True)
    loader = do("echo 'def load(): ...' > loader.py")
    training = do(
        f"echo 'import loader' > train.py; {COMMIT}", task_title="Training", deps=[loader]
    )
    assert pushes_nothing_private(repo, origin)

    shipped = orca.ship.push(training.worktree)
    assert git(origin, "diff", "--name-only", "main", shipped.branch) == "loader.py\ntrain.py"
    assert any("builds on: loader.py" in note for note in shipped.notes)
    assert pushes_nothing_private(repo, origin)

    orca.worktrees.remove(training.worktree)
    restored = orca.worktrees.restore(training.worktree)
    assert (restored.branch, git(restored.path, "log", "-1", "--format=%s")) == (None, "All")


def test_a_worker_on_a_branch_ships_what_it_builds_on(repo, home, origin):
    install_worker(home)
    o.run_create("Load")
    loader = do("echo 'def load(): ...' > loader.py")
    shipped = orca.ship.push(do("echo 'import loader' > train.py", deps=[loader]).worktree)
    assert git(origin, "diff", "--name-only", "main", shipped.branch) == "loader.py\ntrain.py"


def test_no_branch_grows_from_a_lane(repo, home, origin, monkeypatch):
    lane = run_race(home, set_error(3))["a"]
    child = orca.worktrees.create("child", parent=lane.worktree)
    install_worker(home)
    monkeypatch.chdir(lane.path)
    copy = orca.worktrees.create("copy", current_files=True)
    o.run_create("Go on")
    worker = o.dispatch_show(do(f"touch more; {COMMIT}"))
    for made in (child, copy, worker):
        assert Path(made.path, "model.py").read_text() == "ERROR = 3\n"
    assert (child.target, copy.target) == ("main", "main")
    assert pushes_nothing_private(repo, origin)
