"""Write a merged notebook the way the user's file was written."""

import codecs
import hashlib
import json
import re
from itertools import count

from jupyter_orca.notebooks.document import Json, Notebook

FIRST_MINOR_WITH_IDS = 5
ESCAPED_NON_ASCII = re.compile(rb"(?<!\\)\\u(?!00[0-7])[0-9a-fA-F]{4}")


def fit_cells(cells: list[Json], notebook: Notebook) -> list[Json]:
    """Make cells valid for their type and for this notebook's format."""
    needs_ids = notebook.stored.get("nbformat_minor", 0) >= FIRST_MINOR_WITH_IDS
    taken = {cell.get("id") for cell in cells}
    fitted = []
    for given in cells:
        cell = given | {"metadata": given.get("metadata", {})}
        if cell["cell_type"] == "code":
            cell.setdefault("execution_count", None)
            cell.setdefault("outputs", [])
            cell.pop("attachments", None)
        else:
            cell.pop("execution_count", None)
            cell.pop("outputs", None)
        if not needs_ids:
            cell.pop("id", None)
        elif not cell.get("id"):
            cell["id"] = next(
                name for name in map(_cell_id, count(len(taken))) if name not in taken
            )
            taken.add(cell["id"])
        fitted.append(cell)
    return fitted


def in_key_order(mapping: Json, like: Json) -> Json:
    return {key: mapping[key] for key in like | mapping if key in mapping}


def serialize(stored: Json, like: bytes) -> bytes:
    """JSON with the indentation, escapes, line endings and byte-order mark of `like`."""
    mark = codecs.BOM_UTF8 if like.startswith(codecs.BOM_UTF8) else b""
    indent = re.search(rb'\n([ \t]*)"', like)
    colon = ": " if re.search(rb'"nbformat": ', like) else ":"
    text = json.dumps(
        stored,
        indent=indent[1].decode() if indent else None,
        separators=("," if indent else colon.replace(":", ","), colon),
        ensure_ascii=like.removeprefix(mark).isascii() and bool(ESCAPED_NON_ASCII.search(like)),
    ).encode()
    if b"\r\n" in like:
        text = text.replace(b"\n", b"\r\n")
    return mark + text + like[len(like.rstrip()) :]


def _cell_id(number: int) -> str:
    # Not random, so that the same merge always gives the same bytes.
    return hashlib.sha256(str(number).encode()).hexdigest()[:8]
