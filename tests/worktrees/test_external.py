import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jupyter_orca as orca
from tests.support import commit, git, write
from tests.support.panel import Panel


def listed():
    return {each.name: each for each in orca.worktrees.list()}


def test_a_hand_made_worktree_is_found_without_a_listing(repo, tmp_path):
    git(repo, "worktree", "add", "-q", "-b", "feat/x", str(tmp_path / "by hand"))
    commit(tmp_path / "by hand", {"new.py": "1\n"})
    commit(repo, {"later.py": "2\n"})
    assert [file.path for file in orca.diff("by hand").files] == ["new.py"]
    git(repo, "worktree", "add", "-q", "--detach", str(tmp_path / "elsewhere/repo"))
    assert orca.diff(tmp_path / "elsewhere/repo").files == []
    assert [(w.name, w.branch, w.target, w.external) for w in orca.worktrees.list()] == [
        ("by hand", "feat/x", "main", True),
        ("repo", None, "main", True),
    ]


def test_the_panel_follows_plain_git(repo, tmp_path):
    orca.repos.add()
    panel = Panel()
    git(repo, "worktree", "add", "-q", str(tmp_path / "one"))
    id = panel.until(lambda shown: shown.get("one"))["id"]
    git(tmp_path / "one", "switch", "-qc", "other")
    panel.until(lambda shown: shown["one"]["branch"] == "other")
    git(repo, "worktree", "move", str(tmp_path / "one"), str(tmp_path / "two"))
    panel.until(lambda shown: shown["one"]["path"] == str(tmp_path / "two"))
    assert list(panel.worktrees) == [id]
    git(repo, "worktree", "remove", str(tmp_path / "two"))
    panel.until(lambda shown: not shown)
    assert orca.trash.list() == []


def test_ours_go_with_git_and_stay_as_broken_without(repo, tmp_path):
    removed, deleted, moved = (orca.worktrees.create(n) for n in ("removed", "deleted", "moved"))
    git(repo, "worktree", "remove", removed.path)
    shutil.rmtree(deleted.path)
    git(repo, "worktree", "move", moved.path, str(tmp_path / "away"))
    assert [(w.id, w.state, w.external) for w in orca.worktrees.ps()] == [
        (deleted.id, "broken", False),
        (moved.id, "ready", False),
    ]
    orca.shutdown()
    git(repo, "worktree", "prune")
    git(repo, "worktree", "move", str(tmp_path / "away"), str(tmp_path / "further"))
    assert [(w.id, w.path) for w in orca.worktrees.list()] == [(moved.id, f"{tmp_path}/further")]
    assert sorted(orca.trash.empty().names) == ["deleted", "removed"]
    assert git(repo, "branch", "--list", "removed")


def test_a_later_worktree_of_the_same_name_is_not_taken_for_a_move(repo, tmp_path):
    git(repo, "worktree", "add", "-q", "--detach", str(tmp_path / "a/w"))
    first = orca.worktrees.set("w", comment="about the first")
    orca.shutdown()
    git(repo, "worktree", "remove", first.path)
    git(repo, "worktree", "add", "-q", "--detach", str(tmp_path / "b/w"))
    assert [(w.name, w.comment) for w in orca.worktrees.list()] == [("w", "")]


def test_a_branch_switched_to_by_hand_shows_and_outlives_the_worktree(repo):
    git(repo, "branch", "users")
    worktree = orca.worktrees.create("ours")
    git(worktree.path, "switch", "-q", "users")
    assert [w.branch for w in orca.worktrees.list(filter="users")] == ["users"]
    orca.worktrees.remove(worktree)
    assert git(repo, "branch", "--list", "users")


def test_a_hand_made_worktree_in_our_folder_is_listed_and_left_alone(repo):
    ours = orca.worktrees.create("ours")
    theirs = Path(ours.path).with_name("theirs")
    git(repo, "worktree", "add", "-q", "-b", "by-hand", str(theirs))
    write(theirs, {"notes.txt": "mine"})
    assert listed()["theirs"].external
    assert orca.worktrees.create("theirs").path != str(theirs)
    orca.worktrees.batch("remove", ["ours", "theirs-2"])
    orca.trash.empty()
    orca.shutdown()
    assert [(w.name, w.state, w.added) for w in orca.worktrees.ps()] == [("theirs", "ready", 1)]
    assert git(theirs, "status", "--porcelain") == "?? notes.txt"


def test_ours_are_never_adopted_or_dropped_in_passing(repo):
    git(repo, "branch", "side")
    stop, seen = threading.Event(), []

    def look():
        while not stop.is_set():
            seen.extend(w for w in orca.worktrees.list() if w.external)

    def live(name):
        worktree = orca.worktrees.create(name)
        write(Path(worktree.path), {name: name})
        orca.worktrees.merge(worktree, into="side")
        orca.worktrees.remove(worktree)
        return orca.worktrees.restore(worktree).id

    orca.status()
    with ThreadPoolExecutor() as pool:
        looking = pool.submit(look)
        try:
            ids = list(pool.map(live, "abcd"))
        finally:
            stop.set()
        looking.result()
    assert seen == []
    assert {w.id: w.state for w in orca.worktrees.list()} == dict.fromkeys(ids, "ready")
