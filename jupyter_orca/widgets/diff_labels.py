"""The words and tables of a diff, which a terminal and a cell both show."""

from collections.abc import Iterator

from jupyter_orca.api.results.comparisons import CellVersion, ComparedCell, Comparison, LaneChange
from jupyter_orca.api.results.diffs import CellDiff, Diff, FileDiff, MetadataChange
from jupyter_orca.api.results.tables import ColumnDiff, RowDiff, TableDiff
from jupyter_orca.api.wording import count, cut

MOST_COLUMNS = 12
LONGEST_VALUE = 30
DATA_PATCH_LINES = 40
SUMMARY = ("type", "missing", "distinct", "min", "max", "mean")
# Text and its kind: added, removed, modified or nothing.
Field = tuple[str, str]
Grid = tuple[list[str], list[list[Field]]]


def diff_heading(diff: Diff) -> str:
    name = diff["name"]
    if diff["against_name"]:
        name += f" against {diff['against_name']}"
    if not diff["total"]:
        return f"{name}: no changes"
    return f"{name}: {_files_changed(diff['total'], len(diff['files']))}"


def _files_changed(total: int, shown: int) -> str:
    rest = f", {shown:,} shown (offset and limit choose which)" if shown < total else ""
    return f"{count(total, 'file')} changed{rest}"


def file_name(file: FileDiff) -> str:
    return f"{file['old_path']} → {file['path']}" if file["old_path"] else file["path"]


def file_size_change(file: FileDiff) -> str:
    sizes = (file["size_before"], file["size_after"])
    return " → ".join(count(size, "byte") for size in sizes if size is not None)


def cell_heading(cell: CellDiff) -> str:
    old, new = cell["old_index"], cell["new_index"]
    heading = f"{cell['cell_type']} cell {(new if new is not None else old or 0) + 1}"
    if old is None or new is None:
        return f"{heading} {cell['status']}"
    if cell["moved"]:
        heading += f" moved from {old + 1}"
    return f"{heading}: {', '.join(cell['changes'])} changed" if cell["changes"] else heading


def metadata_change(change: MetadataChange) -> str:
    return f"{change['key']}: {change['before'] or 'none'} → {change['after'] or 'none'}"


def patch_lines(patch: str) -> list[tuple[str, str]]:
    """Each line of a unified diff's hunks with its kind: hunk, added, removed or context."""
    kinds = {"@": "hunk", "+": "added", "-": "removed"}
    lines = patch.replace("\r\n", "\n").removesuffix("\n").split("\n") if patch else []
    return [(kinds.get(line[:1], "context"), line) for line in lines]


def shown_patch(file: FileDiff) -> str:
    """Beside its table, a long patch of a data file would only bury it."""
    patch = file.get("patch", "")
    if "table" not in file or file["table"]["error"] or patch.count("\n") <= DATA_PATCH_LINES:
        return patch
    lines = patch.split("\n")
    rest = count(len(lines) - 1 - DATA_PATCH_LINES, "more line")
    return "\n".join([*lines[:DATA_PATCH_LINES], f"@@ {rest} @@"])


def version_patch(version: CellVersion) -> str:
    """What a lane changed in the cell's source, or else all of it."""
    return version["patch"] or "".join(f" {line}\n" for line in version["source"].splitlines())


def sample_heading(table: TableDiff) -> str:
    changed = table["rows_added"] + table["rows_removed"] + table["rows_modified"]
    shown = f"{len(table['rows'])} of " if len(table["rows"]) < changed else ""
    return f"{shown}{count(changed, 'changed row')}"


def table_heading(table: TableDiff) -> str:
    counts = [rows for rows in (table["rows_before"], table["rows_after"]) if rows is not None]
    heading = f"{counts[0]:,} → " * (counts[0] != counts[-1]) + count(counts[-1], "row")
    heading += f", {count(len(table['columns']), 'column')}"
    if len(counts) == 1:
        return heading
    numbers = table["rows_added"], table["rows_removed"], table["rows_modified"]
    words = zip(numbers, ("added", "removed", "modified"), strict=True)
    changes = ", ".join(f"{number:,} {word}" for number, word in words if number)
    key = f" (rows are paired by {table['key']})" if table["key"] else ""
    return f"{heading}: {changes or 'no row changed'}{key}"


def column_grid(table: TableDiff) -> Grid:
    changed = [column for column in table["columns"] if column["status"] != "unchanged"]
    changed.sort(key=lambda column: column["status"] == "modified")
    rows = [
        [(_brief(column["name"]), ""), (column["status"], column["status"])]
        + [(_summary(column, figure), "") for figure in SUMMARY]
        for column in changed[: 4 * MOST_COLUMNS]
    ]
    if rest := len(changed) - len(rows):
        rows.append([(f"and {rest:,} more", "")] + [("", "")] * (1 + len(SUMMARY)))
    return ["column", "change", *SUMMARY], rows


def _summary(column: ColumnDiff, figure: str) -> str:
    values = (dict(side)[figure] for side in (column["before"], column["after"]) if side)
    texts = [f"{value:,}" if isinstance(value, int) else value or "" for value in values]
    sides = [_brief(str(text)) for text in dict.fromkeys(texts)]
    return " → ".join(side or "none" for side in sides) if len(sides) > 1 else sides[0]


