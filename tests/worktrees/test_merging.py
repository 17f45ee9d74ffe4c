from pathlib import Path

import pytest

import jupyter_orca as orca
from tests.support import commit, git, write
from tests.support.races import hook, refused, state_of

LINES = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture
def task(repo):
    commit(repo, {"text.txt": LINES})
    return Path(orca.worktrees.create("task").path)


def test_commits_and_uncommitted_files_land_as_one_merge(repo, task):
    tip = commit(task, {"text.txt": LINES.replace("line 1\n", "theirs\n")})
    write(task, {"new.txt": "new\n"})
    head = commit(repo, {"text.txt": LINES.replace("line 18\n", "ours\n")})
    write(repo, {"model.py": "my edit\n"})
    landing = orca.worktrees.merge("task")
    assert landing.committed
    assert git(repo, "rev-parse", "HEAD^1", "HEAD^2").split() == [head, tip]
    assert {"ours", "theirs"} <= set(git(repo, "show", "HEAD:text.txt").split("\n"))
    assert git(repo, "show", "HEAD:new.txt") == "new"
    assert git(repo, "status", "--porcelain") == " M model.py"
    assert not orca.worktrees.remove("task").branch_kept


def test_a_second_merge_lands_only_what_is_new(repo, task):
    write(task, {"new.txt": "one\n"})
    orca.worktrees.merge("task")
    assert orca.diff("task").files == []
    assert not orca.worktrees.merge("task").committed
    write(task, {"new.txt": "two\n"})
    assert orca.worktrees.merge("task").files == ["new.txt"]
    assert git(repo, "show", "HEAD:new.txt") == "two"


def test_a_branch_that_is_not_checked_out(repo, task):
    git(repo, "branch", "release")
    write(task, {"new.txt": "new\n"})
    before = state_of(repo)
    assert orca.worktrees.merge("task", into="release").committed
    assert git(repo, "show", "release:new.txt") == "new"
    assert state_of(repo) == before
    assert len(git(repo, "worktree", "list").splitlines()) == 2
    with refused("invalid_argument", "main, release"):
        orca.worktrees.merge("task", into="nope")


def test_a_child_merges_into_its_parent(repo, task):
    commit(task, {"parent.txt": "p\n"})
    child = Path(orca.worktrees.create("child", parent="task").path)
    assert (child / "parent.txt").exists()
    commit(child, {"child.txt": "c\n"})
    assert orca.worktrees.merge("child").branch == "task"
    assert (task / "child.txt").exists()
    assert not (repo / "child.txt").exists()


def test_a_conflict_changes_nothing(repo, task):
    commit(task, {"model.py": "theirs\n", "new.txt": "new\n"})
    commit(repo, {"model.py": "ours\n"})
    before = state_of(repo)
    with refused("conflict", r"model\.py"):
        orca.worktrees.merge("task")
    assert state_of(repo) == before


def test_a_refused_merge_commit_leaves_no_merge_in_progress(repo, task):
    commit(task, {"new.txt": "new\n"})
    hook(repo, "pre-commit", "exit 1")
    before = state_of(repo)
    with refused("git_failed", "refused the commit"):
        orca.worktrees.merge("task")
    assert state_of(repo) == before


def test_the_diff_follows_a_rebase(repo, task):
    commit(task, {"new.txt": "new\n"})
    commit(repo, {"other.txt": "other\n"})
    assert [file.path for file in orca.diff("task").files] == ["new.txt"]
    git(task, "rebase", "-q", "main")
    assert [file.path for file in orca.diff("task").files] == ["new.txt"]
    assert [(entry.added, entry.modified) for entry in orca.worktrees.ps()] == [(1, 0)]
