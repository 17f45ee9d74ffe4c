"""Conversations, and handing work from one agent to another."""

from msgspec.structs import replace

from jupyter_orca.agents.catalog import catalog_of
from jupyter_orca.agents.presets import least
from jupyter_orca.agents.status import agent_view
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import conversations as ops
from jupyter_orca.api.results.agents import Agent
from jupyter_orca.api.results.common import Nothing
from jupyter_orca.api.results.conversations import Conversation, ConversationSummary
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.worktrees.calls import Call


@handler
def show(engine: Engine, call: Call, op: ops.ShowConversation) -> Conversation:
    return engine.conversations.show(op.id, op.limit, op.before, op.since)


@handler
def search(engine: Engine, call: Call, op: ops.ListConversations) -> list[ConversationSummary]:
    repo = None if op.everywhere else engine.worktrees.scope(call, op.repo)
    return engine.conversations.search(repo, op.search, op.limit)


@handler
def delete(engine: Engine, call: Call, op: ops.DeleteConversation) -> Nothing:
    call.refuse_agents("delete a conversation")
    engine.conversations.delete(op.id)
    return Nothing()


@handler
def hand_off(engine: Engine, call: Call, op: ops.HandOff) -> Agent:
    call.refuse_agents("hand an agent's work off")
    source = engine.store.agents[op.id]
    first, worktree = source.launch, engine.store.worktrees[source.worktree]
    engine.races.require_place(source.id)
    engine.worktrees.checkout(worktree)
    catalog = catalog_of(engine.worktrees, worktree.repo)
    trust = op.trust or least(first.trust, catalog.unasked_trust(op.agent))
    if trust != least(trust, first.trust):
        raise OrcaError(
            "refused",
            f"{first.name} has the trust {first.trust}, and a handoff gives no more. "
            f"To give {trust}, start another agent with `agent run`.",
        )
    launch = replace(
        catalog.launch(call, op.agent, trust, op.model, op.effort, op.account),
        allow_exact=first.allow_exact,
        allow=first.allow,
        network=first.network,
    )
    engine.environments.refresh(worktree, call)
    engine.environments.variables(worktree.id)  # a lane that has lost its `env` is refused now
    engine.checkpoints.before_turn(worktree.id)
    with engine.store.transaction():
        agent = engine.moves.begin_handoff(source.id, launch, op.prompt)
        if worktree.race:
            engine.races.replace_agent(worktree.id, agent.id)
    call.progress(f"Stopping {first.name} and briefing {launch.name}")
    return agent_view(engine.moves.finish(agent.id))
