"""Agents and terminals."""

import time
from pathlib import Path

from jupyter_orca.agents.catalog import Catalog
from jupyter_orca.agents.manager import PASTE_SECONDS
from jupyter_orca.agents.prompts import checked_prompt
from jupyter_orca.agents.status import agent_view
from jupyter_orca.api import results
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import agents as ops
from jupyter_orca.api.operations import terminals
from jupyter_orca.config.settings import Settings
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.store.records import TerminalRecord, new_id
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.shells import terminal_view


@handler
def run(engine: Engine, call: Call, op: ops.RunAgent) -> results.Agent:
    worktree = engine.worktrees.find(call, op.worktree, op.repo)
    if worktree.race:
        raise OrcaError("refused", f"{worktree.name} is a lane. Give its own agent a prompt.")
    if op.trust == "full":
        call.refuse_agents("grant full trust")
    engine.worktrees.checkout(worktree)
    repo = Checkout.at(worktree.repo)
    catalog = Catalog(Settings(engine.home, repo.path), repo.path, engine.worktrees.approved(repo))
    launch = catalog.launch(call, op.agent, op.trust, op.model)
    prompt = None if op.prompt is None else checked_prompt(op.prompt, launch)
    engine.environments.refresh(worktree, call)
    engine.checkpoints.before_turn(worktree.id)
    return agent_view(engine.agents.run(worktree.id, launch, prompt))


@handler
def list_agents(engine: Engine, call: Call, op: ops.ListAgents) -> list[results.Agent]:
    here = {record.id for record in engine.worktrees.select(engine.worktrees.scope(call, op.repo))}
    return [agent_view(agent) for agent in engine.store.agents.all() if agent.worktree in here]


@handler
def send(engine: Engine, call: Call, op: ops.SendToAgent) -> results.Agent:
    engine.checkpoints.before_turn(engine.store.agents[op.id].worktree)
    return agent_view(engine.agents.send(call, op.id, op.text))


@handler
def wait(engine: Engine, call: Call, op: ops.WaitForAgent) -> results.Agent:
    return agent_view(engine.agents.wait(call, op.id, op.timeout))


@handler
def stop(engine: Engine, call: Call, op: ops.StopAgent) -> results.Agent:
    engine.agents.stop([op.id])
    return agent_view(engine.store.agents[op.id])


@handler
def create_terminal(engine: Engine, call: Call, op: terminals.CreateTerminal) -> results.Terminal:
    worktree = engine.worktrees.find(call, op.worktree, op.repo)
    folder = engine.worktrees.checkout(worktree).path
    engine.environments.refresh(worktree, call)
    env = engine.environments.variables(worktree.id)
    argv = ["/bin/sh", "-c", op.command] if op.command else [env.get("SHELL", "/bin/sh")]
    title = op.command or Path(argv[0]).name
    record = TerminalRecord(id=new_id("term"), worktree=worktree.id, title=title[:200])
    argv = engine.environments.command(worktree, argv)
    return terminal_view(engine.shells.open(record, argv, folder, env))


@handler
def read_terminal(engine: Engine, call: Call, op: terminals.ReadTerminal) -> results.Text:
    return results.Text(text=engine.host.text(engine.store.terminals[op.terminal].id))


@handler
def send_keys(engine: Engine, call: Call, op: terminals.SendToTerminal) -> results.Terminal:
    record = engine.store.terminals[op.terminal]
    if any(agent.terminal == record.id for agent in engine.store.agents.all()):
        call.refuse_agents("type into an agent's terminal")
    engine.host.write(record.id, op.text.encode(errors="replace"))
    if op.enter:
        time.sleep(PASTE_SECONDS if op.text else 0)
        engine.host.write(record.id, b"\r")
    return terminal_view(engine.store.terminals[record.id])


@handler
def close_terminal(engine: Engine, call: Call, op: terminals.CloseTerminal) -> results.Terminal:
    record = engine.store.terminals[op.terminal]
    engine.agents.stop_where(lambda agent: agent.terminal == record.id)
    engine.shells.stop(record.id)
    return terminal_view(engine.store.terminals[record.id])
