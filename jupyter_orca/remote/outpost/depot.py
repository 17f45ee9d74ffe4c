"""What was sent to this host: files by their content, and a copy of each repository's objects."""

import shutil
from pathlib import Path

from jupyter_orca.git import packs
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import GitFolder
from jupyter_orca.git.files import file_stat, write_whole
from jupyter_orca.git.raw import blob_id
from jupyter_orca.remote import blobs, listings
from jupyter_orca.remote.blobs import Part, Source
from jupyter_orca.remote.listings import Changes, Files
from jupyter_orca.store.workers import Locks
from jupyter_orca.worktrees.manager import Worktrees


def repository(home: Path, key: str) -> Checkout:
    return Checkout.at(home / "repositories" / key)


class Depot:
    def __init__(self, worktrees: Worktrees) -> None:
        self._home = worktrees.home
        self._raw = worktrees.snapshots.raw
        self._locks = Locks()

    def lacking(self, digests: list[str]) -> list[str]:
        return blobs.lacking(self._raw, digests)

    def keep(self, parts: list[Part]) -> None:
        blobs.keep_parts(self._raw, parts)

    def read(self, sources: list[Source], offset: int) -> list[Part]:
        return blobs.read_parts(sources, offset)

    def held(self, key: str, boundary: str) -> list[str]:
        """The commits and trees that are here, of a repository that is made if need be."""
        folder = self._home / "repositories" / key
        with self._locks[key]:
            if not (folder / ".git/HEAD").exists():
                folder.mkdir(parents=True, exist_ok=True)
                GitFolder(folder).run("init", "--quiet", "--template=")
            repo = repository(self._home, key)
            if ends := {*boundary.splitlines(True), *packs.boundary(repo).splitlines(True)}:
                write_whole(repo.common_dir / "shallow", "".join(sorted(ends)).encode())
            return packs.held(repo)

    def unpack(self, key: str, pack: str, tip: str) -> None:
        repo = repository(self._home, key)
        shutil.move(self._raw.folder / pack, place := packs.pack_place(repo, pack))
        packs.take_pack(repo, place)
        packs.hold(repo, tip)

    def pack(self, key: str, tip: str, known: list[str]) -> Source:
        """A pack to be read. It lies among the files that a sweep takes away."""
        repo = repository(self._home, key)
        file = packs.write_pack(repo, tip, known, self._raw.folder)
        return blob_id(file), str(file)

    def furnish(self, folder: str, files: Files) -> list[str]:
        """Add to a folder in the home. Returns the paths whose content has yet to be sent."""
        root = self._home / folder
        with self._locks[folder]:
            root.mkdir(parents=True, exist_ok=True)
            changes: Changes = {}
            for path, version in files.items():
                status = file_stat(root, path)
                if (old := self._raw.identify(root / path, status) if status else None) != version:
                    changes[path] = old, version
            return sorted(changes.keys() - listings.apply(root, changes, self._raw))
