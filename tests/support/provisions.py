"""What the tests of data, scripts and environments share."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

import jupyter_orca as orca
from tests.support import shell_agents


def needs(available, what):
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is unavailable")


def needs_bubblewrap():
    probe = ["bwrap", "--dev-bind", "/", "/", "true"]
    needs(shutil.which("bwrap") and not subprocess.run(probe).returncode, "bubblewrap")


def hide_programs(monkeypatch, folder, *names):
    """Leave them off PATH. Call it before the engine starts."""
    folder.mkdir()
    for place in os.environ["PATH"].split(os.pathsep):
        for program in Path(place).iterdir():
            if program.name not in names and not os.path.lexists(folder / program.name):
                (folder / program.name).symlink_to(program)
    monkeypatch.setenv("PATH", str(folder))


def sparse(path, size):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.truncate(size)


def run_in(home, worktree, script):
    """Run a script as the worktree's agent, and require that it succeeds."""
    shell_agents(home, a=f"set -e; {script}")
    agent = orca.agents.wait(orca.agents.run(worktree, "a", "Go"))
    assert agent.status == "done", agent.detail
    return agent


def changed(worktree):
    return [file.path for file in orca.diff(worktree).files]


def shown(race):
    return orca.races.show(race.id)
