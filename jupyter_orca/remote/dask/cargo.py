"""In the link: list and pack what a job takes along, and put what it changed into its folder."""

import hashlib
import os
import shutil
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.files import (
    Region,
    blocking_parent,
    delete_tree,
    is_within,
    replace_file,
    signature,
)
from jupyter_orca.git.parcels import Depot
from jupyter_orca.remote.dask import folders
from jupyter_orca.remote.dask.messages import FOLDER, LINK, Area, Entries, Files, Listing

SUBMODULE = "160000"
KEPT_SUFFIX = "before-cluster"
MODES = ("100644", "100755", LINK, FOLDER)


class Hold:
    """What jobs share: bundles that several workers need, and the blob ids of races' data."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._data: dict[str, dict[str, tuple[os.stat_result, str]]] = {}
        self.clear()

    def clear(self) -> None:
        delete_tree(self.folder)
        self.folder.mkdir(parents=True)
        self._data.clear()
        self._locks.clear()

    def data(self, depot: Depot, frozen: str) -> dict[str, tuple[os.stat_result, str]]:
        with self._locks[frozen]:
            if frozen not in self._data:
                found = folders.walk(Path(frozen)) if frozen else {}
                ids = folders.identify(depot, Path(frozen), found)
                self._data[frozen] = {path: (found[path], ids.get(path, "")) for path in found}
            return self._data[frozen]

    def bundle(self, content: list[str], pack: Callable[[Path], None]) -> Path:
        name = hashlib.sha256(" ".join(content).encode()).hexdigest()
        with self._locks[name]:
            if not (bundle := self.folder / name).exists():
                pack(bundle)  # git gives it its name once it is whole
        return bundle


class Cargo:
    """A job's files as they are now. `folder` is its own, to work in."""

    def __init__(
        self, hold: Hold, files: Files, folder: Path, stored: Entries | None = None
    ) -> None:
        self.listing: Listing = {}
        # What the job wrote in the place of files that were not sent.
        self.declined: list[str] = []
        self._hold = hold
        self._files = files
        self._folder = folder
        self._depot = depot = Depot(folder / "depot", Path(files["git_folder"]))
        self._places = folders.places(*(Path(files[k]) for k in ("root", "venv", "packages")))
        self._found = folders.survey(self._places, set(files["unsent"]))
        self._sources: dict[str, Path] = {}
        for area in self._found:
            self.listing[area] = self._list(area)
        base = depot.files(files["tree"])
        work = self.listing["work"] = (stored or {}) | self.listing["work"]
        # Not what a lane has made, such as a model, and not a holdout's files.
        kept, withheld = {*base, *files["data"], *files["kept"]}, set(files["withheld"])
        self.common = sorted(
            {
                entry[1]
                for area, entries in self.listing.items()
                for path, entry in entries.items()
                if entry and folders.is_blob(entry) and entry != base.get(path)
                if area != "work" or (is_within(path, kept) and not is_within(path, withheld))
            }
        )
        gone: Entries = {p: None for p in base if p not in work and base[p][0] != SUBMODULE}
        self.listing["work"] = gone | {p: e for p, e in work.items() if e != base.get(p)}

    def _list(self, area: Area) -> Entries:
        place, found = self._places[area], dict(self._found[area])
        entries: Entries = {}
        if area == "work":
            frozen, wanted = Path(self._files["frozen"]), set(self._files["data"])
            for path, (given, blob) in self._hold.data(self._depot, self._files["frozen"]).items():
                # A copy keeps the size and time of its original.
                status = found.get(path, given if self._files["lacks_data"] else None)
                if status and is_within(path, wanted) and _stamp(status) == _stamp(given):
                    found.pop(path, None)
                    entries[path] = self._entry(frozen, path, status, blob)
        ids = folders.identify(self._depot, place, found)
        return entries | {p: self._entry(place, p, found[p], ids.get(p, "")) for p in found}

    def _entry(self, place: Path, path: str, status: os.stat_result, blob: str) -> list[str]:
        if blob:
            self._sources[blob] = place / path
        return folders.entry(place, path, status, blob)

    def base(self, known: list[str]) -> Path:
        """A bundle of the base, less what a worker has of an earlier one."""
        tree, lacking = self._files["tree"], self._depot.lacking(known)
        since = next((one for one in known if one not in lacking), None)
        return self._hold.bundle(
            [tree, since or ""], lambda bundle: self._depot.pack_tree(tree, since, bundle)
        )

    def blobs(self, wanted: list[str]) -> Path:
        def pack(bundle: Path) -> None:
            on_disk = [blob for blob in wanted if blob in self._sources]
            sources = [self._sources[blob] for blob in on_disk]
            ids = self._depot.identify(sources, keep=True)
            for source, blob, now in zip(sources, on_disk, ids, strict=True):
                if blob != now:
                    raise OrcaError("stale", f"{source} changed while it was sent. Try again.")
            self._depot.pack_blobs(wanted, bundle)

        if set(wanted) <= set(self.common):
            return self._hold.bundle(wanted, pack)
        pack(self._folder / "own")
        return self._folder / "own"

    def land(self, changes: Listing, bundle: Path, moves: dict[str, str]) -> list[str]:
        """Returns the new names of files that were edited here meanwhile, and so moved aside."""
        if not self._places["work"].exists():
            raise OrcaError("not_found", "Its folder was removed meanwhile.")
        if bundle.exists():
            self._depot.unpack(bundle)
        aside = []
        for area, entries in changes.items():
            place, stage = self._places[area], self._folder / area
            for path, entry in entries.items():
                strays = {"", ".", "..", ".git"} & set(path.lower().split("/"))
                if strays or (entry and entry[0] not in MODES):
                    raise OrcaError("refused", f"The worker sent the impossible path {path!r}.")
            if area == "work":
                entries = self._sparing_unsent(entries)
            blobs = {path: entry for path, entry in entries.items() if folders.is_blob(entry)}
            self._depot.write(stage, blobs)
            folders.relocate(area, stage, blobs, moves)
            # Deletions first, since a file may take the place of a folder.
            for path in sorted(entries, key=lambda path: entries[path] is not None):
                aside += self._make_room(area, path, entries[path])
                if path in blobs:
                    _move(stage / path, place / path)
                elif entry := entries[path]:
                    folders.make_plain(place / path, entry)
        return aside

    def _sparing_unsent(self, entries: Entries) -> Entries:
        """Moved aside, a file with secrets would be sent next time, and be in the lane's diff."""
        root, unsent = self._places["work"], Region(self._files["unsent"])
        taken = {
            path
            for path in entries
            if path in unsent
            and (os.path.lexists(root / path) or blocking_parent(root, path) in unsent)
        }
        self.declined = [p for p, e in entries.items() if p in taken and e and e[0] != FOLDER]
        return {path: entry for path, entry in entries.items() if path not in taken}

    def _make_room(self, area: Area, path: str, entry: list[str] | None) -> list[str]:
        place = self._places[area]
        blocker = blocking_parent(place, path)
        if blocker and not entry:
            return []
        target = place / (path := blocker or path)
        if not os.path.lexists(target):
            return []
        if folders.mode_of(status := target.lstat()) == FOLDER:
            if entry and entry[0] == FOLDER:
                return []
            _prune(place, target)
            if not (entry and target.exists()):
                return []
        elif signature(status) == signature(self._found[area].get(path)):
            if not entry or blocker or entry[0] in (LINK, FOLDER):
                target.unlink()
                _prune(place, target.parent)
            return []
        names = (f"{path}.{KEPT_SUFFIX}{f'-{n}' if n else ''}" for n in count())
        target.rename(place / (name := next(n for n in names if not os.path.lexists(place / n))))
        return [name]


def _stamp(status: os.stat_result) -> tuple[object, ...]:
    return folders.mode_of(status), status.st_size, status.st_mtime_ns


def _prune(place: Path, folder: Path) -> None:
    """Remove folders that a deletion has emptied. Those that are to stay are listed as such."""
    with suppress(OSError):
        while folder != place:
            shutil.rmtree(folder / "__pycache__", ignore_errors=True)
            folder.rmdir()
            folder = folder.parent


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        source.replace(target)
    except OSError:  # another disk
        replace_file(source, target, touch=False)
