"""On a worker: make a job's copy of a lane and its environment, and pack what has changed."""

import fcntl
import os
import shlex
import sys
import time
from collections.abc import Callable
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git.files import blocking_parent, signature
from jupyter_orca.git.parcels import Depot
from jupyter_orca.remote.dask import folders
from jupyter_orca.remote.dask.messages import Entries, Listing, Order
from jupyter_orca.worktrees.environment import stand_ins, venvs
from jupyter_orca.worktrees.environment.editables import editable_copies

# Asks the link for a bundle, and returns it once it has arrived.
Fetch = Callable[[dict[str, list[str]]], Path]
NO_ENGINE = "echo 'This lane runs on a Dask worker, where there is no orca command.' >&2; exit 1\n"


class Workplace:
    def __init__(self, folder: Path, order: Order) -> None:
        self._folder = folder
        self._order = order
        self._files = files = order["files"]
        self.root = folder / "files" / Path(files["checkout"]).name
        self.venv = folder / "venv"
        self._python = venvs.probe(sys.executable)
        self._unreturned = {*files["shared"], *files["caches"]}
        self._before: dict[str, dict[str, tuple[int, ...]]] = {}

    @property
    def _places(self) -> folders.Places:
        return folders.places(self.root, self.venv, self.venv / self._python.own_packages)

    def fill(self, fetch: Fetch) -> None:
        files, listing = self._files, self._order["listing"]
        depot = self._stock(fetch)
        own = Depot(self.root / ".git", depot.path)
        blobs = {
            e[1] for area in listing.values() for e in area.values() if e and folders.is_blob(e)
        }
        if lacking := own.lacking(blobs - set(self._order["common"])):
            own.unpack(fetch({"blobs": lacking}))
        moves = {files["venv"]: str(self.venv), files["sources"]: str(self.root)}
        for area, entries in listing.items():
            place = self._places[area]
            written = {path: e if folders.is_blob(e) else None for path, e in entries.items()}
            own.write(place, written, files["tree"] if area == "work" else "")
            folders.relocate(area, place, filter(written.get, written), moves)
            for path, entry in entries.items():
                if entry and not folders.is_blob(entry):
                    folders.make_plain(place / path, entry)
        own.become_checkout(depot, files["tree"], files["data"] + files["shared"] + files["caches"])
        for path in files["caches"]:
            if not (link := self.root / path).exists():
                link.unlink(missing_ok=True)
                link.mkdir(parents=True)
        for path in files["shared"]:
            if not (self.root / path).exists():
                raise OrcaError(
                    "not_found",
                    f"The data {path} is a link to {os.readlink(self.root / path)}, which the "
                    f"worker doesn't have. Give it as `{path}=copy`.",
                )

    def _stock(self, fetch: Fetch) -> Depot:
        """The worker's depot, with the base and the data. Its other jobs wait meanwhile."""
        home, tree = self._folder.parent, self._files["tree"]
        with open(home / "depot.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            depot = Depot(home / "depot")
            if tree not in (trees := depot.trees()):
                depot.unpack(fetch({"trees": trees}))
                depot.adopt(tree)
            if lacking := depot.lacking(self._order["common"]):
                depot.unpack(fetch({"blobs": lacking}))
        return depot

    def activate(self, env: dict[str, str], code: Path) -> dict[str, str]:
        """The worker's packages with the lane's code ahead of them, and installs kept apart."""
        venv, root = self.venv, str(self.root)
        clones = editable_copies(sys.executable, self.root)
        moves = dict.fromkeys([self._files["checkout"], *clones], root)
        home = str(self._folder.parent)  # it may lie inside one of those
        venvs.create_venv(venv, sys.executable, moves | {home: home}, None)
        stand_ins.guard_conda(venv, env, self._python.version)
        venvs.write_program(venv / "bin/orca", NO_ENGINE)
        runner = (
            f"import runpy, sys; sys.path.insert(0, {str(code)!a}); "
            "runpy.run_module('jupyter_orca.notebooks.run', run_name='__main__')"
        )
        command = shlex.join([sys.executable, "-P", "-c", runner])
        venvs.write_program(venv / "bin" / venvs.NOTEBOOK_PROGRAM, f'exec {command} "$@"\n')
        sources = [str(self.root / folder) for folder in self._files["import_folders"]]
        imports = os.pathsep.join(filter(None, [*sources, env.get("PYTHONPATH")]))
        search = [*self._python.scripts[:1], *env.get("PATH", os.defpath).split(os.pathsep)]
        env = env | {"PYTHONPATH": imports, "ORCA_WORKTREE_PATH": root}
        return env | stand_ins.activation([venv], env, search)

    def mark(self) -> None:
        """Note the files. They are aged first: on some disks, times count only in seconds."""
        if self._files["returned"] is not None:
            return
        past = time.time() - 10
        for area, found in folders.survey(self._places, self._unreturned).items():
            place, marks = self._places[area], self._before.setdefault(area, {})
            for path in found:
                os.utime(file := place / path, (past, past), follow_symlinks=False)
                marks[path] = signature(file.lstat())

    def pack_changes(self, bundle: Path) -> Listing:
        if (returned := self._files["returned"]) is None:
            now = folders.survey(self._places, self._unreturned)
        else:
            present = (p for p in returned if not blocking_parent(self.root, p))
            now = {
                "work": {p: (self.root / p).stat() for p in present if (self.root / p).is_file()}
            }
        changes: Listing = {}
        blobs: list[str] = []
        with Depot.passing(self._folder) as depot:
            for area, found in now.items():
                place, before = self._places[area], self._before.get(area, {})
                entries: Entries = dict.fromkeys(before.keys() - found.keys())
                changed = {p: s for p, s in found.items() if signature(s) != before.get(p)}
                ids = folders.identify(depot, place, changed, keep=True)
                blobs += ids.values()
                changes[area] = entries | {
                    path: folders.entry(place, path, status, ids.get(path, ""))
                    for path, status in changed.items()
                }
            if blobs:
                depot.pack_blobs(blobs, bundle)
        return changes
