import os
import shutil
from pathlib import Path

import pytest

import jupyter_orca as orca
from jupyter_orca.git import linked
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.worktrees.lifecycle import pool
from tests.support import commit, git, wait_for, write
from tests.support.races import files_of, hook, refused, run_race


@pytest.fixture
def large(repo, home):
    write(home, {"config.yaml": "worktree: {pool: 1}\n"})
    (repo / "link").symlink_to("model.py")
    (repo / "evaluate.py").chmod(0o755)
    write(repo, {f"src/{number}.txt": f"{number}\n" for number in range(pool.FEWEST_FILES)})
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "More")
    return repo


def ready_spare(home):
    """The spare's folder, once there is one to claim."""
    return wait_for(lambda: list(home.glob("pool/*/ready")))[0].with_name("files")


@pytest.fixture
def inode_of():
    """Holds the folder open, or a new one could get its number once it is deleted."""
    held = []

    def hold(folder):
        held.append(os.open(folder, os.O_RDONLY))
        return os.fstat(held[-1]).st_ino

    yield hold
    for descriptor in held:
        os.close(descriptor)


def as_git_sees_it(path):
    commands = [["status", "--porcelain", "--ignored"], ["ls-files", "-v", "--stage"]]
    return files_of(path), [git(path, *command) for command in commands]


def same_commit(repo):
    pass


def newer_commit(repo):
    git(repo, "rm", "-q", "src/1.txt")
    git(repo, "commit", "-qm", "Less")
    commit(repo, {"src/2.txt": "edited\n", "new/file.txt": "new\n"})


def new_attributes(repo):
    commit(repo, {"src/.gitattributes": "*.txt eol=crlf\n"})


def new_settings(repo):
    git(repo, "config", "core.autocrlf", "true")


@pytest.mark.parametrize(
    ("change", "claimed"),
    [(same_commit, True), (newer_commit, True), (new_attributes, False), (new_settings, False)],
)
def test_a_claimed_checkout_is_a_fresh_one(large, home, tmp_path, inode_of, change, claimed):
    hook(large, "post-checkout", f'echo "$PWD $*" >> {tmp_path}/hooks')
    first = orca.worktrees.create("first")
    spare = inode_of(ready_spare(home))
    assert len(git(large, "worktree", "list").splitlines()) == 2
    change(large)
    worktree = orca.worktrees.create("second")
    assert (os.stat(worktree.path).st_ino == spare) == claimed
    git(large, "worktree", "add", "-q", str(tmp_path / "plain"))
    assert as_git_sees_it(worktree.path) == as_git_sees_it(tmp_path / "plain")
    runs = [line.split(" ", 1) for line in (tmp_path / "hooks").read_text().splitlines()]
    assert [folder for folder, _ in runs] == [first.path, worktree.path, str(tmp_path / "plain")]
    assert runs[1][1] == runs[2][1]


def test_a_lane_from_a_spare_has_the_users_files(large, home, inode_of):
    orca.worktrees.create("first")
    spare = inode_of(ready_spare(home))
    write(large, {"src/3.txt": "uncommitted\n", "untracked.txt": "new\n"})
    lane = Path(run_race(home, "true")["a"].path)
    assert lane.stat().st_ino == spare
    assert files_of(lane) == files_of(large)
    assert git(lane, "status", "--porcelain") == ""


def test_turning_it_off_clears_it(large, home, inode_of):
    orca.worktrees.create("first")
    spare = inode_of(ready_spare(home))
    write(home, {"config.yaml": "worktree: {pool: off}\n"})
    assert os.stat(orca.worktrees.create("second").path).st_ino != spare
    wait_for(lambda: not os.listdir(home / "pool"))
    write(home, {"config.yaml": "worktree: {pool: lots}\n"})
    with refused("invalid_config", "0 to 16 or off"):
        orca.worktrees.create("third")


@pytest.mark.parametrize("cause", ["expiry", "full disk"])
def test_spares_are_given_up(large, home, monkeypatch, cause):
    monkeypatch.setattr(pool, "CALM_SECONDS", 0)
    monkeypatch.setattr(pool, "LOOK_SECONDS", 0.05)
    spares, repo = pool.Pool(home), Checkout.at(large)
    spares.start()
    try:
        spares.fill(
            repo, linked.register_worktree(repo, home / "w", "HEAD", None), repo.head(), None
        )
        ready_spare(home)
        if cause == "expiry":
            monkeypatch.setattr(pool, "EXPIRY_SECONDS", 0)
        else:
            monkeypatch.setattr(pool, "RESERVE", shutil.disk_usage(home).total)
        wait_for(lambda: not os.listdir(home / "pool"))
    finally:
        spares.close()
