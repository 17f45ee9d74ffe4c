"""Keys for calls that start work, so that running a cell again doesn't pay for it twice."""

import hashlib
import json
from collections import Counter, defaultdict

from jupyter_orca.api.declaration import Operation, Result
from jupyter_orca.client.session import in_kernel, ipython, origin

# A script that makes these calls, perhaps every night, means them each time.
KNOWN_ONLY_IN_CELLS = ("worktree.create", "agent.run", "agent.send", "automations.run")
# For each call, the cells that have made it, in order. "Run all" gives each the same place.
_cells: defaultdict[str, list[object]] = defaultdict(list)
_times: Counter[tuple[str, int]] = Counter()


def _digest(*call: object) -> str:
    return hashlib.sha256(json.dumps([origin(), *call], default=str).encode()).hexdigest()


def step_key(*call: object) -> str:
    """The same for the nth such call of a cell or script, however often that is run."""
    what, shell = _digest(*call), ipython()
    run = shell.execution_count if shell else 0
    request = getattr(shell, "parent_header", {})
    cell = request.get("metadata", {}).get("cellId", run)
    if cell not in _cells[what]:
        _cells[what].append(cell)
    _times[what, run] += 1
    return f"{what}/{_cells[what].index(cell)}/{_times[what, run]}"


def with_key(operation: Operation[Result]) -> Operation[Result]:
    """An operation that takes a key is known by its arguments."""
    arguments = vars(operation)
    only_in_cells = operation.operation in KNOWN_ONLY_IN_CELLS
    if only_in_cells and arguments["key"] is not None:
        # The user's key takes the place of the cell, and is no promise about other calls.
        arguments["key"] = _digest(operation.operation, arguments)
    elif arguments.get("key", "") is None and (in_kernel() or not only_in_cells):
        arguments["key"] = step_key(operation.operation, arguments)
    return operation
