"""A CLI runs git by itself, unasked. It must not find one that its agent wrote."""

import os
from pathlib import Path

import pytest

import jupyter_orca as orca
from tests.support import commit, git, wait_for, write


def program(path, text):
    write(path.parent, {path.name: f"#!/bin/sh\n{text}\n"})
    path.chmod(0o755)


@pytest.mark.parametrize("relative", [False, True])
def test_a_preset_finds_the_worktrees_tools_and_nothing_new(
    repo, home, tmp_path, monkeypatch, relative
):
    program(repo / "bin/tool", "echo mine")
    git(repo, "add", "bin")
    commit(repo, {"bin/tool": (repo / "bin/tool").read_text()})
    program(tmp_path / "cli", "{ git --version; tool; helper; } > said 2>&1; touch ended")
    agent = f"{{name: a, preset: claude, command: [{tmp_path}/cli]}}"
    write(home, {"config.yaml": f"agents: [{agent}]"})
    monkeypatch.setenv("PATH", f"{'bin' if relative else repo / 'bin'}:{os.environ['PATH']}")
    folder = Path(orca.worktrees.create("work").path)
    for name in ("git", "tool", "helper"):
        program(folder / "bin" / name, f"echo edited {name}")

    orca.agents.run("work", "a", "Go")
    wait_for((folder / "ended").exists)
    version, tool, helper = (folder / "said").read_text().splitlines()
    assert (version[:11], tool, "not found" in helper) == ("git version", "edited tool", True)
