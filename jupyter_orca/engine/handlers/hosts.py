"""SSH hosts and short-lived machines."""

from typing import Any

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import hosts as ops
from jupyter_orca.api.results.common import Text
from jupyter_orca.api.results.hosts import Host, HostRemoved
from jupyter_orca.api.results.worktrees import Worktree
from jupyter_orca.api.wording import listed
from jupyter_orca.config.settings import Settings
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.remote.hosts import host_view
from jupyter_orca.remote.recipes import recipes
from jupyter_orca.store.hosts import HostRecord
from jupyter_orca.terminals.protocol import host_socket
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.views import worktree_view


def _await_machine(engine: Engine, call: Call, record: HostRecord, *stages: str) -> Host | None:
    """Follow it until it leaves these stages or fails. None once it is gone."""

    def view() -> Host | None:
        return host_view(now) if (now := engine.store.hosts.get(record.id)) else None

    def settled() -> bool:
        machine = now.machine if (now := engine.store.hosts.get(record.id)) else None
        return not machine or machine.stage not in stages or bool(machine.failure)

    call.wait(engine.store.wait_for, settled, call.deadline(None), f"{record.name} isn't done.")
    return view()


@handler
def add(engine: Engine, call: Call, op: ops.AddHost) -> Host:
    call.refuse_agents("set up a host")
    return host_view(engine.ssh.hosts.add(call, op))


@handler
def list_hosts(engine: Engine, call: Call, op: ops.ListHosts) -> list[Host]:
    return list(map(host_view, engine.store.hosts.all()))


@handler
def connect(engine: Engine, call: Call, op: ops.ConnectHost) -> Host:
    call.refuse_agents("connect to a host")
    return host_view(engine.ssh.hosts.connect(call, engine.ssh.hosts.find(op.name)))


@handler
def start(engine: Engine, call: Call, op: ops.StartMachine) -> Host:
    call.refuse_agents("start a machine")
    repo = engine.worktrees.repository(call, op.repo)
    known = {recipe.id: recipe for recipe in recipes(Settings(engine.home, repo.path))}
    if op.recipe not in known:
        there = listed(known, 20) or "none; add one under `environmentRecipes`"
        raise OrcaError("not_found", f"There is no recipe {op.recipe!r}. There are: {there}.")
    record = engine.ssh.machines.create(known[op.recipe], repo.path, call.env)
    call.progress(f"Creating {record.name}")
    view = _await_machine(engine, call, record, "creating", "destroying")
    if not view or view["state"] in ("failed", "destroying"):
        raise OrcaError("unavailable", f"{record.name}: {view['detail'] if view else 'removed.'}")
    return view


@handler
def remove(engine: Engine, call: Call, op: ops.RemoveHost) -> HostRemoved:
    call.refuse_agents("remove a host")
    hosts = engine.ssh.hosts
    with hosts.locks[hosts.find(op.name).name]:
        if not (record := hosts.find(op.name)).machine:
            return HostRemoved(name=record.name, notes=hosts.remove(call, record, op.force))
        notes = hosts.try_clearing(call, record, op.force)
        engine.ssh.machines.condemn(record)
    call.progress(f"Destroying {record.name}")
    if (left := _await_machine(engine, call, record, "destroying")) and not op.force:
        advice = "If it is gone, have it forgotten with `--force`."
        raise OrcaError("unavailable", f"{record.name}: {left['detail']} {advice}")
    if left:
        notes += [f"It may still exist. {left['detail']}", *hosts.forget(record)]
    return HostRemoved(name=record.name, notes=notes)


@handler
def move(engine: Engine, call: Call, op: ops.MoveWorktree) -> Worktree:
    call.refuse_agents("move a worktree to another machine")
    record = engine.worktrees.find(call, op.worktree, op.repo)
    return worktree_view(engine.ssh.hosts.move(call, record, op.host))


@handler
def greet(engine: Engine, call: Call, op: ops.GreetOutpost) -> Text:
    call.refuse_agents("make this engine a host")
    engine.ssh.outpost.login.supply(call)
    # That starts the terminal host, whose socket is about to be forwarded.
    engine.host.remember("outpost", {})
    return Text(text=host_socket(engine.home) or "")


@handler
def ask(engine: Engine, call: Call, op: ops.AskOutpost) -> Any:
    call.refuse_agents("direct a host")
    return engine.ssh.outpost.answer(op.method, op.values)
