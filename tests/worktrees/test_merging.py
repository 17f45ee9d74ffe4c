import re
import resource
from pathlib import Path

import pytest

import jupyter_orca as orca
from jupyter_orca.git import commits
from jupyter_orca.git.checkout import Checkout
from tests.support import commit, git, shell_agents, write
from tests.support.races import files_of, gate, hook, refused, state_of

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


def test_a_disk_that_fills_as_a_merge_begins_leaves_none_in_progress(repo, monkeypatch):
    tip, before = git(repo, "rev-parse", "HEAD"), state_of(repo)
    checkout, limits = Checkout.at(repo), resource.getrlimit(resource.RLIMIT_FSIZE)

    def leave_ten_bytes(*_):
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))

    monkeypatch.setattr(commits, "update_index", leave_ten_bytes)
    try:
        with pytest.raises(OSError, match="File too large"):
            commits.commit_paths(checkout, [], "Merge", {}, tip, "landing")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    commits.abandon_merge(checkout, tip)
    assert state_of(repo) == before


def test_the_diff_follows_a_rebase(repo, task):
    commit(task, {"new.txt": "new\n"})
    commit(repo, {"other.txt": "other\n"})
    assert [file.path for file in orca.diff("task").files] == ["new.txt"]
    git(task, "rebase", "-q", "main")
    assert [file.path for file in orca.diff("task").files] == ["new.txt"]
    assert [(entry.added, entry.modified) for entry in orca.worktrees.ps()] == [(1, 0)]


def test_squash_and_undo(repo, task):
    commit(task, {"new.txt": "new\n"})
    before = state_of(repo)
    orca.worktrees.merge("task", squash=True)
    assert git(repo, "rev-parse", "HEAD^@") == before["commit"]
    assert orca.worktrees.list()[0].can_undo
    orca.worktrees.undo("task")
    assert state_of(repo) == before
    assert [file.path for file in orca.diff("task").files] == ["new.txt"]
    with refused("refused", "no merge to undo"):
        orca.worktrees.undo("task")


def test_a_reverted_merge_can_land_again(repo, task):
    commit(task, {"new.txt": "new\n"})
    orca.worktrees.merge("task")
    commit(repo, {"later.txt": "later\n"})
    assert orca.worktrees.undo("task").committed
    assert not (repo / "new.txt").exists()
    assert orca.worktrees.merge("task").files == ["new.txt"]


def test_undo_on_a_branch_that_is_not_checked_out_and_after_removal(repo, task):
    git(repo, "branch", "release")
    commit(task, {"new.txt": "new\n"})
    orca.worktrees.merge("task", into="release")
    orca.worktrees.remove("task")
    orca.worktrees.undo("task")
    assert git(repo, "rev-parse", "release") == git(repo, "rev-parse", "main")


def test_commits_to_left_out_data_are_not_recorded_as_merged(repo):
    commit(repo, {".gitignore": "data/\n"})
    write(repo, {"data/train.csv": "mine\n"})
    task = Path(orca.worktrees.create("task", data=["data"]).path)
    write(task, {"data/train.csv": "theirs\n", "new.txt": "new\n"})
    git(task, "add", "-Af")
    git(task, "commit", "-qm", "All of it")
    landing = orca.worktrees.merge("task")
    assert (landing.files, "data/train.csv" in landing.message) == (["new.txt"], True)
    assert git(repo, "branch", "--merged", "main", "task") == ""
    assert orca.worktrees.remove("task").branch_kept


@pytest.mark.parametrize("fate", ["kept", "committed", "polished", "amended"])
def test_a_merge_outside_the_history_is_remembered(repo, task, fate):
    write(task, {"model.py": "one\n", "text.txt": LINES.replace("line 1\n", "theirs\n")})
    orca.worktrees.merge("task", commit=fate == "amended")
    if fate == "polished":
        write(repo, {"text.txt": LINES.replace("line 1\n", "polished\n")})
    if fate != "kept":
        git(repo, "commit", "-qam", "Mine", *["--amend"] * (fate == "amended"))
    if fate == "committed":
        assert orca.diff("task").files == []
    write(task, {"model.py": "two\n"})
    landing = orca.worktrees.merge("task")
    assert (landing.files, landing.committed) == (["model.py"], fate != "kept")
    assert (repo / "model.py").read_text() == "two\n"


def test_going_back_to_the_start_after_an_uncommitted_merge_lands_too(repo, task):
    write(task, {"model.py": "one\n"})
    orca.worktrees.merge("task", commit=False)
    git(repo, "commit", "-qam", "Mine")
    git(task, "checkout", "model.py")
    assert orca.worktrees.merge("task").files == ["model.py"]


def test_what_was_thrown_away_lands_again(repo, task):
    for text in ("one\n", "two\n"):
        write(task, {"model.py": text, "new.txt": text, "kept.txt": text})
        orca.worktrees.merge("task", commit=False)
    git(repo, "checkout", "model.py")
    (repo / "new.txt").unlink()
    assert orca.worktrees.merge("task").files == ["model.py", "new.txt"]
    assert files_of(repo) == files_of(task)


