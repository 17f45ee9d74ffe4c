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


def step_key(*call: object) -> str:
    """The same for the nth such call of a cell or script, however often that is run."""
    what, shell = json.dumps([origin(), *call], default=str), ipython()
    run = shell.execution_count if shell else 0
    request = getattr(shell, "parent_header", {})
    cell = request.get("metadata", {}).get("cellId", run)
    if cell not in _cells[what]:
        _cells[what].append(cell)
    _times[what, run] += 1
    place = f"{_cells[what].index(cell)}/{_times[what, run]}"
    return f"{hashlib.sha256(what.encode()).hexdigest()}/{place}"


def with_key(operation: Operation[Result]) -> Operation[Result]:
    """An operation that takes a key is known by its arguments."""
    arguments = vars(operation)
    if operation.operation in KNOWN_ONLY_IN_CELLS:
        # A `key` that the user gives counts as one more argument.
        wanted = in_kernel() or arguments["key"] is not None
    else:
        wanted = arguments.get("key", "") is None
    if wanted:
        arguments["key"] = step_key(operation.operation, arguments)
    return operation
