"""Carry a tree, or files byte for byte, to another machine as git bundles.

This also runs on a cluster's workers, which have git but none of our requirements.
"""

import os
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from jupyter_orca.git.checkout import PRIVATE_IDENTITY
from jupyter_orca.git.command import GitFolder, line_joined, nul_joined

# A tree has the same commit on every machine, and nobody's settings alter a file on its way.
NEUTRAL = PRIVATE_IDENTITY | {
    "GIT_AUTHOR_DATE": "946684800 +0000",
    "GIT_COMMITTER_DATE": "946684800 +0000",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
}
AS_THEY_ARE = "* -text -eol -filter -ident -working-tree-encoding\n"
# Compressing, or searching for deltas, takes longer than a cluster's network needs for the bytes.
# What is packed already stays so. Large files are streamed.
SETTINGS = (
    "[core]\nrepositoryFormatVersion=0\nbigFileThreshold=8m\ncompression=0\n[pack]\nwindow=0\n"
)
TREES = "refs/trees/"

# A file's mode and blob id.
Blob = Sequence[str]


def _quoted(path: Path) -> bytes:
    name = os.fsencode(path)
    return b'"%b"\n' % name.replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")


class Depot(GitFolder):
    """A git folder that holds only objects, and sees those of the one `beneath`."""

    def __init__(self, path: Path, beneath: Path | None = None) -> None:
        super().__init__(path, NEUTRAL | {"GIT_DIR": str(path)})
        if (path / "HEAD").exists():
            return
        for folder in ("objects/info", "objects/pack", "refs/heads", "info"):
            (path / folder).mkdir(parents=True, exist_ok=True)
        if beneath:
            (path / "objects/info/alternates").write_bytes(os.fsencode(f"{beneath}/objects\n"))
        (path / "info/attributes").write_text(AS_THEY_ARE)
        (path / "config").write_text(SETTINGS)
        (path / "HEAD").write_text("ref: refs/heads/parcel\n")

    @classmethod
    @contextmanager
    def passing(cls, folder: Path, beneath: Path | None = None) -> Iterator[Self]:
        with tempfile.TemporaryDirectory(dir=folder) as name:
            yield cls(Path(name), beneath)

    def _program(self) -> str:
        return os.environ.get("GIT_PYTHON_GIT_EXECUTABLE") or "git"

    def files(self, tree: str) -> dict[str, list[str]]:
        entries = (entry.split("\t", 1) for entry in self.fields("ls-tree", "-r", "-z", tree))
        return {path: header.split()[::2] for header, path in entries}

    def identify(self, files: Sequence[Path], *, keep: bool = False) -> list[str]:
        """The blob ids of files as they are on disk."""
        command = ["hash-object", *["-w"] * keep, "--no-filters", "--stdin-paths"]
        return self.line(*command, stdin=b"".join(map(_quoted, files))).split() if files else []

    def lacking(self, blobs: Collection[str]) -> list[str]:
        answers = self.line("cat-file", "--batch-check", stdin=line_joined(blobs)) if blobs else ""
        return sorted({line.split()[0] for line in answers.splitlines() if "missing" in line})

    def pack_blobs(self, blobs: Iterable[str], bundle: Path) -> None:
        self.pack_tree(self.flat_tree(blobs), None, bundle)

    def pack_tree(self, tree: str, since: str | None, bundle: Path) -> None:
        """Without history, and without what is in the tree `since`, which the receiver has."""
        parents = [self._commit(since)] if since else []
        (self.path / "refs/heads/parcel").write_text(f"{self._commit(tree, *parents)}\n")
        self.run("bundle", "create", "-q", str(bundle), "parcel", *(f"^{id}" for id in parents))

    def unpack(self, bundle: Path) -> None:
        self.run("bundle", "unbundle", str(bundle))

    def trees(self) -> list[str]:
        """Those that were adopted, the latest first."""
        refs = sorted(self.path.glob(f"{TREES}*"), key=lambda ref: -ref.stat().st_mtime)
        return [ref.name for ref in refs if not ref.suffix]

    def adopt(self, tree: str) -> None:
        """Note a tree that has arrived whole."""
        self.run("update-ref", f"{TREES}{tree}", self._commit(tree))

    def write(self, folder: Path, files: Mapping[str, Blob | None], tree: str = "") -> None:
        """Write out a tree with these files changed. None leaves one out."""
        folder.mkdir(parents=True, exist_ok=True)
        (self.path / "index").unlink(missing_ok=True)
        if tree:
            self.run("read-tree", tree)
        if files:
            gone = [f"0 {'0' * 40}\t{path}" for path, blob in files.items() if not blob]
            present = [f"{' '.join(blob)}\t{path}" for path, blob in files.items() if blob]
            changes = nul_joined(gone + present)
            self.run("update-index", "--replace", "-z", "--index-info", stdin=changes)
        if tree or files:
            self.run("-C", str(folder), "--work-tree=.", "checkout-index", "--all", "--force")

    def become_checkout(self, source: "Depot", tree: str, excluded: Iterable[str]) -> None:
        """As a folder's `.git`, turn into an ordinary repository with the tree as its commit."""
        (self.path / "HEAD").write_bytes((source.path / f"{TREES}{tree}").read_bytes())
        (self.path / "info/attributes").unlink()
        (self.path / "info/exclude").write_bytes(b"".join(os.fsencode(f"/{p}\n") for p in excluded))
        self.run("read-tree", tree)

    def _commit(self, tree: str, *parents: str) -> str:
        options = [word for parent in parents for word in ("-p", parent)]
        return self.line("commit-tree", *options, "-m", "The files when the race began", tree)
