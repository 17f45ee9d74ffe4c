import os
import shutil
import subprocess
from pathlib import Path

import pytest

import jupyter_orca as orca
from tests.support import commit, git, wait_for, write
from tests.support.disks import other_disk
from tests.support.races import files_of, refused, run_race, state_of


def names_in(folder):
    """Opens no file, since the engine is deleting some meanwhile."""
    return {name for *_, names in os.walk(folder) for name in names} - {".git"}


def test_an_archive_keeps_only_what_exists_nowhere_else(repo, home):
    commit(repo, {".gitignore": "*.pkl\n", ".gitattributes": "* text=auto\n", "a/run.sh": "r\n"})
    worktree = orca.worktrees.create("task")
    task = Path(worktree.path)
    commit(task, {"crlf.txt": "as saved\r\n", "private.txt": "p\n"})
    write(task, {"model.py": "edited\n", "m.pkl": "weights\n", "staged.txt": "s\n"})
    git(task, "add", "staged.txt")
    (task / "private.txt").chmod(0o400)
    before = state_of(task), (task / "private.txt").stat().st_mtime_ns

    assert orca.worktrees.archive("task").branch_kept
    assert not task.exists()
    assert [entry.state for entry in orca.worktrees.list()] == ["archived"]
    stored = home / "trash" / worktree.id / "files"
    unique = {"crlf.txt", "model.py", "m.pkl"}
    wait_for(lambda: names_in(stored) == unique)
    assert orca.trash.empty().names == []
    git(repo, "branch", "-D", "task")
    git(repo, "gc", "-q", "--prune=now")
    assert orca.worktrees.restore("task").name == "task"
    assert (state_of(task), (task / "private.txt").stat().st_mtime_ns) == before


def test_a_lanes_data_is_dropped_and_comes_back_after_its_race_is_gone(repo, home):
    commit(repo, {".gitignore": "data/\n"})
    write(repo, {"data/same.csv": "same\n", "data/edited.csv": "old\n"})
    race = run_race(home, {"a": "echo new > data/edited.csv", "b": "true"}, data=["data"])
    id, other, path = race["a"].worktree, race["b"].worktree, race["a"].path
    before = files_of(path)
    race.discard()
    wait_for(lambda: names_in(home / "trash" / id / "files") == {"edited.csv"})
    assert len(orca.trash.empty(worktree=other).names) == 1
    orca.worktrees.restore(id)
    assert files_of(path) == before


def test_emptying_one(repo, home):
    for name in ("a", "b"):
        write(Path(orca.worktrees.create(name).path), {name: "x\n"})
        orca.checkpoints.create(name)
        orca.worktrees.merge(name)
        orca.worktrees.remove(name)
    assert orca.trash.empty(worktree="a").names == ["a"]
    assert [entry.name for entry in orca.trash.list()] == ["b"]
    orca.trash.empty()
    assert git(repo, "for-each-ref", "refs/orca") == ""
    assert [*home.glob("landings/*"), *repo.glob(".git/orca/removed/*")] == []


@pytest.fixture(params=["same disk", "other disk"])
def elsewhere(request, tmp_path):
    if request.param == "same disk":
        yield tmp_path
        return
    with other_disk(tmp_path) as folder:
        yield folder


def test_a_worktree_made_with_git_keeps_its_branch_and_comes_back_in_place(repo, elsewhere):
    path = elsewhere / "by-hand"
    git(repo, "worktree", "add", "-q", "-b", "mine", str(path))
    write(path, {"new.txt": "only copy\n"})
    (path / "link").symlink_to("new.txt")
    before = state_of(path)
    removal = orca.worktrees.remove(str(path))
    assert (removal.branch, removal.branch_kept, path.exists()) == ("mine", True, False)
    assert git(repo, "branch", "--list", "mine") == "  mine"
    path.mkdir()
    with refused("refused", "Move it aside"):
        orca.worktrees.restore(removal.id)
    path.rmdir()
    orca.worktrees.restore(removal.id)
    assert state_of(path) == before


def test_a_hand_made_worktree_in_our_folder_is_left_alone(repo):
    ours = orca.worktrees.create("ours")
    path = Path(ours.path).with_name("task")
    git(repo, "worktree", "add", "-q", "--detach", str(path))
    write(path, {"new.txt": "only copy\n"})
    before = state_of(path)
    made = orca.worktrees.create("task")
    assert made.path != str(path)
    orca.worktrees.batch("remove", [ours.id, made.id])
    orca.shutdown()
    assert len(orca.trash.empty().names) == 2
    assert state_of(path) == before


@pytest.mark.parametrize(
    ("place", "clone"), [("free", "ours"), ("taken", "ours"), ("taken", "git's")]
)
def test_a_submodules_own_commits_survive(repo, tmp_path, place, clone):
    shutil.copytree(repo, tmp_path / "library")
    git(repo, "config", "--global", "protocol.file.allow", "always")
    git(repo, "submodule", "add", "-q", str(tmp_path / "library"), "vendor/lib")
    git(repo, "commit", "-qm", "Add a library")
    task = Path(orca.worktrees.create("task").path)
    git(task, "submodule", "update", "-q", "--init")
    if clone == "git's":
        git(task, "submodule", "--quiet", "absorbgitdirs")
    tip = commit(task / "vendor/lib", {"fix.py": "only here\n"})
    orca.worktrees.remove("task")
    git(repo, "worktree", "prune")
    if place == "taken":
        git(repo, "worktree", "add", "-q", "--detach", str(task))
    library = Path(orca.worktrees.restore("task").path, "vendor/lib")
    assert git(library, "rev-parse", "HEAD", "--show-toplevel").split("\n") == [tip, str(library)]
    assert git(library, "status", "--porcelain") == ""

    git(library.parents[1], "commit", "-qam", "Use the fix")
    git(repo, "merge", "-q", git(library.parents[1], "rev-parse", "HEAD"))
    orca.worktrees.remove("task")
    orca.trash.empty()
    git(repo, "submodule", "update", "-q")
    assert (repo / "vendor/lib/fix.py").read_text() == "only here\n"