def test_a_branch_is_not_merged_while_part_of_it_is_uncommitted(repo, task):
    commit(task, {"one.txt": "1\n"})
    orca.worktrees.merge("task", commit=False)
    commit(task, {"two.txt": "2\n"})
    assert orca.worktrees.merge("task").committed
    assert git(repo, "branch", "--merged", "main", "task") == ""


@pytest.mark.parametrize("renamer", ["target", "worktree", "both"])
def test_an_edit_follows_a_rename(repo, task, renamer):
    for side, folder, line in (("target", repo, "line 1\n"), ("worktree", task, "line 18\n")):
        commit(folder, {"text.txt": LINES.replace(line, f"{side}\n")})
        if renamer in (side, "both"):
            git(folder, "mv", "text.txt", "moved.txt")
            git(folder, "commit", "-qm", "Move")
    before = state_of(repo)
    assert orca.worktrees.merge("task").committed
    expected = LINES.replace("line 1\n", "target\n").replace("line 18", "worktree")
    assert (repo / "moved.txt").read_text() == expected
    assert not (repo / "text.txt").exists()
    assert git(repo, "status", "--porcelain") == ""
    orca.worktrees.undo("task")
    assert state_of(repo) == before


def test_a_worktree_from_the_current_files_lands_only_its_own_work(repo):
    write(repo, {"secret.txt": "private\n"})
    task = Path(orca.worktrees.create("task", current_files=True).path)
    for text in ("one\n", "two\n"):
        write(task, {"model.py": text})
        git(task, "add", "-A")
        git(task, "commit", "-qm", "All of it")
        assert orca.worktrees.merge("task").committed
        assert git(repo, "show", "HEAD:model.py") + "\n" == text
        assert orca.diff("task").files == []
    assert "secret.txt" not in git(repo, "log", "--name-only", "main")


def test_a_child_outlives_its_parent(repo, task):
    commit(task, {"parent.txt": "p\n"})
    child = Path(orca.worktrees.create("child", parent="task").path)
    commit(child, {"child.txt": "c\n"})
    orca.worktrees.merge("task")
    orca.worktrees.remove("task")
    orca.trash.empty()
    landing = orca.worktrees.merge("child")
    assert (landing.branch, landing.files) == ("main", ["child.txt"])


def test_several_in_turn(repo):
    for name, file in (("a", "model.py"), ("b", "model.py"), ("c", "c.txt")):
        write(Path(orca.worktrees.create(name).path), {file: f"{name}\n"})
    outcomes = orca.worktrees.batch("merge", ["a", "b", "nope", "c"])
    assert [outcome.ok for outcome in outcomes] == [True, False, False, True]
    assert "model.py" in outcomes[1].message
    assert git(repo, "show", "HEAD:model.py", "HEAD:c.txt") == "a\nc"
    for action, names in (("pin", "ab"), ("unpin", "a"), ("archive", "ab"), ("remove", "bc")):
        assert all(outcome.ok for outcome in orca.worktrees.batch(action, list(names)))
    assert [(entry.name, entry.pinned) for entry in orca.trash.list()] == [("b", 1), ("c", 0)]
    assert all(outcome.ok for outcome in orca.worktrees.batch("restore", list("abc")))


def test_an_agent_lands_and_removes_only_its_own(repo, home, task):
    write(Path(orca.worktrees.create("other").path), {"other.txt": "x\n"})
    kept = orca.checkpoints.create("other")
    commands = [f"worktree {verb} --worktree other" for verb in ("merge", "remove", "archive")]
    commands += ["worktree undo --worktree other", "trash empty"]
    commands += [f"checkpoint restore --worktree other --id {kept.id}"]
    commands += ["worktree batch --action remove --worktree other"]
    script = "".join(f"orca {command} --json >> log; " for command in commands)
    shell_agents(home, a=f"{script} orca worktree merge --worktree task")
    assert orca.agents.wait(orca.agents.run("task", "a", "Go")).status == "done"
    assert (repo / "log").read_text().count("Only the user may") == len(commands)
    assert not (repo / "other.txt").exists()


def test_what_was_thrown_away_lands_again_after_a_later_merge_commit(repo, task):
    write(task, {"one.txt": "1\n"})
    orca.worktrees.merge("task", commit=False)
    tip = commit(task, {"two.txt": "2\n"})
    orca.worktrees.merge("task")
    assert git(repo, "rev-parse", "HEAD^2") == tip
    (repo / "one.txt").unlink()
    assert orca.worktrees.merge("task").files == ["one.txt"]


