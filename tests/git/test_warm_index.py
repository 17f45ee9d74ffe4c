import random
import shutil

import pytest

from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import blocking_parent
from jupyter_orca.git.snapshot import Snapshots
from tests.support import commit, git, write


@pytest.mark.parametrize("seed", [1, 2])
def test_a_remembered_index_gives_the_same_snapshot_as_a_fresh_one(repo, tmp_path, seed):
    chance, snapshots = random.Random(seed), Snapshots(tmp_path / "raw")
    commit(repo, {"a/x": "0\n", "b": "0\n"})
    checkout = Checkout.at(repo)
    for step in range(40):
        name = chance.choice(["a", "a/x", "b", "b/x", "c", "d"])
        match chance.choice(["write"] * 4 + ["delete", "ignore", "attributes", "prune"]):
            case "ignore":
                write(repo, {".gitignore": name})
            case "attributes":
                write(repo, {".gitattributes": chance.choice(["[cd] text", ""])})
            case "prune":
                git(repo, "prune", "--expire=now")
            case action:
                old = repo / (blocking_parent(repo, name) or name)
                shutil.rmtree(old) if old.is_dir() else old.unlink(missing_ok=True)
                write(repo, {name: f"{step % 10}\r\n"} if action == "write" else {})
        assert snapshots.take(checkout, keep=False) == snapshots.take(checkout), step
