"""A run's data, and what of its workers' files reaches the user's branch."""

from pathlib import Path

import pytest

import jupyter_orca as orca
from jupyter_orca import OrcaError
from tests.support import git, write
from tests.support.runs import cli, do, install_worker, reaches

o = orca.orchestration


def test_a_task_is_not_merged_without_what_it_builds_on(repo, home):
    install_worker(home)
    o.run_create("Load")
    a = do("echo 'def load(): ...' > loader.py; echo notes > notes.md", task_title="Loader")
    b = do("echo 'import loader' > train.py", task_title="Training", deps=[a])
    c = do("echo 'import train' > main.py", deps=[b])
    with pytest.raises(OrcaError, match=r"main lacks.* in this order: Loader, Training\."):
        orca.worktrees.merge(c["worktree"])
    assert git(repo, "status", "--porcelain") + git(repo, "ls-files", "main.py") == ""

    # What the user has left out of a dependency holds nothing up.
    orca.worktrees.merge(a["worktree"], drop=["notes.md"])
    with pytest.raises(OrcaError, match=r"in this order: Training\."):
        orca.worktrees.merge(c["worktree"])
    write(repo, {"train.py": "import loader\n"})
    orca.worktrees.merge(c["worktree"])
    assert git(repo, "ls-files", "main.py") == "main.py"


def test_no_write_of_a_workers_reaches_the_data(repo, home):
    install_worker(home)
    write(repo, {"data/rows.csv": "1\n", "mine.txt": "uncommitted"})
    cli("run-create", "--objective", "Clean", "--data", "data", "--current-files")
    a = do("cat data/rows.csv mine.txt > seen; echo 2 > data/rows.csv; echo 3 > data/new.csv; true")
    b = do("cat data/* > seen-later; rm -rf data/*; true", deps=[a])
    assert (a["files_modified"], b["files_modified"]) == (["seen"], ["seen-later"])
    there = Path(o.dispatch_show(b)["path"])
    assert (there / "seen").read_text() == "1\nuncommitted"
    assert (there / "seen-later").read_text() == "1\n"
    for task in (a, b):
        orca.worktrees.merge(task["worktree"])
    assert {file.name: file.read_text() for file in (repo / "data").iterdir()} == {
        "rows.csv": "1\n"
    }
    assert "rows.csv" not in git(repo, "rev-list", "--all", "--objects"), "data was copied into git"


def test_the_setup_script_can_be_skipped(repo, home):
    install_worker(home)
    config = home / "config.yaml"
    config.write_text(config.read_text() + "scripts: {setup: exit 4}")
    o.run_create("Quickly")
    task = o.task_create("true")
    start = "worker-start", "--task", task["id"], "--agent", "worker"
    assert "exit code 4" in cli(*start, "--setup", "inherit", ok=False)["message"]
    assert "nowhere" in cli(*start, "--on", "nowhere", ok=False)["message"]
    cli(*start, "--setup", "skip")
    reaches(task, "completed")
    assert "exited with 0" in cli("check", "--format")["formatted"]
