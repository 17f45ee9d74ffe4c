import random

from jupyter_orca.git import trees
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import GitFolder
from jupyter_orca.git.snapshot import Snapshots
from tests.git.test_snapshot import edit
from tests.support import commit, git, write


def test_a_derived_listing_is_what_git_lists(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(trees, "MANY_FILES", 1)
    rng, checkout, snapshots = random.Random(0), Checkout.at(repo), Snapshots(tmp_path / "raw")
    for step in range(12):
        edit(rng, repo)
        tree = snapshots.take(checkout).tree
        listed = trees.tree_files(GitFolder(repo), tree)
        assert list(trees.tree_files(checkout, tree).items()) == list(listed.items())
        assert trees.is_large(checkout)
        if step == 6:
            git(repo, "prune", "--expire=now")


def test_a_few_files_of_a_large_tree_are_written_by_its_rules(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(trees, "MANY_FILES", 1)
    commit(repo, {"d/.gitattributes": "* eol=crlf\n", **{f"d/{n}": "a\n" for n in range(9)}})
    checkout, snapshots = Checkout.at(repo), Snapshots(tmp_path / "raw")
    snapshots.files(checkout, files := snapshots.take(checkout))
    (repo / "d/.gitattributes").unlink()
    snapshots.export(checkout, files, ["d/1"], tmp_path / "out")
    assert {p.name: p.read_bytes() for p in (tmp_path / "out/d").iterdir()} == {"1": b"a\r\n"}


def test_refs_that_are_read_from_their_files_are_what_git_says(repo):
    checkout = Checkout.at(repo)
    write(repo, {".git/refs/heads/alias": "ref: refs/heads/x/y\n"})
    steps = ["switch -qc x/y", "pack-refs --all", "commit -qm Empty --allow-empty"]
    steps += ["symbolic-ref HEAD refs/heads/alias", "switch -q --detach", "switch -qc v1.0"]
    for step in steps:
        git(repo, *step.split())
        assert checkout.head() == git(repo, "rev-parse", "HEAD")
        assert checkout.branch() == (git(repo, "branch", "--show-current") or None)
        assert checkout.tip("alias") == git(repo, "rev-parse", "x/y")
    assert checkout.tip("../../HEAD") is None
