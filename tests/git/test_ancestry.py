"""Git's answers about ancestors are remembered, but not past what changes them."""

import random

from jupyter_orca.git.checkout import Checkout
from tests.support import commit, git


def test_the_answers_are_gits_as_history_is_replaced(repo):
    rng, checkout = random.Random(0), Checkout.at(repo)
    commits = [checkout.head()]
    for number in range(6):
        parents = [f"-p{parent}" for parent in rng.sample(commits, min(number, 2))]
        commits.append(git(repo, "commit-tree", *parents, f"-m{number}", "HEAD^{tree}"))
    pairs = [rng.sample(commits, 2) for _ in range(12)]

    def answers():
        found = []
        for one, other in pairs:
            shared = checkout.merge_base(one, other)
            assert shared == checkout.line_or_none("merge-base", one, other)
            assert checkout.is_ancestor(one, other) == (shared == one)
            found.append(shared)
        return found

    before = answers()
    for cut in commits[3:]:
        git(repo, "replace", "--graft", cut)
    assert answers() != before
    git(repo, "pack-refs", "--all")
    answers()
    git(repo, "replace", "--delete", *commits[3:])
    assert answers() == before


def test_a_fetch_and_a_new_head_are_seen(repo, tmp_path):
    first, second = Checkout.at(repo).head(), commit(repo, {"a": "2"})
    git(repo, "branch", "old", first)
    git(tmp_path, "clone", "--depth=1", "--no-single-branch", repo.as_uri(), "shallow")
    clone = Checkout.at(tmp_path / "shallow")
    assert not clone.is_ancestor(first, "HEAD")
    git(clone.path, "fetch", "--unshallow")
    assert clone.is_ancestor(first, "HEAD")

    third = commit(repo, {"a": "3"})
    assert clone.merge_base(second, third) is None
    git(clone.path, "fetch")
    assert clone.merge_base(second, third) == second
    assert not clone.is_ancestor(third, "HEAD")
    git(clone.path, "merge", "origin/main")
    assert clone.is_ancestor(third, "HEAD")
