"""Races whose lanes are shell scripts."""

import os
from contextlib import contextmanager

import pytest

import jupyter_orca as orca
from jupyter_orca.api.errors import OrcaError
from tests.support import git, shell_agents

SCORED = {"check": "python evaluate.py", "minimize": "rmse"}


def set_error(value):
    return f"echo 'ERROR = {value}' > model.py"


def gate(path):
    """A script's line that waits until the test creates the file."""
    return f"until [ -e '{path}' ]; do sleep 0.02; done"


def run_race(home, scripts, prompt="Lower the error", **options):
    """A finished race. One script is the lane `a`."""
    scripts = {"a": scripts} if isinstance(scripts, str) else scripts
    shell_agents(home, **scripts)
    race = orca.race(prompt, agents=list(scripts), **options)
    race.wait(60)
    return race


@contextmanager
def refused(code, match):
    with pytest.raises(OrcaError, match=match) as caught:
        yield
    assert caught.value.code == code


def files_of(folder):
    """Each file's bytes and mode, or a link's target."""
    found = {}
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (os.path.join(parent, name) for name in folders + files if name != ".git"):
            name = os.path.relpath(path, folder)
            if os.path.islink(path):
                found[name] = os.readlink(path)
            elif os.path.isfile(path):
                with open(path, "rb") as file:
                    found[name] = (file.read(), os.stat(path).st_mode)
    return found


def state_of(repo):
    """All that a user would notice changing in their checkout."""
    return {
        "files": files_of(repo),
        "head": git(repo, "rev-parse", "--symbolic-full-name", "HEAD", "HEAD^0"),
        "commit": git(repo, "rev-parse", "HEAD"),
        "index": git(repo, "ls-files", "--stage", "-v"),
        "stash": git(repo, "stash", "list"),
        "merging": (repo / ".git/MERGE_HEAD").exists(),
    }


def hook(repo, name, script):
    path = repo / ".git/hooks" / name
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path
