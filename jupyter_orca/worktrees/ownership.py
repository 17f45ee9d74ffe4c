"""An agent may land or put away its own worktree, and no other."""

from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call


def refuse_other_agents(store: Store, call: Call, record: WorktreeRecord, verb: str) -> None:
    agent = store.agents.get(call.agent or "")
    if not agent or agent.worktree != record.id:
        call.refuse_agents(f"{verb} {record.name}")