def test_edits_in_a_submodule_are_not_left_behind_silently(repo, tmp_path):
    git(tmp_path, "clone", "-q", str(repo), "library")
    add = ["submodule", "add", "-q", str(tmp_path / "library"), "lib"]
    git(repo, "-c", "protocol.file.allow=always", *add)
    git(repo, "commit", "-qm", "Add the library")
    path = Path(orca.worktrees.create("with-library").path)
    write(path, {"new.txt": "new\n", "lib/model.py": "edited\n"})
    with refused("refused", "submodule lib"):
        orca.worktrees.merge("with-library")
    git(path / "lib", "checkout", "-q", ".")
    assert orca.worktrees.merge("with-library").files == ["new.txt"]


@pytest.mark.parametrize("start", ["main~1", "main~2"])
def test_another_branch_in_the_worktree_takes_nothing_back(repo, task, start):
    commit(task, {"n": "n\n", "model.py": "first\n"})
    orca.worktrees.merge("task", squash=True)
    git(task, "checkout", "-qb", "second", start)
    write(task, {"k": "k\n"})
    assert [file.path for file in orca.diff("task").files] == ["k"]
    assert orca.worktrees.merge("task").files == ["k"]


def test_a_stash_is_no_deletion(repo, task):
    write(task, {"n": "n\n", "model.py": "first\n"})
    orca.worktrees.merge("task")
    git(task, "stash", "-u")
    write(task, {"k": "k\n"})
    assert orca.worktrees.merge("task").files == ["k"]
    (task / "k").unlink()
    assert orca.worktrees.merge("task").files == ["k"]
    assert (repo / "n").exists()


def test_an_amended_commit_lands_only_the_amendment(repo, task):
    commit(task, {"n": "one\n"})
    orca.worktrees.merge("task", squash=True)
    write(task, {"n": "two\n"})
    git(task, "commit", "-qa", "--amend", "--no-edit")
    assert orca.worktrees.merge("task", squash=True).committed
    assert (repo / "n").read_text() == "two\n"


def test_a_worktree_from_the_current_files_follows_a_newer_target(repo):
    commit(repo, {"text.txt": LINES})
    write(repo, {"secret.txt": "private\n"})
    task = Path(orca.worktrees.create("task", current_files=True).path)
    write(repo, {"text.txt": LINES + "regretted\n"})
    git(repo, "commit", "-qam", "More")
    git(task, "rebase", "-q", "main")
    write(task, {"new.txt": "new\n"})
    assert [file.path for file in orca.diff("task").files] == ["new.txt"]
    git(repo, "revert", "--no-edit", "HEAD")
    assert orca.worktrees.merge("task").files == ["new.txt"]
    assert (repo / "text.txt").read_text() == LINES


def test_half_a_turn_is_not_merged(home, task, tmp_path):
    shell_agents(home, a=f"echo half > new.txt; {gate(tmp_path / 'go')}")
    agent = orca.agents.run("task", "a", "Go")
    with refused("refused", "middle of a turn"):
        orca.worktrees.merge("task")
    (tmp_path / "go").touch()
    orca.agents.wait(agent)
    assert orca.worktrees.merge("task").files == ["new.txt"]


def test_a_merge_names_what_only_the_worktree_has(repo):
    commit(repo, {".gitignore": "*.csv\n*.pkl\n"})
    write(repo, {"data/raw.csv": "mine\n"})
    task = Path(orca.worktrees.create("task", data=["data"]).path)
    assert orca.worktrees.merge("task").message == "There was nothing to land."
    write(task, {"data/load.py": "code\n", "models/m.pkl": "w" * 2000})
    message = orca.worktrees.merge("task").message
    assert re.findall(r"(\S+) \(\d", message) == ["models/m.pkl", "data/load.py"]


@pytest.mark.parametrize("step", ["merge", "undo"])
def test_a_file_that_the_user_has_come_to_ignore_stays_out_of_commits(repo, task, step):
    write(task, {"text.txt": LINES.replace("line 1\n", "theirs\n")})
    if step == "undo":
        orca.worktrees.merge("task")
    git(repo, "rm", "--cached", "text.txt")
    git(repo, "commit", "-m", "Keep it to myself")
    write(repo, {".git/info/exclude": "text.txt\n"})
    head = git(repo, "rev-parse", "HEAD")
    write(repo, {"text.txt": (repo / "text.txt").read_text() + "KEY = 1\n"})
    assert not getattr(orca.worktrees, step)("task").committed
    assert git(repo, "rev-parse", "HEAD") == head
    text = (repo / "text.txt").read_text()
    assert ("theirs" in text, "KEY" in text) == (step == "merge", True)


def test_undo_leaves_no_change_staged_by_a_soft_reset(repo, task):
    write(task, {"text.txt": "theirs\n"})
    orca.worktrees.merge("task")
    git(repo, "reset", "--soft", "HEAD~")
    with refused("refused", "staged edits in text.txt"):
        orca.worktrees.undo("task")
    git(repo, "reset")
    orca.worktrees.undo("task")
    assert git(repo, "status", "--porcelain") == ""
