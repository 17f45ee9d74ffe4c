"""Agents."""

from functools import partial

from msgspec.structs import replace

from jupyter_orca.agents.catalog import catalog_of
from jupyter_orca.agents.keyboard import Answer
from jupyter_orca.agents.prompts import checked_prompt
from jupyter_orca.agents.status import agent_view, status_of
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import agents as ops
from jupyter_orca.api.operations.races import SendToLane
from jupyter_orca.api.results.agents import Agent
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.engine.handlers import races
from jupyter_orca.engine.repeats import once
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.worktrees.calls import Call


@handler
def run(engine: Engine, call: Call, op: ops.RunAgent) -> Agent:
    worktree = engine.worktrees.find(call, op.worktree, op.repo)
    if worktree.race:
        raise OrcaError("refused", f"{worktree.name} is a lane. Give its own agent a prompt.")

    def stands(agent: AgentRecord) -> bool:
        failed = status_of(agent) == "failed" and len(agent.failed_turns) >= agent.turns_ended
        return agent.worktree == worktree.id and not failed

    start = partial(_start, engine, call, op, worktree)
    return agent_view(once(call, op.key, engine.store.agents, stands, start))


def _start(engine: Engine, call: Call, op: ops.RunAgent, worktree: WorktreeRecord) -> AgentRecord:
    engine.worktrees.checkout(worktree)
    catalog = catalog_of(engine.worktrees, worktree.repo)
    there = engine.worktrees.sites.seen_from(call, worktree.host)
    launch = catalog.launch(there, op.agent, op.trust, op.model, op.effort, op.account)
    given = engine.tickets.agent_prompt(worktree.id, op.prompt)
    prompt = None if given is None else checked_prompt(given, launch)
    engine.environments.refresh(worktree, call)
    engine.checkpoints.before_turn(worktree.id)
    return engine.agents.run(worktree.id, launch, prompt)


@handler
def list_agents(engine: Engine, call: Call, op: ops.ListAgents) -> list[Agent]:
    worktrees = engine.worktrees.select(engine.worktrees.scope(call, op.repo))
    here = {record.id: record.name for record in worktrees}
    agents = [agent_view(agent) for agent in engine.store.agents.all() if agent.worktree in here]
    for agent in agents:
        agent["worktree_name"] = here[agent["worktree"]]
    return agents


@handler
def send(engine: Engine, call: Call, op: ops.SendToAgent) -> Agent:
    def stands(agent: AgentRecord) -> bool:
        return agent.id == op.id and not _came_to_nothing(agent, op.key or "")

    def prompt() -> AgentRecord:
        before = engine.store.agents[op.id]
        turn = before.turns_ended + (before.turn != "none") + len(before.queue) + 1
        sent = _prompt(engine, call, op)
        if op.key is None:
            return sent
        with engine.store.transaction():
            turns = engine.store.agents[op.id].keyed_turns | {op.key: turn}
            return engine.store.agents.update(op.id, keyed_turns=turns)

    return agent_view(once(call, op.key, engine.store.agents, stands, prompt))


def _came_to_nothing(agent: AgentRecord, key: str) -> bool:
    """Its turn failed, and since then nobody has had the agent carry on."""
    turn = agent.keyed_turns.get(key, 0)
    if turn not in agent.failed_turns or status_of(agent) == "rate_limited":
        return False
    return set(range(turn, agent.turns_ended + 1)) <= {
        *agent.failed_turns,
        *agent.keyed_turns.values(),
    }


def _prompt(engine: Engine, call: Call, op: ops.SendToAgent) -> AgentRecord:
    engine.moves.refuse_replaced(op.id)
    if found := engine.races.lane_of(op.id):
        races.send(engine, call, SendToLane(found[0].id, found[1].name, op.text))
        return engine.store.agents[op.id]
    engine.checkpoints.before_turn(engine.store.agents[op.id].worktree)
    return engine.agents.send(call, op.id, op.text)


@handler
def wait(engine: Engine, call: Call, op: ops.WaitForAgent) -> Agent:
    rested = engine.agents.wait(call, op.id, op.timeout)
    # So that its tokens include the turn that has just ended.
    engine.conversations.follower.catch_up(op.id)
    fresh = engine.store.agents[op.id]
    return agent_view(replace(rested, tokens=fresh.tokens, revision=fresh.revision))


@handler
def stop(engine: Engine, call: Call, op: ops.StopAgent) -> Agent:
    engine.agents.stop([op.id])
    return agent_view(engine.store.agents[op.id])


@handler
def answer(engine: Engine, call: Call, op: ops.AnswerAgent) -> Agent:
    call.refuse_agents("answer an agent's dialog")
    given = Answer(op.approve, op.deny, op.choice, op.text)
    return agent_view(engine.agents.keyboard.answer(op.id, op.question, given))


@handler
def interrupt(engine: Engine, call: Call, op: ops.InterruptAgent) -> Agent:
    # At a dialog, the same key would be an answer.
    call.refuse_agents("interrupt an agent")
    return agent_view(engine.agents.keyboard.interrupt(op.id))


@handler
def resume(engine: Engine, call: Call, op: ops.ResumeAgent) -> Agent:
    engine.moves.refuse_replaced(op.id)
    engine.races.require_place(op.id)
    engine.checkpoints.before_turn(engine.store.agents[op.id].worktree)
    return agent_view(engine.agents.resume(call, op.id, op.prompt))


@handler
def seen(engine: Engine, call: Call, op: ops.MarkAgentSeen) -> Agent:
    return agent_view(engine.store.agents.update(op.id, unread=op.unread))
