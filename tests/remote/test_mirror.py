"""The exchange of files with a host, cut short at any call to it."""

import random
from contextlib import nullcontext, suppress
from types import SimpleNamespace as Stub

import pytest

from jupyter_orca.git.raw import RawStore
from jupyter_orca.remote import blobs, listings
from jupyter_orca.remote.mirror.accord import Accord
from jupyter_orca.remote.mirror.far import Far
from jupyter_orca.remote.mirror.folder import Mirror
from jupyter_orca.remote.outpost.folders import Position
from jupyter_orca.store.provisions import Provisions
from tests.support import write


class Cut(Exception):
    pass


@pytest.mark.parametrize("seed", range(3))
def test_a_cut_makes_no_conflict_of_files_that_one_side_edits(tmp_path, seed):
    chance, raw, odds = random.Random(seed), RawStore(tmp_path / "raw"), 0.3
    (here := tmp_path / "here").mkdir()
    (there := tmp_path / "there").mkdir()

    def cuttable(work):
        def call(*arguments):
            answer = work(*arguments)
            if chance.random() < odds:
                raise Cut
            return answer

        return call

    def survey(*_):
        files = listings.list_folder(there, raw, whole=True).files
        same = {"token": "", "life": "", "continued": False, "unseen": [], "unreadable": []}
        return Stub(changes=listings.differences({}, files), position=Position(), **same)

    far = Far("box", None, tmp_path / "host")
    apply = cuttable(lambda _, changes: listings.apply(there, changes, raw))
    far.folders = Stub(survey=survey, apply=apply)
    far.depot = Stub(
        lacking=lambda digests: blobs.lacking(raw, digests),
        keep=cuttable(lambda parts: blobs.keep_parts(raw, parts)),
        read=cuttable(blobs.read_parts),
    )
    record = Stub(path=str(here), host="box", race=None, provisions=Provisions())
    store = Stub(worktrees={"w": record}, transaction=nullcontext)
    parts = store, Stub(checkout=lambda _: None), None, Stub(reload=cuttable(lambda _: None))
    Accord(path=str(there), repository="", head=None, files={}, life="").write(
        far.folder / "w.json"
    )

    wanted = {}
    for turn in range(41):
        for side in (here, there):
            name = f"{side.name}{chance.randrange(2)}"
            if chance.random() < 0.7:
                wanted[name] = str(turn)
                write(side, {name: str(turn)})
            elif wanted.pop(name, None):
                (side / name).unlink()
        odds = odds * (turn < 40)
        with suppress(Cut):
            Mirror("w", far, *parts).level(whole=True)
    for side in (here, there):
        assert {file.name: file.read_text() for file in side.iterdir()} == wanted
