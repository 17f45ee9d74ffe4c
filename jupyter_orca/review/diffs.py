"""A worktree's changes, file by file. Current files are always read from disk."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.diffs import Diff, FileDiff
from jupyter_orca.api.wording import format_size
from jupyter_orca.git.files import is_notebook
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.notebooks.document import Notebook, skim
from jupyter_orca.review.changes import Change, Changes
from jupyter_orca.review.files import Contents, describe
from jupyter_orca.review.tables.reader import Tables
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.worktrees.bases import base_of
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.memo import Memo
from jupyter_orca.worktrees.sides import Side, size_limit

PAGE_LIMIT = 5000
# Once a page has so many characters of patches, its other files come without.
PATCH_LIMIT = 50 * 10**6


class Span(NamedTuple):
    """The checkpoints to compare. By default, the worktree's base and its current files."""

    since: Snapshot | None = None
    until: Snapshot | None = None


WHOLE = Span()


def page_slice(offset: int, limit: int) -> slice:
    if offset < 0 or not 0 < limit <= PAGE_LIMIT:
        raise OrcaError(
            "invalid_argument", f"`offset` starts at 0, and `limit` is 1 to {PAGE_LIMIT}."
        )
    return slice(offset, offset + limit)


def require_change(changes: Changes, path: str, name: str) -> Change:
    if change := changes.find(path):
        return change
    raise OrcaError("not_found", f"{path} is not among the changes of {name}.")


class Diffs:
    def __init__(self, worktrees: Worktrees) -> None:
        self._worktrees = worktrees
        self._summaries: Memo[FileDiff] = Memo(30_000)
        # A notebook is asked for once for each cell's outputs, and git is slow to unpack it.
        self._notebooks: Memo[bytes] = Memo(110 * 10**6, len)
        self._skimmed: Memo[tuple[Notebook, int]] = Memo(50 * 10**6, lambda entry: entry[1])
        self.tables = Tables()
        # The latest comparisons, in which a file of a known version is found without git.
        self.recent: Memo[Changes] = Memo(8)

    def changes(self, record: WorktreeRecord, span: Span = WHOLE) -> Changes:
        checkout, snapshots = self._worktrees.checkout(record), self._worktrees.snapshots
        left_out, now = record.provisions.left_out, time.time_ns()
        old = span.since or base_of(record, checkout)
        if span.until:
            new = span.until
        elif span.since:
            new = snapshots.take(checkout, left_out=left_out, base=old, keep=False)
        else:
            new = self._worktrees.files(record, old, keep=False)
        return Changes(
            Side(snapshots, checkout, old),
            Side(snapshots, checkout, new, None if span.until else now),
            left_out,
        )

    def page(
        self, record: WorktreeRecord, offset: int, limit: int, summary: bool, span: Span = WHOLE
    ) -> Diff:
        changes = self.changes(record, span)
        some = list(changes.files.values())[page_slice(offset, limit)]
        return Diff(
            worktree=record.id,
            name=record.name,
            files=self.listing(changes, some) if summary else self.patches(changes, some),
            total=len(changes.files),
            since=None,
            until=None,
            against=None,
            against_name=None,
            live=changes.new.live,
        )

    def read(self, side: Side, path: str) -> bytes | None:
        if (side.size(path) or 0) > (limit := size_limit(path)):
            raise OrcaError(
                "too_large", f"{path} is too large to show: the limit is {format_size(limit)}."
            )
        return self._read(side, path)

    def _read(self, side: Side, path: str) -> bytes | None:
        if side.live or not is_notebook(path) or path not in side.versions:
            return next(side.read_each([path]))
        key = side.checkout.common_dir, path, side.versions[path]
        content = self._notebooks.get(key) or next(side.read_each([path]))
        return content and self._notebooks.put(key, content)

    def full(self, changes: Changes, change: Change) -> FileDiff:
        contents = self._read(changes.old, change.old_path), self._read(changes.new, change.path)
        return _describe(changes, change, contents, full=True)

    def notebook(self, side: Side, path: str) -> Notebook | None:
        """Raises `BrokenNotebook`."""
        key = side.checkout.common_dir, path, side.versions.get(path), side.live
        if (known := self._skimmed.get(key)) and side.is_current(path):
            return known[0]
        if (content := self.read(side, path) if is_notebook(path) else None) is None:
            return None
        notebook = skim(content)
        if side.is_current(path):
            self._skimmed.put(key, (notebook, len(content)))
        return notebook

    def listing(self, changes: Changes, some: Sequence[Change] | None = None) -> list[FileDiff]:
        """The files without patches and cells. Only those not seen before are read."""
        some = list(changes.files.values()) if some is None else some
        files = {change.path: self._summaries.get(change.key) for change in some}
        unseen = [change for change in some if not files[change.path]]
        for change, file in zip(unseen, _describe_each(changes, unseen), strict=True):
            files[change.path] = summary = _summary(file)
            was_read = summary["kind"] != "binary" or not summary["note"]
            if was_read and changes.is_current(change):
                self._summaries.put(change.key, summary)
        return [file.copy() for file in files.values() if file]

    def patches(self, changes: Changes, some: Sequence[Change]) -> list[FileDiff]:
        files, room = [], PATCH_LIMIT
        for file in _describe_each(changes, some):
            if room < 0:
                file = _summary(file)
                file["note"] = "The page is too long for its patch. Ask for it with `--path`."
            room -= sum(len(part.get("patch", "")) for part in (file, *file.get("cells", ())))
            files.append(file)
        return files


def _summary(file: FileDiff) -> FileDiff:
    file.pop("patch", None)
    file.pop("cells", None)
    return file


def _describe(changes: Changes, change: Change, contents: Contents, full: bool) -> FileDiff:
    sizes = changes.old.size(change.old_path), changes.new.size(change.path)
    return describe(change, changes.preview(change), sizes, contents, full)


def _describe_each(changes: Changes, some: Sequence[Change]) -> Iterator[FileDiff]:
    before = changes.old.read_each([change.old_path for change in some])
    after = changes.new.read_each([change.path for change in some])
    for change, old, new in zip(some, before, after, strict=True):
        yield _describe(changes, change, (old, new), full=False)
