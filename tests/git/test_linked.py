"""Passing checkouts."""

import os
from contextlib import suppress
from itertools import count

from jupyter_orca.git import linked
from jupyter_orca.git.checkout import Checkout
from tests.support import git


def test_a_drop_that_is_cut_short_anywhere_is_completed_by_the_next(repo, tmp_path, monkeypatch):
    path, unlink = tmp_path / "merge_1", os.unlink
    for allowed in count():
        linked.add_detached(Checkout.at(repo), path, "main", {})
        steps = iter(range(allowed))

        def mortal(*arguments, steps=steps, **options):
            if next(steps, None) is None:
                raise KeyboardInterrupt
            unlink(*arguments, **options)

        with monkeypatch.context() as dying, suppress(KeyboardInterrupt):
            dying.setattr(os, "unlink", mortal)
            linked.drop_passing(path)
        if not path.exists():
            break
        linked.drop_passing(path)
        assert not path.exists() and not list(repo.glob(".git/worktrees/*")), allowed
    assert allowed > 3 and len(git(repo, "worktree", "list").splitlines()) == 1
