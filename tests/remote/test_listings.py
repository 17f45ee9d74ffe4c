"""Two folders that are edited independently, and brought level."""

import random

import pytest

from jupyter_orca.git.raw import RawStore, Version
from jupyter_orca.remote import blobs, listings
from tests.support import write
from tests.support.races import files_of

PATHS = ("a", "b", "dir/a", "dir/b", "dir/sub/数据")


def listing(folder, store):
    return listings.list_folder(folder, store, whole=True)


def transfer(source, target, changes, store):
    wanted = {new.digest: str(source / path) for path, (_, new) in changes.items() if new}
    blobs.carry(wanted, blobs.read_parts, lambda parts: blobs.keep_parts(store, parts))
    return listings.apply(target, changes, store)


@pytest.mark.parametrize("seed", range(3))
def test_both_end_equal_and_only_a_disputed_edit_is_replaced(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(blobs, "BATCH_BYTES", 16)
    chance, store, agreed = random.Random(seed), RawStore(tmp_path / "store"), {}
    here, there = tmp_path / "here", tmp_path / "there"
    here.mkdir(), there.mkdir()
    for _ in range(20):
        written = {here: {}, there: {}}
        for side, edits in written.items():
            for path in chance.sample(PATHS, chance.randrange(3)):
                (side / path).unlink(missing_ok=True)
                if chance.random() < 0.7:
                    edits[path] = chance.randbytes(chance.choice([8, 16, 32, 50]))
                    write(side, {path: edits[path]})
                    (side / path).chmod(chance.choice([0o644, 0o755]))
        plan = listings.reconcile(agreed, listing(here, store), listing(there, store))
        assert sorted(transfer(there, here, plan.pull, store)) == sorted(plan.pull)
        assert sorted(transfer(here, there, plan.push, store)) == sorted(plan.push)
        agreed = listings.after(agreed, plan.same | plan.pull | plan.push)
        assert agreed == listing(here, store).files == listing(there, store).files
        assert set(plan.disputed) == written[here].keys() & written[there].keys()
        for path, content in (written[here] | written[there]).items():
            assert (here / path).read_bytes() == content


def test_a_host_can_write_neither_outside_the_folder_nor_over_a_newer_edit(tmp_path):
    store, folder = RawStore(tmp_path / "store"), tmp_path / "all/folder"
    write(tmp_path / "all", {"folder/edited": "newer", "folder/.git": "gitdir", "outside/f": "f"})
    (folder / "link").symlink_to("../outside")
    write(tmp_path, {"sent": "sent"})
    sent = store.keep(tmp_path / "sent", (tmp_path / "sent").stat())
    before = files_of(tmp_path / "all")
    paths = ("../outside/g", f"{tmp_path}/all/g", "link/g", ".GIT", "sub/.git/config", "edited")
    changes = dict.fromkeys(paths, (None, sent))
    changes["stolen"] = None, Version(sent.mode, "../all/outside/f")
    assert listings.apply(folder, changes, store) == []
    assert files_of(tmp_path / "all") == before


def test_an_installed_environment_stays_but_code_beside_one_travels(tmp_path):
    venv = ("pyvenv.cfg", "bin/python", "lib/python3.12/site-packages/torch.py")
    names = [f"{folder}/{name}" for folder in ("env", "trial") for name in venv]
    names += ["trial/train.py", "web/node_modules/.package-lock.json", "web/node_modules/x/i.js"]
    write(tmp_path / "there", dict.fromkeys(names, ""))
    there = listing(tmp_path / "there", RawStore(tmp_path / "store"))
    assert sorted(there.files) == ["trial/bin/python", "trial/pyvenv.cfg", "trial/train.py"]
    ours = {"env/bin/mine": Version("100644", "1")}
    assert not listings.reconcile(ours, listings.Listing(ours), there).pull.keys() & ours
