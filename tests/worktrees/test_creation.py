import os
from pathlib import Path

import psutil
import pytest

import jupyter_orca as orca
from jupyter_orca.terminals.processes import is_alive
from tests.support import commit, git, wait_for, write
from tests.support.races import files_of, gate, hook, refused, state_of


@pytest.fixture
def clone(repo, tmp_path, monkeypatch):
    git(tmp_path, "clone", "-q", str(repo), "clone")
    monkeypatch.chdir(tmp_path / "clone")
    return tmp_path / "clone"


def test_from_the_current_files_which_stay_uncommitted(repo):
    write(repo, {"model.py": "staged\n", "new.txt": "untracked\n"})
    git(repo, "add", "model.py")
    (repo / "evaluate.py").unlink()
    before = state_of(repo)
    worktree = orca.worktrees.create("task", current_files=True)
    assert state_of(repo) == before
    assert files_of(worktree.path) == files_of(repo)
    assert git(repo, "rev-parse", worktree.branch) == before["commit"]
    status = git(worktree.path, "status", "--porcelain")
    assert status.split("\n") == [" D evaluate.py", " M model.py", "?? new.txt"]
    assert orca.diff("task").files == []
    with refused("invalid_argument", "not both"):
        orca.worktrees.create("other", "main", current_files=True)


def test_from_a_tag_a_commit_and_the_configured_base(repo):
    first = git(repo, "rev-parse", "HEAD")
    git(repo, "tag", "v1")
    git(repo, "branch", "stable")
    commit(repo, {"orca.yaml": "project: {worktree_base: stable}\n"})
    made = [orca.worktrees.create("task", base) for base in ("v1", first[:10], None)]
    assert {git(worktree.path, "rev-parse", "HEAD") for worktree in made} == {first}
    assert [worktree.target for worktree in made] == ["main", "main", "stable"]


def test_a_remote_branch_is_fetched_first(repo, clone):
    git(repo, "switch", "-qc", "feature")
    newest = commit(repo, {"new.txt": "new\n"})
    assert git(orca.worktrees.create("a", "origin/feature").path, "rev-parse", "HEAD") == newest
    with refused("invalid_argument", "could not be fetched.*nope"):
        orca.worktrees.create("b", "origin/nope")
    assert [worktree.name for worktree in orca.worktrees.list()] == ["a"]


def test_a_remote_that_hangs_or_wants_a_password_holds_nothing_up(clone, tmp_path, capsys):
    git(clone, "remote", "set-url", "origin", "ssh://remote.invalid/repo")
    ssh = f"sh -c 'read -r password </dev/tty; {gate(tmp_path / 'go')}' -"
    git(clone, "config", "core.sshCommand", ssh)
    git(clone, "config", "ssh.variant", "simple")
    try:
        worktree = orca.worktrees.create("a", "origin/main")
        assert "as last fetched" in worktree.notes[0]
        assert files_of(worktree.path) == files_of(clone)
    finally:
        (tmp_path / "go").touch()
    orca.worktrees.create("b", "origin/unseen", background=True)
    assert "/dev/tty" in orca.worktrees.wait("b").detail


def test_in_the_background_with_progress_and_cancel(repo, home, tmp_path):
    pid = tmp_path / "pid"
    hook(repo, "post-checkout", f"echo $$ > {pid}; sleep 600")
    assert orca.worktrees.create("slow", background=True).state == "creating"
    stuck = psutil.Process(int(wait_for(lambda: pid.exists() and pid.read_text())))
    assert [entry.detail for entry in orca.worktrees.list()] == ["Checking out slow"]
    with refused("refused", "still being created"):
        orca.diff("slow")
    orca.worktrees.cancel("slow")
    wait_for(lambda: not is_alive(stuck))
    assert orca.worktrees.list() == []
    assert git(repo, "for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert not list(home.glob("worktrees/*/*"))


def test_a_failure_in_the_background_is_shown_and_can_be_retried(repo):
    broken = hook(repo, "post-checkout", "echo no thanks >&2; exit 1")
    orca.worktrees.create("task", background=True)
    failed = orca.worktrees.wait("task")
    assert failed.state == "failed"
    assert "no thanks" in failed.detail
    assert not os.path.exists(failed.path)
    broken.unlink()
    orca.worktrees.retry("task")
    ready = orca.worktrees.wait("task")
    assert (ready.state, ready.branch, ready.detail) == ("ready", "task", "")
    with refused("refused", "created already"):
        orca.worktrees.cancel("task")


def test_rename_pin_comment_and_nest(repo):
    one, two = orca.worktrees.create("one"), orca.worktrees.create("two")
    changed = orca.worktrees.set(
        "one", name="<b>1</b>", comment="try this", pinned=True, parent="two"
    )
    assert (changed.name, changed.comment, changed.pinned) == ("<b>1</b>", "try this", True)
    assert (changed.parent, changed.path, changed.branch) == (two.id, one.path, "one")
    with refused("invalid_argument", "its children"):
        orca.worktrees.set("two", parent=one.id)
    with refused("invalid_argument", "Another worktree"):
        orca.worktrees.set(one, name="two")
    assert orca.worktrees.set(one, parent="").parent is None
    assert Path(one.path).is_dir()
