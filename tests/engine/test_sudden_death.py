"""SIGKILL at each step of an operation leaves the state before it or the state after it."""

import itertools
import os
import shutil
import signal
from pathlib import Path

import pytest

import jupyter_orca as orca
from tests.support import commit, forks, git, wait_for, write
from tests.support.disks import other_disk
from tests.support.races import files_of, run_race, set_error


class MortalEngine:
    def __init__(self, folder):
        self.countdown, self.log = folder / "countdown", folder / "mortal.log"
        self.output = folder / "mortal.out"
        self.start()

    def start(self):
        self.countdown.write_text("")
        words = ["tests.engine.mortal_engine", self.countdown]
        with self.output.open("w") as output, self.log.open("a") as log:
            self.process = forks.start(words, cwd=forks.CHECKOUT, stdout=output, stderr=log)
        wait_for(lambda: self.output.read_text() or self.process.poll() is not None)
        assert "Serving" in self.output.read_text(), self.log.read_text()

    def kill_during(self, operation, step):
        """The step before which it died and was started again; None if there are fewer."""
        self.countdown.write_text(str(step))
        try:
            operation()
        except orca.OrcaError as error:
            if error.code != "unavailable":
                raise
            assert self.process.wait(30) == -signal.SIGKILL
            _, place = self.output.read_text().split("\n", 1)
            self.start()
            return place
        self.countdown.write_text("")
        return None


@pytest.fixture
def engine(home, tmp_path):
    engine = MortalEngine(tmp_path)
    yield engine
    engine.process.terminate()
    engine.process.wait()
    assert engine.log.read_text() == ""


def checkout_state(folder):
    return {
        "files": files_of(folder),
        "history": git(folder, "log", "--topo-order", "--format=%T %s"),
        "branch": git(folder, "branch", "--show-current"),
        "index": git(folder, "ls-files", "--stage"),
    }


def observe(repo):
    """All that a user can see, without what differs between two copies of a repository."""
    listed = [*orca.worktrees.list(), *orca.trash.list()]
    return {
        "checkout": checkout_state(repo),
        "merging": (repo / ".git/MERGE_HEAD").exists(),
        "branches": git(repo, "for-each-ref", "--format=%(refname) %(tree)", "refs/heads"),
        "registered": len(git(repo, "worktree", "list").splitlines()),
        "records": [(entry.name, entry.state, entry.can_undo) for entry in listed],
        "races": [race.state for race in orca.races.list()],
        "worktrees": [checkout_state(e.path) for e in listed if Path(e.path).exists()],
    }


def with_work(repo, committed=True):
    task = Path(orca.worktrees.create("task").path)
    (commit if committed else write)(task, {"model.py": "theirs\n"})
    write(task, {"new/file.txt": "only copy\n"})
    (task / "evaluate.py").unlink()
    write(repo, {"mine.txt": "staged\n"})
    git(repo, "add", "mine.txt")
    return task


def create(repo):
    return lambda: orca.worktrees.create("task")


def land(repo):
    with_work(repo)
    return lambda: orca.worktrees.merge("task")


def pick(repo):
    home = Path(os.environ["JUPYTER_ORCA_HOME"])
    race = run_race(home, f"{set_error(3)}; rm evaluate.py", name="race")
    return lambda: orca.races.pick(race.id, "a")


def remove(repo):
    with_work(repo, committed=False)
    return lambda: orca.worktrees.remove("task")


def restore(repo):
    remove(repo)()
    return lambda: orca.worktrees.restore("task")


def roll_back(repo):
    task = with_work(repo)
    checkpoint = orca.checkpoints.create("task")
    write(task, {"model.py": "later\n", "later.txt": "later\n"})
    return lambda: orca.checkpoints.restore("task", checkpoint.id)


@pytest.mark.parametrize("prepare", [create, land, pick, remove, restore, roll_back])
def test_each_step(engine, repo, monkeypatch, prepare):
    check_each_step(engine, repo, monkeypatch, prepare)


@pytest.mark.parametrize("restoring", [False, True])
def test_each_step_of_a_move_between_file_systems(engine, repo, monkeypatch, restoring):
    def prepare(copy):
        path = other / copy.name / "task"
        git(copy, "worktree", "add", "-q", str(path))
        write(path, {"new/file.txt": "only copy\n"})
        (worktree,) = orca.worktrees.list()
        if restoring:
            orca.worktrees.remove(worktree)
        return lambda: (orca.worktrees.restore if restoring else orca.worktrees.remove)(worktree)

    with other_disk(repo) as other:
        check_each_step(engine, repo, monkeypatch, prepare)


def check_each_step(engine, repo, monkeypatch, prepare):
    def fresh(name):
        copy = Path(shutil.copytree(repo, repo.with_name(name)))
        monkeypatch.chdir(copy)
        return copy, prepare(copy)

    def recovered(copy):
        state = observe(copy)
        # What is in the trash shows only once it is back.
        return state, [checkout_state(orca.worktrees.restore(e).path) for e in orca.trash.list()]

    before = recovered(fresh("before")[0])
    copy, operation = fresh("after")
    operation()
    after = recovered(copy)
    assert before != after
    for step in itertools.count(1):
        copy, operation = fresh(f"step{step}")
        place = engine.kill_during(operation, step)
        state = recovered(copy)
        if not place:
            break
        assert state in (before, after), f"killed before {place}"
    assert state == after
    assert step > 5
