"""The first OpenCode starts alone."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml

import jupyter_orca as orca
from tests.support import wait_for

# It notes whether the database was set up when it started, and sets it up when it is told to.
STAND_IN = r"""
import sys, time
from pathlib import Path
shared = Path(sys.argv[1])
Path("found").write_text(str((shared / "database").exists()))
while not (order := next(shared.glob("order-*"), None)):
    time.sleep(0.02)
if order.name == "order-crash":
    order.unlink()
    sys.exit(1)
(shared / "database").touch()
print("\x1b]7501;state=idle\x07", flush=True)
sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def agents(repo, home, tmp_path):
    (tmp_path / "cli.py").write_text(STAND_IN)
    command = [sys.executable, str(tmp_path / "cli.py"), str(tmp_path)]
    entries = [
        {"name": "a", "preset": "opencode", "command": command},
        {"name": "other", "command": ["sh", "-c", "echo ran > found", "{prompt}"]},
    ]
    (home / "config.yaml").write_text(yaml.safe_dump({"agents": entries}))


def found(worktree):
    note = Path(worktree.path, "found")
    return note.exists() and note.read_text()


@pytest.fixture
def second():
    """Its worktree and the call that starts it, while the first is not yet up."""
    first, second, third = map(orca.worktrees.create, ("first", "second", "third"))
    orca.agents.run(first, "a")
    assert wait_for(lambda: found(first)) == "False"
    with ThreadPoolExecutor() as pool:
        started = pool.submit(orca.agents.run, second, "a")
        wait_for(lambda: len(orca.agents.list()) == 2)
        assert orca.agents.wait(orca.agents.run(third, "other", "Go")).status == "done"
        assert not started.done()
        yield second, started


@pytest.mark.parametrize(("order", "set_up"), [("report", "True"), ("crash", "False")])
def test_the_second_waits_until_the_first_is_up_or_gone(second, tmp_path, order, set_up):
    worktree, started = second
    (tmp_path / f"order-{order}").touch()
    assert started.result(20).running
    assert wait_for(lambda: found(worktree)) == set_up


def test_one_that_is_stopped_while_it_waits_never_starts(second):
    worktree, started = second
    orca.agents.stop(next(agent for agent in orca.agents.list() if agent.worktree == worktree.id))
    stopped = started.result(20)
    assert (stopped.status, stopped.terminal) == ("stopped", None)


def test_a_lane_of_another_cli_does_not_wait_behind_it(tmp_path):
    with ThreadPoolExecutor() as pool:
        pool.submit(orca.race, "Go", agents=["a", "a", "other"])

        def notes():
            return sorted(filter(None, map(found, orca.worktrees.list())))

        wait_for(lambda: notes() == ["False", "ran\n"], 20)
        (tmp_path / "order-report").touch()
        wait_for(lambda: notes() == ["False", "True", "ran\n"])
