"""A range of ports for each worktree, so that their servers don't collide."""

import socket
import zlib

from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store

PORT_COUNT = 10
# Below the ports that systems hand out to outgoing connections.
STARTS = range(20000, 32000, PORT_COUNT)


def _is_free(port: int) -> bool:
    try:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", port))
    except OSError:
        return False
    return True


def free_ports(store: Store, id: str) -> list[int]:
    """Empty if every range is taken. Record them in the same transaction."""
    holders = {r.provisions.ports[0]: r for r in store.worktrees.all() if r.provisions.ports}
    # Each begins elsewhere, since other users of this machine choose from the same ranges.
    turn = zlib.crc32(id.encode()) % len(STARTS)
    starts = [*STARTS[turn:], *STARTS[:turn]]
    unused = [start for start in starts if start not in holders]
    for start in unused or [start for start in starts if holders[start].state == "removed"]:
        if all(map(_is_free, ports := range(start, start + PORT_COUNT))):
            return list(ports)
    return []


def with_ports(store: Store, id: str) -> WorktreeRecord:
    with store.transaction():
        ports = store.worktrees[id].provisions.ports or free_ports(store, id)
        return store.worktrees.amend(id, "provisions", ports=ports)
