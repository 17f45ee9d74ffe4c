"""The order in which worktrees are listed."""

from collections import defaultdict

from jupyter_orca.store.records import WorktreeRecord


def arranged(records: list[WorktreeRecord], words: str | None = None) -> list[WorktreeRecord]:
    """Those that have all the words: each followed by its children, pinned ones first."""
    for word in (words or "").casefold().split():
        records = [record for record in records if word in _text(record)]
    ids = {record.id for record in records}
    children: defaultdict[str | None, list[WorktreeRecord]] = defaultdict(list)
    for record in sorted(records, key=lambda record: not record.pinned):
        children[record.parent if record.parent in ids else None].append(record)
    ordered, pending = [], children[None][::-1]
    while pending:
        ordered.append(record := pending.pop())
        pending += reversed(children.get(record.id, ()))
    return ordered


def _text(record: WorktreeRecord) -> str:
    branch = record.branch if record.checked_out is None else record.checked_out
    return f"{record.name} {branch or ''} {record.comment}".casefold()
