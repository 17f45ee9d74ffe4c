import os
from pathlib import Path

import pytest

import jupyter_orca as orca
from jupyter_orca.worktrees.overview.file_search import best_paths
from tests.support import commit, write


def test_pinned_ones_come_first_and_children_follow_their_parents(repo):
    for name, parent in (("a", None), ("b", None), ("a1", "a"), ("a2", "a"), ("a11", "a1")):
        orca.worktrees.create(name, parent=parent)
    orca.worktrees.set("b", pinned=True)
    orca.worktrees.set("a2", pinned=True, comment="Try the Größe column")
    for listing in (orca.worktrees.list, orca.worktrees.ps):
        assert [each.name for each in listing()] == ["b", "a", "a2", "a1", "a11"]
        assert [each.name for each in listing(filter="GRÖSSE a2")] == ["a2"]


def test_disk_use_counts_ignored_files_and_the_trash_but_not_what_links_lead_to(repo, tmp_path):
    commit(repo, {".gitignore": "*.pkl\n"})
    small, large = orca.worktrees.create("small"), orca.worktrees.create("large")
    write(Path(large.path), {"model.pkl": os.urandom(2 * 10**6)})
    os.link(f"{large.path}/model.pkl", f"{large.path}/same.pkl")
    os.symlink(large.path, f"{small.path}/link")
    orca.worktrees.remove(large)
    os.symlink(tmp_path, f"{small.path}/another")
    uses = [(use.name, use.state, use.size // 10**6) for use in orca.worktrees.du()]
    assert uses == [("large", "removed", 2), ("small", "ready", 0)]


def test_found_files_are_those_on_disk(repo):
    commit(repo, {".gitignore": "*.pkl\n"})
    one, two = orca.worktrees.create("one"), orca.worktrees.create("two")

    def found(query, **named):
        return [(each.worktree_name, each.path) for each in orca.worktrees.find(query, **named)]

    assert found("model") == [("one", "model.py"), ("two", "model.py")]
    write(Path(two.path), {"src/数据 models.py": "", "model.pkl": ""})
    os.unlink(f"{one.path}/model.py")
    assert found("model") == [("two", "model.py"), ("two", "src/数据 models.py")]
    assert found("数据", worktree=one) == []
    assert len(found("", limit=2)) == 2
    with pytest.raises(orca.OrcaError, match="limit"):
        found("model", limit=0)


def test_names_rank_before_folders_and_scattered_letters_are_a_last_resort():
    paths = ["train/a.py", "t/r/a/i/n", "src/pretrain.py", "src/deep/Train.py", "other.py"]
    assert best_paths("train", paths, 9) == [paths[3], paths[2], paths[0]]
    assert best_paths("prtrn", paths, 9) == [paths[2]]
    assert best_paths("py DEEP", paths, 9) == [paths[3]]
