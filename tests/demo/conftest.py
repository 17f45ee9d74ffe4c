import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def newcomer(home, tmp_path, monkeypatch):
    """Someone who has never told git who they are."""
    (Path.home() / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    monkeypatch.setenv("SCRIPTED_AGENT_PACE", "0")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run_demo(newcomer):
    def run(*arguments):
        command = [sys.executable, "-m", "jupyter_orca", "demo", *map(str, arguments), "--json"]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)

    return run


@pytest.fixture
def demo(run_demo, monkeypatch):
    """A new demo repository, made the working folder."""
    answer = run_demo("my demo", "--no-open")
    assert answer["ok"], answer
    monkeypatch.chdir(answer["result"]["path"])
    return Path.cwd()