def test_a_shallow_submodule_stays_in_the_trash_only_with_commits_of_its_own(repo, tmp_path):
    shutil.copytree(repo, library := tmp_path / "library")
    git(repo, "config", "--global", "protocol.file.allow", "always")
    git(repo, "submodule", "add", "-q", library.as_uri(), "lib")
    git(repo, "commit", "-qm", "Add a library")
    for text in "12":
        commit(library, {"newer.py": text})
    for name in ("edited", "plain"):
        task = Path(orca.worktrees.create(name).path)
        shutil.rmtree(task / "lib")
        git(task, "clone", "-q", "--depth=1", library.as_uri(), "lib")
        if name == "edited":
            commit(task / "lib", {"fix.py": "only here"})
        else:
            git(task / "lib", "remote", "remove", "origin")
        orca.worktrees.remove(name)
    with refused("refused", "edited stays in the trash. Its submodule lib has a commit"):
        orca.trash.empty()
    assert [entry.name for entry in orca.trash.list()] == ["edited"]
    assert git(repo / "lib", "rev-parse", "--is-shallow-repository") == "false"


def test_what_was_staged_during_a_conflict_survives_gc(repo):
    task = Path(orca.worktrees.create("task").path)
    commit(task, {"model.py": "theirs\n"})
    commit(repo, {"model.py": "mine\n"})
    git(repo, "tag", "-am", "A release", "v1")
    assert subprocess.run(["git", "merge", "v1"], cwd=task, capture_output=True).returncode
    write(task, {"notes.txt": "only staged\n"})
    git(task, "add", "notes.txt")
    write(task, {"notes.txt": "edited since\n"})
    orca.worktrees.archive("task")
    git(repo, "gc", "-q", "--prune=now")
    orca.worktrees.restore("task")
    assert git(task, "show", ":notes.txt") == "only staged"


def test_the_last_branch_with_the_commits_that_it_started_from_is_kept(repo):
    git(repo, "switch", "-qc", "trial")
    tip = commit(repo, {"trial.py": "1"})
    git(repo, "switch", "-q", "main")
    made = [orca.worktrees.create(name, base="trial") for name in "ab"]
    git(repo, "branch", "-qD", "trial")
    assert [orca.worktrees.remove(name).branch_kept for name in "ab"] == [False, True]
    assert git(repo, "rev-parse", made[1].branch) == tip


def test_deleting_a_loser_does_not_cut_off_the_winners_files(repo, home):
    commit(repo, {".gitignore": "*.pkl\n"})
    race = run_race(home, {"a": "echo 1 | tee new.py > m.pkl", "b": "touch other.py"})
    loser = race["b"].worktree
    race.pick("a")
    with refused("refused", "did not land: m.pkl"):
        orca.trash.empty(worktree=loser)
    race.collect()
    assert len(orca.trash.empty(worktree=loser).names) == 1
    assert (repo / "m.pkl").read_text() == "1\n"


def test_the_archive_script_runs_first_unless_declined(repo, home, tmp_path):
    write(home, {"config.yaml": f"scripts: {{archive: 'cat note >> {tmp_path}/log'}}"})
    for name, script in (("a", True), ("b", False)):
        write(Path(orca.worktrees.create(name).path), {"note": name})
        orca.worktrees.remove(name, script=script)
    assert (tmp_path / "log").read_text() == "a"


def test_restoring_a_parent_gives_its_children_their_target_back(repo):
    for name, parent in (("parent", None), ("child", "parent"), ("adopted", None)):
        orca.worktrees.create(name, parent=parent)
    orca.worktrees.set("adopted", parent="parent")
    assert not orca.worktrees.remove("parent").branch_kept
    orca.worktrees.restore("parent")
    targets = {entry.name: entry.target for entry in orca.worktrees.list()}
    assert targets == {"parent": "main", "child": "parent", "adopted": "main"}


def test_one_that_plain_git_removed_from_under_a_terminal(repo):
    worktree = orca.worktrees.create("task")
    orca.terminals.create(worktree, "sleep 600")
    git(repo, "worktree", "remove", "--force", worktree.path)
    wait_for(lambda: not orca.worktrees.list())
    with refused("refused", "on the branch task"):
        orca.worktrees.restore("task")
    assert orca.trash.empty().names == ["task"]


def test_work_is_not_stranded_on_the_branch_of_an_archived_worktree(repo):
    orca.worktrees.create("p")
    commit(Path(orca.worktrees.create("child", parent="p").path), {"c.txt": "c\n"})
    orca.worktrees.archive("p")
    with refused("refused", "Restore p first"):
        orca.worktrees.merge("child")
    git(repo, "branch", "-f", "p", "child")
    restored = orca.worktrees.restore("p")
    assert restored.branch == "p-2"
    assert "now on the branch p-2" in restored.notes[0]
