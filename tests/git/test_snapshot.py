import os
import random
import shutil

import pytest

from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.snapshot import Snapshots
from tests.support import git
from tests.support.races import files_of, state_of

PATHS = ["a", "a/b", "a/b/c", "d e", "d e/*", "-f", "数据/g", "h\nnewline"]


def clear(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def edit(rng, repo):
    path = repo / rng.choice(PATHS)
    for parent in reversed(path.parents):
        if parent.is_symlink() or parent.is_file():
            parent.unlink()
    clear(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    kind = rng.choice(["file", "file", "executable", "link", "nothing"])
    if kind == "link":
        path.symlink_to(rng.choice(["a", "..", "nowhere"]))
    elif kind != "nothing":
        path.write_bytes(rng.randbytes(4))
        os.chmod(path, 0o755 if kind == "executable" else 0o644)
    for command in rng.choice([[], [], [["add", "-A"]], [["add", "-AN"]]]):
        git(repo, *command)


@pytest.mark.parametrize("seed", range(8))
def test_a_snapshot_is_the_disk_whatever_was_staged(repo, tmp_path, seed):
    rng, checkout, snapshots = random.Random(seed), Checkout.at(repo), Snapshots(tmp_path / "raw")
    previous, previous_files = snapshots.take(checkout), files_of(repo)
    for step in range(8):
        for _ in range(3):
            edit(rng, repo)
        before = state_of(repo)
        snapshot = snapshots.take(checkout)
        assert state_of(repo) == before
        copy = tmp_path / f"copy{step}"
        snapshots.export(checkout, snapshot, snapshots.files(checkout, snapshot), copy)
        assert files_of(copy) == before["files"]
        differing = {path for path, _ in previous_files.items() ^ before["files"].items()}
        assert set(snapshots.changes(checkout, previous, snapshot)) == differing
        previous, previous_files = snapshot, before["files"]
