"""Calls that a notebook makes again, and that are not to be paid for twice."""

from collections.abc import Callable
from typing import TypeVar

from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.automations import FiringRecord
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Table
from jupyter_orca.store.workers import Locks
from jupyter_orca.worktrees.calls import Call

R = TypeVar("R", WorktreeRecord, AgentRecord, FiringRecord)
REPEATED = (
    "This call was made before, so nothing new was started. To do it once more, give it a new "
    "`key`, such as today's date."
)
_under_way = Locks()


def once(
    call: Call, key: str | None, table: Table[R], fits: Callable[[R], bool], act: Callable[[], R]
) -> R:
    """What `act` gave for this key before, as long as it `fits`; otherwise what it gives now."""
    if key is None:
        return act()
    # The call of a cell that was interrupted goes on, and its repeat has to wait for it.
    with _under_way[key]:
        for record in table.all():
            if key in record.keys and fits(record):
                call.tell(REPEATED)
                return record
        made: R = act()
        return table.update(made.id, keys=[*made.keys, key])
