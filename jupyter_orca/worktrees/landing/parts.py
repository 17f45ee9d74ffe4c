"""Take or drop files, hunks and cells of a change. What is left to land is a snapshot too."""

import re
import shutil
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.landings import Part, Selection
from jupyter_orca.api.wording import listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import file_stat, is_within
from jupyter_orca.git.raw import pair_version
from jupyter_orca.git.rewriting import graft, tree_with_files
from jupyter_orca.git.snapshot import Snapshot, Snapshots
from jupyter_orca.worktrees.landing.choices import Selected
from jupyter_orca.worktrees.landing.file_merge import Conflict, Sides, merge_into
from jupyter_orca.worktrees.landing.pieces import Lines, Piece, Pieces, size_limit
from jupyter_orca.worktrees.renames import find_renames
from jupyter_orca.worktrees.sides import Side

PART_ID = re.compile(r"(?s)(?P<path>.+)@(?P<version>[0-9a-f]{8})(:(?P<number>[0-9]{1,9}))?")
MOST_FILES = 2000


class _Named(NamedTuple):
    """Without `pieces`, the whole file."""

    old_path: str
    pieces: list[Piece] | None = None


class Parts:
    """Of the change that the diff shows, from `shown` to `files`. Both must have been kept."""

    def __init__(
        self,
        snapshots: Snapshots,
        checkout: Checkout,
        change: tuple[Snapshot, Snapshot],
        left_out: Collection[str],
        scratch: Path,
    ) -> None:
        self._snapshots = snapshots
        self._checkout = checkout
        self._shown, self._files = change
        self._left_out = left_out
        self._scratch = scratch
        self._changes = snapshots.changes(checkout, *change, left_out)
        self._old, self._new = (snapshots.files(checkout, side) for side in change)
        self._pieces: dict[tuple[str, str], Pieces] = {}

    def listing(self, within: list[str] | None) -> list[Part]:
        wanted = {path for name in within or ["."] for path in self._under(name, self._changes)}
        paths = sorted(wanted - set(self._former.values()))
        if len(paths) > MOST_FILES:
            raise OrcaError(
                "too_large", f"More than {MOST_FILES} files changed. Name some with `paths`."
            )
        self._read({path: self._former.get(path, path) for path in paths})
        return [part for path in paths for part in self._parts_of(path)]

    def select(self, selected: Selected, base: Snapshot) -> Snapshot:
        """The files, but as `base` has what isn't to land. That may know of earlier landings."""
        landing = self._snapshots.changes(self._checkout, base, self._files, self._left_out)
        known = {*landing, *self._changes}
        take = self._named(["."] if selected.take is None else selected.take, known)
        drop = self._named(selected.drop or [], known)
        whole, partial = set[str](), set[str]()
        for path, taken in take.items():
            dropped = drop.get(path)
            if dropped and not dropped.pieces:
                continue
            if dropped and taken.pieces:
                raise OrcaError("invalid_argument", f"Take parts of {path} or drop them, not both.")
            named = dropped or taken
            if not named.pieces:
                whole.add(path)
            elif (landed := self._write_partly(path, named, base, take=not dropped)) is not None:
                whole |= {path, named.old_path}
                partial |= set() if landed == "whole" else {path}
        # A file that doesn't arrive under its new name stays under the old one.
        whole -= {n.old_path for path, n in drop.items() if path not in whole}
        result = self._with_partial(
            graft(self._checkout, self._files, base, landing.keys() - whole), partial
        )
        left = self._snapshots.changes(self._checkout, base, result, self._left_out).keys()
        if tangled := (left - partial) ^ (whole & landing.keys()) - partial:
            raise OrcaError(
                "invalid_argument",
                "Nothing was changed: a file and a folder trade places at "
                f"{listed(sorted(tangled))}, so take both or neither.",
            )
        if landing and not left:
            raise OrcaError("invalid_argument", "That selection leaves nothing to land.")
        return result

    @cached_property
    def _former(self) -> dict[str, str]:
        old, new = (Side(self._snapshots, self._checkout, s) for s in (self._shown, self._files))
        deleted = [path for path in sorted(self._changes) if path not in self._new]
        added = [path for path in sorted(self._changes) if path not in self._old]
        return find_renames(old, new, deleted, added)

    def _version(self, path: str, old_path: str) -> str:
        return pair_version(self._old.get(old_path), self._new.get(path))

    def _parts_of(self, path: str) -> Iterator[Part]:
        old_path = self._former.get(path, path)
        id = f"{path}@{self._version(path, old_path)[:8]}"
        status = self._changes[path] if old_path == path else f"renamed from {old_path}"
        yield Part(id=id, path=path, kind="file", summary=status)
        summaries = self._pieces[path, old_path].summaries
        for number, (piece, summary) in enumerate(summaries.items(), 1):
            is_hunk = isinstance(piece, Lines)
            yield Part(
                id=f"{id}:{number}", path=path, kind="hunk" if is_hunk else "cell", summary=summary
            )

    def _under(self, name: str, paths: Collection[str]) -> set[str]:
        """With both names of a renamed file."""
        name = PurePosixPath(name).as_posix() if name else name
        found = (
            {name} if name in paths else {p for p in paths if name == "." or is_within(p, {name})}
        )
        if not found and name != ".":
            raise OrcaError(
                "not_found",
                f"{name!r} is not among the changes ({listed(sorted(paths), 10) or 'none'}). "
                "Paths start at the top of the repository.",
            )
        pairs = (pair for pair in self._former.items() if found.intersection(pair))
        return found | {path for pair in pairs for path in pair}

    def _named(self, entries: list[str | Selection], known: set[str]) -> dict[str, _Named]:
        named: dict[str, _Named] = {}
        for entry in entries:
            if not isinstance(entry, str):
                path, new = self._selected(entry)
            elif entry not in known and (match := PART_ID.fullmatch(entry)):
                path, new = self._numbered(match)
            else:
                named |= {p: _Named(self._former.get(p, p)) for p in self._under(entry, known)}
                continue
            if not new.pieces:
                named |= {new.old_path: _Named(new.old_path), path: new}
            elif (old := named.get(path)) is None:
                named[path] = new
            elif old.pieces:
                old.pieces.extend(new.pieces)
        return named

    def _selected(self, entry: Selection) -> tuple[str, _Named]:
        path, old_path = entry["path"], entry.get("old_path") or entry["path"]
        self._require_version(path, old_path, entry["version"])
        pieces: list[Piece] = [Lines(**hunk) for hunk in entry.get("hunks", [])]
        pieces += [(cell["old_index"], cell["new_index"]) for cell in entry.get("cells", [])]
        if not pieces and entry.keys() & {"hunks", "cells"}:
            raise OrcaError("invalid_argument", f"The selection in {path} is empty.")
        return path, _Named(old_path, pieces or None)

    def _numbered(self, id: re.Match[str]) -> tuple[str, _Named]:
        path = id["path"]
        old_path = self._former.get(path, path)
        self._require_version(path, old_path, id["version"])
        if not id["number"]:
            return path, _Named(old_path)
        self._read({path: old_path})
        pieces = list(self._pieces[path, old_path].summaries)
        if not 0 < int(id["number"]) <= len(pieces):
            raise OrcaError("not_found", f"There is no part {id[0]}. See `worktree parts`.")
        return path, _Named(old_path, [pieces[int(id["number"]) - 1]])

    def _require_version(self, path: str, old_path: str, version: str) -> None:
        now = self._version(path, old_path)
        if version not in (now, now[:8]) or not {path, old_path} <= self._changes.keys():
            raise OrcaError(
                "stale",
                f"Nothing was changed: {path} is no longer as it was when you chose from it. "
                "Look at the change again, and choose again.",
            )

    def _read(self, old_paths: dict[str, str]) -> None:
        if not (pairs := old_paths.items() - self._pieces.keys()):
            return
        names = {old for _, old in pairs}, {new for new, _ in pairs}
        large = set[str]()
        for side, snapshot, paths in zip(
            ("old", "new"), (self._shown, self._files), names, strict=True
        ):
            sizes = self._snapshots.sizes(self._checkout, snapshot, paths)
            large |= {path for path, size in sizes.items() if size > size_limit(path)}
            self._snapshots.export(
                self._checkout, snapshot, sizes.keys() - large, self._scratch / side
            )
        for path, old_path in pairs:
            sides = self._file("old", old_path), self._file("new", path)
            readable = large.isdisjoint((path, old_path))
            self._pieces[path, old_path] = Pieces(path, *(sides if readable else (None, None)))

    def _file(self, side: str, path: str) -> Path | None:
        return self._scratch / side / path if file_stat(self._scratch / side, path) else None

    def _write_partly(self, path: str, named: _Named, base: Snapshot, *, take: bool) -> str | None:
        """Says whether "some" or the "whole" of the file's change is left, if any."""
        self._read({path: named.old_path})
        before, after = self._file("old", named.old_path), self._file("new", path)
        pieces, choice = self._pieces[path, named.old_path], named.pieces or []
        content = pieces.applied(choice, take=take)
        if content is None:
            if take or not before or path == named.old_path:
                return None
            content = before.read_bytes()  # without any of its edits, it is still renamed
        if content == (after.read_bytes() if after else b""):
            return "whole"
        chosen, result = self._scratch / "chosen", self._scratch / "partial" / path
        landed = before
        if base != self._shown:
            present = self._snapshots.sizes(self._checkout, base, {path, named.old_path})
            self._snapshots.export(self._checkout, base, present, self._scratch / "landed")
            landed = self._file("landed", path) or self._file("landed", named.old_path)
        try:
            if base != self._shown and landed:
                content = pieces.among_landed(choice, landed, take=take) or content
            chosen.write_bytes(content)
            shutil.copymode(after or before or chosen, chosen)
            merge_into(path, Sides(before, landed, chosen), result)
        except Conflict as error:
            raise OrcaError(
                "refused",
                f"Nothing was changed: those parts of {path} can't be told apart from what the "
                "branch already has of it. Take or drop the whole file.",
            ) from error
        return "some"

    def _with_partial(self, snapshot: Snapshot, paths: set[str]) -> Snapshot:
        if not paths:
            return snapshot
        root = self._scratch / "partial"
        # What git's tree would alter or miss in the whole file, it would in a part of it.
        raw = paths & (self._files.raw.keys() | self._shown.raw.keys() | snapshot.raw.keys())
        kept = {path: self._snapshots.raw.keep(root / path, (root / path).stat()) for path in raw}
        tree = tree_with_files(self._checkout, snapshot.tree, root, paths)
        return Snapshot(tree, snapshot.raw | kept)
