import os
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest

import jupyter_orca as orca
from jupyter_orca.api.operations.repos import WatchWorktrees
from jupyter_orca.client.connection import call
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.overview.activity import Activity
from jupyter_orca.worktrees.overview.watching import Watcher
from tests.support import commit, git, write
from tests.support.panel import Panel

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")


def counts(name=None):
    (row,) = orca.worktrees.ps(filter=name)
    return row.added, row.modified, row.deleted


@pytest.fixture
def git_calls(repo, tmp_path):
    """How many git commands have read an index so far, by git's own trace."""
    trace = tmp_path / "trace"
    git(repo, "config", "--global", "trace2.normalTarget", str(trace))
    return lambda: trace.read_text().count("cmd_name ls-files")


@on_linux
def test_a_count_is_reused_until_something_that_matters_changes(repo, git_calls):
    commit(repo, {".gitignore": "*.log\nbuild/\n"})
    path = Path(orca.worktrees.create("w").path)
    write(path, {"build/deep/out": "1", "train.log": "1", "logs/a.log": "1"})
    assert counts() == (0, 0, 0)
    before = git_calls()
    write(path, {"build/deep/new": "2", "train.log": "2"})
    commit(repo, {"on the target.txt": "1"})
    assert (counts(), git_calls()) == ((0, 0, 0), before)
    write(path, {"logs/notes.txt": "in a folder that had only ignored files"})
    assert counts() == (1, 0, 0)
    assert git_calls() > before


def test_changes_outside_the_folder_are_counted_too(repo):
    path = Path(orca.worktrees.create("feat/w").path)
    commit(path, {"done.py": "1"})
    write(path, {"a.tmp": "1", "b.bak": "1"})
    git(repo, "pack-refs", "--all")
    assert counts() == (3, 0, 0)
    write(repo, {".git/info/exclude": "*.tmp\n"})
    assert counts() == (2, 0, 0)
    write(Path.home(), {".config/git/ignore": "*.bak\n"})
    assert counts() == (1, 0, 0)
    git(repo, "merge", "-q", "feat/w")
    assert counts() == (0, 0, 0)
    git(path, "add", "--force", "a.tmp")
    assert counts() == (1, 0, 0)

    git(path, "init", "-q", "nested")
    write(path, {"nested/deep/file": "1"})
    assert counts() == (2, 0, 0)
    write(path, {"nested/deep/other": "1"})
    assert counts() == (3, 0, 0)


def test_a_file_of_the_base_is_followed_after_git_has_come_to_ignore_it(repo):
    write(repo, {"out/draft.txt": "1"})
    path = Path(orca.worktrees.create("w", current_files=True).path)
    write(path, {".gitignore": "out/\n"})
    assert counts() == (1, 0, 0)
    write(path, {"out/draft.txt": "2"})
    assert counts() == (1, 1, 0)


@pytest.mark.parametrize("seed", [1, 2])
def test_ps_agrees_with_git_after_every_edit(repo, seed):
    chance = random.Random(seed)
    commit(repo, {"a/x": "0", "a/b/x": "0", "b/y": "0"})
    path = Path(orca.worktrees.create("w").path)
    for step in range(25):
        folder = path.joinpath(*chance.choices("ab", k=chance.randint(1, 2)))
        files = sorted(file for file in path.glob("[ab]*/**/*") if file.is_file())
        match chance.choice(["write", "write", "delete", "rmtree", "move", "ignore", "commit"]):
            case "delete" if files:
                chance.choice(files).unlink()
            case "rmtree":
                shutil.rmtree(folder, ignore_errors=True)
            case "move" if folder.exists():
                folder.rename(f"{folder}{step}")
            case "ignore":
                write(path, {".gitignore": chance.choice(["b/", "x", "a/*", ""])})
            case "commit":
                git(path, "add", "-A")
                git(path, "commit", "-qm", "Step", "--allow-empty")
            case _:
                write(folder, {chance.choice("xy"): str(step)})
        ours = counts()
        tracked = git(path, "diff", "--no-renames", "--name-status", "main").splitlines()
        status = {line[2:]: line[0] for line in tracked}
        for name in git(path, "ls-files", "--others", "--exclude-standard").splitlines():
            if name not in status:
                status[name] = "A"
            else:
                status[name] = "" if (path / name).read_text() == "0" else "M"
        expected = Counter(status.values())
        assert ours == (expected["A"], expected["M"], expected["D"]), step


def test_edits_are_pushed_for_active_and_visible_worktrees(repo):
    active, visible, _ = (orca.worktrees.create(name) for name in ("active", "visible", "other"))
    panel = Panel()
    orca.terminals.create(active, "cat")
    call(WatchWorktrees([visible.id, "wt_unknown"]))
    panel.until(lambda shown: shown["active"]["changes"] and shown["visible"]["changes"])
    for worktree in (active, visible):
        write(Path(worktree.path), {"new/deep/file": "1"})
    panel.until(lambda shown: all(shown[n]["changes"]["added"] for n in ("active", "visible")))
    shutil.rmtree(visible.path)
    shown = panel.until(lambda shown: shown["visible"]["state"] == "broken" and shown)
    assert shown["other"]["changes"] is None


