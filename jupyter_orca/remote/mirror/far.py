"""A host's engine as this one sees it, and how files and commits get there and back."""

import hashlib
import os
import tempfile
import threading
from collections.abc import Callable, Mapping
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.git import packs
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.raw import RawStore, blob_id
from jupyter_orca.remote import blobs
from jupyter_orca.remote.listings import Files
from jupyter_orca.remote.outpost.consoles import Consoles
from jupyter_orca.remote.outpost.depot import Depot
from jupyter_orca.remote.outpost.examiner import Examiner
from jupyter_orca.remote.outpost.folders import Folders
from jupyter_orca.remote.outpost.post import Post
from jupyter_orca.remote.outpost.service import Channel, distant
from jupyter_orca.worktrees.names import slug


def repository_key(repo: str, apart: str = "") -> str:
    mark = hashlib.sha256(os.fsencode(repo + apart)).hexdigest()[:8]
    return f"{mark}/{slug(Path(repo).name, 'repo')}"


class Far:
    """Every call raises `unreachable` while there is no connection."""

    def __init__(self, name: str, channel: Channel, folder: Path) -> None:
        self.name = name
        # What is kept here about the host, and the home of its engine.
        self.folder = folder
        self.home = ""
        # It only remembers the digests of the user's data, which lanes have in common.
        self.digests = RawStore(folder / "digests")
        self.depot = distant(Depot, channel)
        self.folders = distant(Folders, channel)
        self.consoles = distant(Consoles, channel)
        self.examiner = distant(Examiner, channel)
        self.post = distant(Post, channel)
        # Lanes want the same things, which only the first must send.
        self._sending = threading.RLock()

    def send(self, sources: Mapping[str, Path]) -> None:
        """Those files, by digest, that the host doesn't have."""
        if sources:
            with self._sending:
                wanted = {digest: str(sources[digest]) for digest in self.depot.lacking([*sources])}
                blobs.carry(wanted, blobs.read_parts, self.depot.keep)

    def receive(self, sources: Mapping[str, str], into: RawStore) -> None:
        wanted = {digest: sources[digest] for digest in blobs.lacking(into, sources)}
        blobs.carry(wanted, self.depot.read, lambda parts: blobs.keep_parts(into, parts))

    def furnish(self, folder: str, files: Files, source: Callable[[str], Path]) -> None:
        """Copy files to a folder in the host's home, as far as they aren't there."""
        if files and (missing := self.depot.furnish(folder, files)):
            self.send({files[path].digest: source(path) for path in missing})
            if missing := self.depot.furnish(folder, files):
                raise OrcaError("stale", f"{source(missing[0])} changed while it was being sent.")

    def send_objects(self, repo: Checkout, key: str, tip: str) -> None:
        """A commit with its history, or a tree."""
        with self._sending, tempfile.TemporaryDirectory(dir=repo.common_dir) as folder:
            if tip not in (held := self.depot.held(key, packs.boundary(repo))):
                pack = packs.write_pack(repo, tip, held, Path(folder))
                self.send({(digest := blob_id(pack)): pack})
                self.depot.unpack(key, digest, tip)

    def receive_objects(self, repo: Checkout, key: str, tip: str, known: list[str]) -> None:
        if not tip.isalnum():
            raise OrcaError("internal", f"{self.name} named {tip[:50]!r} as a commit.")
        digest, path = self.depot.pack(
            key, tip, known + packs.present(repo, self.depot.held(key, ""))
        )
        with tempfile.TemporaryDirectory(dir=repo.common_dir) as folder:
            self.receive({digest: path}, RawStore(Path(folder)))
            Path(folder, digest).replace(place := packs.pack_place(repo, digest))
        packs.take_pack(repo, place)
