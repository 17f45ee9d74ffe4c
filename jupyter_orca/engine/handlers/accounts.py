"""Accounts and usage. An account is only ever the user's: no repository can name one."""

import os
import shlex
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.agents import accounts
from jupyter_orca.agents.catalog import Catalog, canonical, presets
from jupyter_orca.agents.status import agent_view
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import accounts as ops
from jupyter_orca.api.results.accounts import Account, Usage, Vendor
from jupyter_orca.api.results.agents import Agent
from jupyter_orca.api.results.common import Text
from jupyter_orca.config.settings import Settings
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.worktrees.calls import Call

# The others offer to log in when they are started.
LOGIN_WORDS = {"codex": ["login"], "opencode": ["auth", "login"]}


def _variables() -> dict[str, str]:
    return {name: p.account_variable for name, p in presets().items() if p.account_variable}


def _vendor(agent: str) -> str:
    if canonical(agent) not in _variables():
        raise OrcaError(
            "invalid_argument",
            f"The agent {agent!r} can't have accounts. These can: {', '.join(_variables())}.",
        )
    return canonical(agent)


def _view(engine: Engine, call: Call, vendor: str, name: str, folder: Path) -> Account:
    catalog = Catalog(Settings(engine.home, None), engine.home, [])
    launch = catalog.configured(vendor)
    left_out = accounts.OVERRIDING.get(vendor, [])
    login = [
        "env",
        *(word for variable in left_out for word in ("-u", variable)),
        f"{_variables()[vendor]}={folder}",
        catalog.program(call, launch) or launch.command[0],
        *launch.command[1:],
        *LOGIN_WORDS.get(vendor, []),
    ]
    notes = [
        f"{variable} is set, and would override this account, so its agents don't get it."
        for variable in left_out
        if variable in call.env
    ]
    notes += [] if folder.is_dir() else ["Its folder is gone."]
    return Account(
        agent=vendor,
        name=name,
        folder=str(folder),
        login=shlex.join(login),
        left_out=left_out,
        notes=notes,
    )


@handler
def add(engine: Engine, call: Call, op: ops.AddAccount) -> Account:
    call.refuse_agents("add an account")
    vendor = _vendor(op.agent)
    given = Path(os.path.abspath(call.path(op.folder))) if op.folder else None
    return _view(engine, call, vendor, op.name, accounts.add(engine.home, vendor, op.name, given))


@handler
def list_accounts(engine: Engine, call: Call, op: ops.ListAccounts) -> list[Account]:
    return [
        _view(engine, call, vendor, name, folder)
        for vendor in ([_vendor(op.agent)] if op.agent else _variables())
        for name, folder in accounts.listed(engine.home, vendor).items()
    ]


@handler
def list_vendors(engine: Engine, call: Call, op: ops.ListVendors) -> list[Vendor]:
    return [Vendor(name=name, label=presets()[name].label) for name in _variables()]


@handler
def log_in(engine: Engine, call: Call, op: ops.LogIn) -> Text:
    vendor = _vendor(op.agent)
    folder = accounts.account_folder(engine.home, vendor, op.name)
    return Text(text=_view(engine, call, vendor, op.name, folder)["login"])


@handler
def remove(engine: Engine, call: Call, op: ops.RemoveAccount) -> Text:
    call.refuse_agents("remove an account")
    vendor = _vendor(op.agent)
    for agent in engine.store.agents.all():
        running = agent.process != "exited" or agent.held
        if running and (agent.launch.preset, agent.launch.account) == (vendor, op.name):
            raise OrcaError(
                "refused", f"{agent.id} is using {op.name}. Stop it or swap its account first."
            )
    folder = accounts.remove(engine.home, vendor, op.name)
    return Text(text=f"Removed {op.name}. Its login and settings are still in {folder}.")


@handler
def swap(engine: Engine, call: Call, op: ops.SwapAccount) -> Agent:
    call.refuse_agents("choose an account")
    engine.races.require_place(op.id)
    agent = engine.store.agents[op.id]
    if not agent.launch.preset:
        raise OrcaError("refused", f"{agent.launch.name} is a command, and has no accounts.")
    vendor, name = (
        _vendor(agent.launch.preset),
        None if op.account == accounts.USUAL else op.account,
    )
    if name == agent.launch.account:
        raise OrcaError("refused", f"{agent.launch.name} is using {op.account} already.")
    folder = None if name is None else str(accounts.account_folder(engine.home, vendor, name))
    worktree = engine.store.worktrees[agent.worktree]
    engine.worktrees.checkout(worktree)
    engine.environments.refresh(worktree, call)
    engine.environments.variables(worktree.id)  # a lane that has lost its `env` is refused now
    engine.moves.begin_swap(
        agent.id, replace(agent.launch, account=name, account_folder=folder), op.prompt
    )
    call.progress(f"Moving {agent.launch.name} to the account {op.account}")
    return agent_view(engine.moves.finish(agent.id))


@handler
def usage(engine: Engine, call: Call, op: ops.ShowUsage) -> Usage:
    repo = engine.worktrees.scope(call, op.repo) if op.repo else None
    return engine.conversations.usage(op.by, op.days, repo)