@pytest.mark.parametrize("watches", [0, 4])
def test_without_enough_watches_counts_are_still_right(home, repo, watches):
    commit(repo, {f"{folder}/file": "1" for folder in "abcdef"})
    worktree = orca.worktrees.create("w")
    orca.shutdown()
    store = Store(home / "state.sqlite")
    activity = Activity(store, Worktrees(home, store), Watcher(limit=watches))
    asking = Call(repo, {}, None)
    try:
        for number, folder in enumerate("abcdef", 1):
            write(Path(worktree.path), {f"{folder}/file": "2"})
            activity.update(asking, store.worktrees.all())
            assert store.worktrees[worktree.id].changes["modified"] == number
        activity.start()
        activity.want([worktree.id])
        write(Path(worktree.path), {"f/new": "1"})
        assert store.wait_for(lambda: store.worktrees[worktree.id].changes["added"], 30)
    finally:
        activity.close()
        store.close()


@on_linux
def test_an_overflow_voids_every_watch(tmp_path):
    write(tmp_path, {"busy/a": "", "busy/b": "", "quiet/file": ""})
    watcher = Watcher()
    busy, quiet = watcher.begin(), watcher.begin()
    watcher.add_folder(busy, f"{tmp_path}/busy")
    watcher.add_folder(quiet, f"{tmp_path}/quiet")
    watcher.drain()
    assert busy.holds and quiet.holds
    for number in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) + 1):
        os.utime(tmp_path / "busy" / "ab"[number % 2])
    write(tmp_path, {"quiet/file": "an edit whose event is lost"})
    watcher.drain()
    assert not quiet.holds
    watcher.close()


def test_no_commit_fails_while_status_refreshes(repo):
    worktree = orca.worktrees.create("busy")
    call(WatchWorktrees([worktree.id]))
    loop = "for n in $(seq 60); do echo $n > f$n; touch *.py; git add -A; git commit -qm $n; done"
    with subprocess.Popen(["sh", "-ec", loop], cwd=worktree.path) as agent:
        while agent.poll() is None:
            assert orca.worktrees.ps()[0].notes == []
    assert (agent.returncode, counts()) == (0, (60, 0, 0))


def test_a_stale_lock_is_shown_and_a_costly_filter_is_not_run_again_and_again(repo, tmp_path):
    runs = tmp_path / "runs"
    git(repo, "config", "filter.lfs.clean", f"echo %f >> {runs}; cat")
    commit(repo, {".gitattributes": "*.bin filter=lfs\n", "same.bin": "1", "edited.bin": "1"})
    path = Path(orca.worktrees.create("w").path)
    lock = Path(git(path, "rev-parse", "--absolute-git-dir"), "index.lock")
    lock.touch()
    write(path, {"edited.bin": "2", "new.bin": "2"})
    for file in (lock, *path.glob("*.bin")):
        os.utime(file, (time.time() - 600,) * 2)
    (row,) = orca.worktrees.ps()
    assert (row.added, row.modified) == (1, 1)
    assert str(lock) in row.notes[0]
    runs.write_text("")
    for number in range(3):
        write(path, {f"note{number}": "1"})
        assert counts() == (number + 2, 1, 0)
    assert runs.read_text() == ""
    lock.unlink()
    assert orca.worktrees.ps()[0].notes == []


def test_many_new_files_and_a_huge_one(repo):
    worktree = orca.worktrees.create("big")
    assert counts() == (0, 0, 0)
    write(Path(worktree.path), {f"out/{n // 500}/{n}.txt": "row\n" for n in range(20_000)})
    with open(f"{worktree.path}/table.csv", "wb") as table:
        table.truncate(500 * 10**6)
    assert counts() == (20_001, 0, 0)
    page = orca.diff(worktree, offset=19_990)
    assert (page.total, len(page.files)) == (20_001, 11)
    assert [file.path for file in orca.worktrees.find("19999")] == ["out/39/19999.txt"]
    sizes = git(repo, "cat-file", "--batch-all-objects", "--batch-check=%(objectsize)")
    assert max(map(int, sizes.split())) < 10**6


def test_one_bad_worktree_does_not_fail_ps(repo):
    bad, good = orca.worktrees.create("bad"), orca.worktrees.create("good")
    index = Path(git(bad.path, "rev-parse", "--absolute-git-dir"), "index")
    index.write_text("damaged")
    write(Path(good.path), {"new": "1"})
    rows = orca.worktrees.ps()
    assert [row.changes and row.added for row in rows] == [None, 1]
    assert "could not be counted" in rows[0].notes[0]
    index.unlink()
    git(bad.path, "read-tree", "HEAD")
    assert orca.worktrees.ps()[0].notes == []
