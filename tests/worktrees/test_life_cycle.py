import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import jupyter_orca as orca
from tests.support import commit, git, wait_for, write
from tests.support.races import files_of, hook, refused, state_of


def test_a_worktree_starts_on_its_own_branch_and_is_listed(repo):
    before = state_of(repo)
    worktree = orca.worktrees.create("feat/x")
    assert git(worktree.path, "branch", "--show-current") == worktree.branch == "feat/x"
    assert files_of(worktree.path) == files_of(repo)
    assert [entry.id for entry in orca.worktrees.list()] == [worktree.id]
    assert [entry.id for entry in orca.worktrees.list(repo=worktree.path)] == [worktree.id]
    assert state_of(repo) == before


def test_any_name_gets_a_valid_and_unique_folder_and_branch(repo):
    names = [
        "feat/x",
        "feat",
        "数据",
        "-x",
        "a..b",
        "a..b",
        "main",
        "main/x",
        "HEAD",
        "$(x)",
        "../..",
    ]
    made = [orca.worktrees.create(name) for name in names]
    for key in ("name", "path", "branch"):
        assert len({worktree[key] for worktree in made}) == len(names)
    assert len({Path(worktree.path).parent for worktree in made}) == 1
    for worktree in made:
        assert git(worktree.path, "branch", "--show-current") == worktree.branch
        assert orca.diff(worktree.name).worktree == worktree.id


def test_many_at_once_from_a_remote_branch(repo, tmp_path):
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "-q", str(repo), str(clone))
    with ThreadPoolExecutor(16) as pool:
        made = pool.map(lambda _: orca.worktrees.create("t", "origin/main", repo=clone), range(16))
    assert len({worktree.branch for worktree in made}) == 16


def test_bad_input_is_refused_before_anything_is_made(repo, tmp_path, home):
    with refused("invalid_argument", "no branch or commit '--nope'.*main"):
        orca.worktrees.create("x", base="--nope")
    with refused("invalid_argument", "needs a name"):
        orca.worktrees.create(" ")
    with refused("not_a_repository", "git init"):
        orca.worktrees.create("x", repo=home)
    git(tmp_path, "init", "-q", "empty")
    with refused("no_commits", "git commit"):
        orca.worktrees.create("x", repo=tmp_path / "empty")
    with refused("not_found", "No worktree 'x'"):
        orca.worktrees.remove("x")
    assert not (home / "worktrees").exists()


def test_a_failed_checkout_leaves_nothing(repo, home):
    hook(repo, "post-checkout", "echo no thanks >&2; exit 1")
    with refused("git_failed", "no thanks"):
        orca.worktrees.create("x")
    assert git(repo, "branch", "--list", "x") == ""
    assert len(git(repo, "worktree", "list").splitlines()) == 1
    assert not list(home.glob("worktrees/*/*"))


def test_removal_is_undone_whole_even_after_gc(repo):
    commit(repo, {".gitignore": "models/\n"})
    worktree = orca.worktrees.create("task")
    path = Path(worktree.path)
    tip = commit(path, {"a.py": "committed\n"})
    write(path, {"b.py": "staged only\n", "models/m.pkl": b"\0weights", "new.txt": "new\n"})
    git(path, "add", "b.py")
    write(path, {"b.py": "edited since\n"})
    before = files_of(path), git(path, "status", "--porcelain")

    removal = orca.worktrees.remove("task")
    assert removal.branch_kept
    assert not path.exists()
    assert worktree.path not in git(repo, "worktree", "list")
    assert [entry.name for entry in orca.trash.list()] == ["task"]
    git(repo, "branch", "-D", "task")
    git(repo, "reflog", "expire", "--expire=now", "--all")
    git(repo, "gc", "-q", "--prune=now")

    assert orca.worktrees.restore("task").path == worktree.path
    assert (files_of(path), git(path, "status", "--porcelain")) == before
    assert git(path, "rev-parse", "task") == tip
    assert git(path, "show", ":b.py") == "staged only"


def test_restore_when_the_name_and_branch_were_taken_meanwhile(repo):
    first = orca.worktrees.create("task")
    write(Path(first.path), {"mine.txt": "first\n"})
    assert not orca.worktrees.remove("task").branch_kept
    second = orca.worktrees.create("task")
    commit(Path(second.path), {"theirs.txt": "second\n"})
    restored = orca.worktrees.restore("task")
    assert (restored.name, restored.branch) == ("task-2", "task-2")
    assert git(restored.path, "status", "--porcelain") == "?? mine.txt"
    assert git(second.path, "status", "--porcelain") == ""


def test_removal_stops_our_processes_first(repo, tmp_path):
    worktree = orca.worktrees.create("task")
    pid = tmp_path / "pid"
    script = f"trap '' HUP; echo $$ > {pid}; while :; do date >> log; sleep 0.01; done"
    orca.terminals.create(worktree, script)
    process = psutil.Process(int(wait_for(lambda: pid.exists() and pid.read_text())))
    orca.worktrees.remove("task")
    assert not process.is_running()


def test_a_folder_deleted_by_hand_is_broken_and_can_be_cleaned_up(repo):
    worktree = orca.worktrees.create("task")
    commit(Path(worktree.path), {"a.py": "a\n"})
    shutil.rmtree(worktree.path)
    assert [entry.state for entry in orca.worktrees.ps()] == ["broken"]
    with refused("refused", "worktree remove"):
        orca.diff("task")
    orca.worktrees.remove("task")
    assert len(git(repo, "worktree", "list").splitlines()) == 1
    assert Path(orca.worktrees.restore("task").path, "a.py").read_text() == "a\n"


def test_a_locked_worktree_stays(repo):
    worktree = orca.worktrees.create("task")
    git(repo, "worktree", "lock", worktree.path)
    with refused("refused", "locked"):
        orca.worktrees.remove("task")
    assert orca.worktrees.list()[0].state == "ready"


def test_emptying_the_trash_deletes_only_what_is_in_it(repo, home):
    kept, gone = orca.worktrees.create("kept"), orca.worktrees.create("gone")
    orca.worktrees.remove(gone)
    assert orca.trash.empty().names == ["gone"]
    assert not list((home / "trash").iterdir())
    assert git(repo, "for-each-ref", "refs/orca") == ""
    assert files_of(kept.path) == files_of(repo)
    with refused("not_found", "in the trash"):
        orca.worktrees.restore("gone")


@pytest.mark.parametrize("name", ["with space", "données", "a'b\"c"])
def test_a_repository_and_home_in_odd_folders(repo, tmp_path, name):
    odd = repo.rename(tmp_path / name)
    worktree = orca.worktrees.create("task", repo=odd)
    write(Path(worktree.path), {f"{name}/-f*.txt": "x\n"})
    orca.worktrees.merge("task", repo=odd)
    assert (odd / name / "-f*.txt").read_text() == "x\n"
    assert git(odd, "status", "--porcelain") == ""