def row_grid(table: TableDiff) -> Grid:
    """Of a wide table, the key and the columns that changed come before the others are cut."""
    names = [column["name"] for column in table["columns"]]
    changed = {index for row in table["rows"] for index in row["changed"]}
    ranked = sorted(range(len(names)), key=lambda i: (names[i] != table["key"], i not in changed))
    shown = sorted(ranked[:MOST_COLUMNS])
    rest = [f"and {len(names) - len(shown):,} more"] * (len(shown) < len(names))
    rows = [line + [("", "")] * len(rest) for row in table["rows"] for line in _lines(row, shown)]
    return ["", *(_brief(names[i]) for i in shown), *rest], rows


def _lines(row: RowDiff, shown: list[int]) -> Iterator[list[Field]]:
    before, after = row["before"], row["after"]
    if before is not None and after is not None:
        yield [("~", "modified")] + [
            (f"{_brief(before[i]) or 'none'} → {_brief(after[i]) or 'none'}", "modified")
            if i in row["changed"]
            else (_brief(before[i] if after[i] is None else after[i]), "")
            for i in shown
        ]
    elif values := after or before:
        kind = row["status"]
        yield [("+" if after else "-", kind), *((_brief(values[i]), kind) for i in shown)]


def _brief(value: str | None) -> str:
    text = value or ""
    return cut(text, LONGEST_VALUE)


def comparison_heading(comparison: Comparison) -> str:
    return f"{comparison['name']}: {_files_changed(comparison['total'], len(comparison['files']))}"


def comparison_grid(comparison: Comparison) -> Grid:
    rows = []
    for file in comparison["files"]:
        marks = _marks([entry["group"] for entry in file["lanes"]])
        rows.append([(file["path"], ""), *map(_lane_change, file["lanes"], marks)])
        rows += map(_compared_cell, file["cells"])
    return ["", *(lane["name"] for lane in comparison["lanes"])], rows


def _marks(groups: list[int | None]) -> list[str]:
    """A letter for each result that several lanes share."""
    shared = [group for group in dict.fromkeys(groups) if group and groups.count(group) > 1]
    letters = {group: chr(ord("A") + n) if n < 26 else str(n) for n, group in enumerate(shared)}
    return [f" ={letters[group]}" if group in letters else "" for group in groups]


def _lane_change(entry: LaneChange, mark: str) -> Field:
    if not entry["group"]:
        return "?" if entry["group"] is None else "noise only" if entry["status"] else "·", ""
    lines = f" +{entry['additions']} -{entry['deletions']}"
    text = f"{entry['status']}{lines if entry['additions'] or entry['deletions'] else ''}{mark}"
    return text, {"added": "added", "deleted": "removed"}.get(entry["status"] or "", "modified")


def _compared_cell(cell: ComparedCell) -> list[Field]:
    place = f"cell={cell['cell']}" + (f" lane={cell['lane']}" if cell["lane"] else "")
    word, kind = ("added", "added") if cell["lane"] else ("changed", "modified")
    fields = [
        (f"{word}{mark}", kind) if group else ("?" if group is None else "·", "")
        for group, mark in zip(cell["groups"], _marks(cell["groups"]), strict=True)
    ]
    return [(f"  {place}  {_brief(cell['title'])}", "cell"), *fields]


def comparison_notes(comparison: Comparison) -> list[str]:
    lanes = comparison["lanes"]
    notes = [f"{lane['name']}: {lane['note']}" for lane in lanes if lane["note"]]
    for group in dict.fromkeys(lane["group"] for lane in lanes):
        names = [lane["name"] for lane in lanes if lane["group"] == group]
        if group == 0:
            notes.append(f"No different from the base: {', '.join(names)}.")
        elif group and len(names) > 1:
            notes.append(f"Identical in every file: {', '.join(names)}.")
    if any(" =" in text for row in comparison_grid(comparison)[1] for text, _ in row[1:]):
        notes.append("In a row, lanes with the same letter have identical results.")
    return notes


def distinct_versions(versions: list[CellVersion]) -> list[tuple[str, CellVersion]]:
    """Each result once, under a heading that names all who have it."""
    alike: dict[tuple[int, str | None], list[CellVersion]] = {}
    for version in versions:
        alike.setdefault((version["group"], version["note"]), []).append(version)
    distinct: list[tuple[str, CellVersion]] = []
    for first, *others in alike.values():
        heading = ", ".join(version["lane"] or "base" for version in (first, *others))
        remarks = ["identical"] if others and first["status"] != "unreadable" else []
        remarks += [first["status"]] if first["status"] != "unchanged" else []
        if first["status"] in ("modified", "added"):
            remarks += _likenesses(first, [version for _, version in distinct])
        distinct.append((f"{heading} ({'; '.join(remarks)})" if remarks else heading, first))
    return distinct


def _likenesses(version: CellVersion, earlier: list[CellVersion]) -> Iterator[str]:
    for other in earlier:
        if other["source_group"] == version["source_group"]:
            yield f"same source as {other['lane'] or 'base'}"
            break
    for other in earlier if version["outputs"] else ():
        if other["outputs_group"] == version["outputs_group"]:
            yield f"same outputs as {other['lane'] or 'base'}"
            break
