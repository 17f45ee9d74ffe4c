"""While no OpenCode runs, the first starts alone."""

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


@pytest.mark.parametrize(("order", "set_up"), [("report", "True"), ("crash", "False")])
def test_the_second_waits_until_the_first_is_up_or_gone(repo, home, tmp_path, order, set_up):
    (tmp_path / "cli.py").write_text(STAND_IN)
    command = [sys.executable, str(tmp_path / "cli.py"), str(tmp_path)]
    entry = {"name": "a", "preset": "opencode", "command": command}
    other = {"name": "b", "command": ["true", "{prompt}"]}
    (home / "config.yaml").write_text(yaml.safe_dump({"agents": [entry, other]}))
    first, second = (orca.worktrees.create(name) for name in ("first", "second"))

    def found(worktree):
        note = Path(worktree.path, "found")
        return wait_for(lambda: note.exists() and note.read_text())

    orca.agents.run(first, "a")
    assert found(first) == "False"
    with ThreadPoolExecutor() as pool:
        started = pool.submit(orca.agents.run, second, "a")
        wait_for(lambda: len(orca.agents.list()) == 2)
        # Another CLI doesn't wait, and has come and gone while the second still does.
        assert orca.agents.wait(orca.agents.run(first, "b", "Go")).status == "done"
        assert not started.done()
        (tmp_path / f"order-{order}").touch()
        assert started.result(20).running
    assert found(second) == set_up
