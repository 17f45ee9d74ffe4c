"""Diffs."""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import diffs as ops
from jupyter_orca.api.results.diffs import CellOutputs, Diff, FileDiff, ImageDiff, NotebookCell
from jupyter_orca.api.results.tables import TableDiff
from jupyter_orca.api.wording import listed
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.git.files import is_within
from jupyter_orca.notebooks.diff import NO_CELL, outputs_size
from jupyter_orca.notebooks.document import BrokenNotebook, Cell
from jupyter_orca.review.changes import Change, Changes, Preview
from jupyter_orca.review.diffs import Span, page_slice, require_change
from jupyter_orca.review.images import image_diff
from jupyter_orca.review.subjects import Subject, Subjects
from jupyter_orca.store.records import CheckpointRecord, WorktreeRecord
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.sides import Side

OnFile = ops.DiffFile | ops.DiffCells | ops.DiffOutputs | ops.DiffTable | ops.DiffImage


def subjects_of(engine: Engine) -> Subjects:
    return Subjects(engine.store, engine.worktrees, engine.diffs)


def span_of(engine: Engine, record: WorktreeRecord, since: str | None, until: str | None) -> Span:
    return Span(*(_checkpoint(engine, record, id).files if id else None for id in (since, until)))


def _checkpoint(engine: Engine, record: WorktreeRecord | None, id: str) -> CheckpointRecord:
    if not record:
        raise OrcaError("not_found", "That lane's checkpoints were deleted with the trash.")
    if id != "review":
        return engine.checkpoints.find(record, id)
    if reviews := [entry for entry in engine.checkpoints.of(record) if entry.cause == "review"]:
        return reviews[-1]
    raise OrcaError(
        "not_found",
        f"{record.name} has not been reviewed yet. Send comments or use `review finish` first.",
    )


class _Request:
    """The two sides that an operation names."""

    def __init__(self, engine: Engine, call: Call, op: ops.DiffWorktree | OnFile) -> None:
        if op.against and op.since:
            raise OrcaError("invalid_argument", "Give `against` or `since`, not both.")
        repo = op.repo if isinstance(op, ops.DiffWorktree) else None
        self._engine, self._subjects = engine, subjects_of(engine)
        self.subject = self._subjects.find(call, op.worktree, repo)
        self.against = self._rival(call, op.against) if op.against else None
        ends = [
            _checkpoint(engine, self.subject.record, id) if id else None
            for id in (op.since, op.until)
        ]
        self._span = Span(*(end.files if end else None for end in ends))
        self.since, self.until = (end.id if end else None for end in ends)
        self._key = self.subject.id, self.against and self.against.id, self.since, self.until

    def _rival(self, call: Call, name: str) -> Subject:
        """A lane's bare name means the one in the same race."""
        for race in self._engine.store.races.all():
            lanes = {lane.name: lane for lane in race.lanes}
            if name in lanes and any(lane.worktree == self.subject.id for lane in race.lanes):
                return self._subjects.of_lane(race, lanes[name])
        return self._subjects.find(call, name, self.subject.repo)

    def changes(self) -> Changes:
        if self.against:
            changes = self._subjects.between(self.against, self.subject, self._span)
        else:
            changes = self._subjects.changes(self.subject, self._span)
        return self._engine.diffs.recent.put(self._key, changes)

    def file(self, path: str, version: str | None) -> tuple[Changes, Change]:
        if version and (changes := self._engine.diffs.recent.get(self._key)):
            change = changes.files.get(path)
            if change and change.version == version and changes.is_current(change):
                return changes, change
        changes = self.changes()
        if version and not ((change := changes.find(path)) and change.version == version):
            raise OrcaError("stale", f"{path} has changed meanwhile. Ask for the diff again.")
        return changes, require_change(changes, path, self.subject.name)


def _file(
    engine: Engine, call: Call, op: OnFile, preview: Preview | None = None
) -> tuple[Changes, Change]:
    changes, change = _Request(engine, call, op).file(op.path, op.version)
    if preview and changes.preview(change) != preview:
        raise OrcaError("invalid_argument", f"{op.path} is no {preview}.")
    return changes, change


def _chosen(changes: Changes, paths: list[str], name: str) -> list[Change]:
    files, wanted = list(changes.files.values()), set(map(posixpath.normpath, paths))
    if not paths or "." in wanted:
        return files
    if chosen := [c for c in files if is_within(c.path, wanted) or is_within(c.old_path, wanted)]:
        return chosen
    raise OrcaError(
        "not_found",
        f"{listed(paths)} is not among the changes of {name}. Paths start at the worktree's root.",
    )


@handler
def diff(engine: Engine, call: Call, op: ops.DiffWorktree) -> Diff:
    page, request = page_slice(op.offset, op.limit), _Request(engine, call, op)
    changes, subject, against = request.changes(), request.subject, request.against
    chosen = _chosen(changes, op.paths, subject.name)
    if op.summary:
        files = engine.diffs.listing(changes, chosen[page])
    else:
        files = engine.diffs.patches(changes, chosen[page])
        engine.diffs.tables.add(call, changes, files, everything=bool(op.paths))
    return Diff(
        worktree=subject.id,
        name=subject.name,
        files=files,
        total=len(chosen),
        since=request.since,
        until=request.until,
        against=against.id if against else None,
        against_name=against.name if against else None,
        live=changes.new.live,
    )


@handler
def diff_file(engine: Engine, call: Call, op: ops.DiffFile) -> FileDiff:
    return engine.diffs.full(*_file(engine, call, op))


@contextmanager
def _by_cell(path: str) -> Iterator[None]:
    try:
        yield
    except BrokenNotebook as error:
        raise OrcaError("refused", f"{path} can't be read by cell: {error}.") from error


@handler
def diff_cells(engine: Engine, call: Call, op: ops.DiffCells) -> list[NotebookCell]:
    changes, change = _file(engine, call, op)
    with _by_cell(op.path):
        notebook = engine.diffs.notebook(changes.new, change.path)
    return [
        NotebookCell(
            index=index,
            id=cell.id,
            cell_type=cell.type,
            source=cell.source,
            outputs_size=outputs_size(cell),
        )
        for index, cell in enumerate(notebook.cells if notebook else [])
        if op.start <= index < op.stop
    ]


def _cell(engine: Engine, side: Side, path: str, index: int | None) -> Cell:
    if index is None:
        return NO_CELL
    if (notebook := engine.diffs.notebook(side, path)) and 0 <= index < len(notebook.cells):
        return notebook.cells[index]
    raise OrcaError("not_found", f"{path} has no cell {index}. They count from 0.")


@handler
def diff_outputs(engine: Engine, call: Call, op: ops.DiffOutputs) -> CellOutputs:
    changes, change = _file(engine, call, op)
    with _by_cell(op.path):
        old = _cell(engine, changes.old, change.old_path, op.old_index)
        new = _cell(engine, changes.new, change.path, op.new_index)
        return CellOutputs(
            before=old.outputs,
            after=new.outputs,
            attachments_before=old.attachments,
            attachments_after=new.attachments,
        )


@handler
def diff_table(engine: Engine, call: Call, op: ops.DiffTable) -> TableDiff:
    return engine.diffs.tables.one(call, *_file(engine, call, op, "table"))


@handler
def diff_image(engine: Engine, call: Call, op: ops.DiffImage) -> ImageDiff:
    return image_diff(*_file(engine, call, op, "image"))
