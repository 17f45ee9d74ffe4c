"""The operations table. A name is `group.verb`, or a single word for a top-level command."""

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.operations import (  # noqa: F401  (importing a module declares its operations)
    accounts,
    agents,
    automations,
    boards,
    browsing,
    checkpoints,
    clusters,
    comparisons,
    computers,
    conflicts,
    conversations,
    diffs,
    edits,
    history,
    hosts,
    kernels,
    merges,
    messages,
    notifications,
    orchestration,
    plans,
    pulls,
    queues,
    races,
    repos,
    reviews,
    rounds,
    shipping,
    system,
    terminals,
    tickets,
    trash,
    workers,
    worktrees,
)

# In an order that doesn't depend on which module was imported first.
OPERATIONS = dict(sorted(Operation.registry.items(), key=lambda item: item[1].__module__))
