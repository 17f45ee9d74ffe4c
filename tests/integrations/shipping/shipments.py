"""What the tests of shipping share."""

import re
from pathlib import Path

import pytest

import jupyter_orca as orca
from tests.support import git, write

# Made here, so that no scanner takes this file for a leak.
TOKEN = "gh" + "p_" + "a1B2" * 9


def add_origin(repo):
    """A bare repository that has the main branch."""
    bare = repo.with_name("origin.git")
    git(repo, "init", "-q", "--bare", str(bare))
    git(repo, "remote", "add", "origin", str(bare))
    git(repo, "push", "-q", "origin", "main")
    return bare


def worktree_with(name, files, **options):
    folder = Path(orca.worktrees.create(name, **options).path)
    write(folder, files)
    return folder


def everything_in(bare):
    """The text of every object, reachable or not."""
    return git(bare, "cat-file", "--batch-all-objects", "--batch-check") + git(
        bare, "log", "--all", "--patch", "--text", "--format=%ae %B"
    )


def exposures(shipment):
    return {(each.kind, each.path, each.treatment) for each in shipment.exposures}


def failure(action, *values, **named):
    with pytest.raises(orca.OrcaError) as caught:
        action(*values, **named)
    return caught.value


def confirmation_in(error):
    return re.search(r"--confirm (\w+)", error.message)[1]
