"""A notebook's outputs that no earlier version has."""

import json
from collections.abc import Iterable
from contextlib import suppress

from jupyter_orca.notebooks.document import Cell, Json
from jupyter_orca.notebooks.stripping import UNRUN, WIDGETS
from jupyter_orca.notebooks.writing import serialize

UNREADABLE = (ValueError, KeyError, TypeError, AttributeError)


def _shown(cell: Json) -> set[str]:
    uncounted = (output | {"execution_count": None} for output in Cell(cell).outputs)
    return {json.dumps(output, sort_keys=True) for output in uncounted}


def _widgets(stored: Json) -> object:
    return stored.get("metadata", {}).get(WIDGETS)


def may_have_outputs(content: bytes) -> bool:
    return b'"output_type"' in content or b'"widgets"' in content


def without_new_outputs(content: bytes, earlier: Iterable[bytes]) -> tuple[bytes, int] | None:
    """The notebook, and how many cells lost their outputs. None if it can't be read."""
    known, states = set[str](), []
    for version in earlier:
        with suppress(*UNREADABLE):
            old = json.loads(version)
            known.update(*map(_shown, old["cells"]))
            states.append(_widgets(old))
    try:
        stored = json.loads(content)
        new = [index for index, cell in enumerate(stored["cells"]) if _shown(cell) - known]
    except UNREADABLE:
        return None
    for index in new:
        stored["cells"][index] |= UNRUN
    if has_state := bool(_widgets(stored)) and _widgets(stored) not in states:
        del stored["metadata"][WIDGETS]
    return (serialize(stored, like=content), len(new)) if new or has_state else (content, 0)
