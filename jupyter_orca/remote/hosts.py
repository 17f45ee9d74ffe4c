"""SSH hosts: set them up, find them by name, and give them up without losing work."""

import os
import re
import threading
from collections.abc import Callable
from contextlib import suppress

from jupyter_orca.agents.manager import Agents
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.hosts import AddHost
from jupyter_orca.api.results.browsing import ListeningPort
from jupyter_orca.api.results.hosts import Host
from jupyter_orca.api.wording import listed
from jupyter_orca.races.lookup import update_lane
from jupyter_orca.remote.mirror.errands import Serve
from jupyter_orca.remote.mirror.tenders import Parts
from jupyter_orca.remote.site import SshSite
from jupyter_orca.remote.ssh.command import checked_destination
from jupyter_orca.remote.ssh.install import uninstall
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.hosts import HostRecord, Target
from jupyter_orca.store.records import Record, WorktreeRecord, new_id
from jupyter_orca.store.tables import Store, StoreClosed
from jupyter_orca.store.workers import Locks, Workers
from jupyter_orca.worktrees.calls import Call, Editors
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.environment.shells import Shells
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.sites import LOCAL
from jupyter_orca.worktrees.unfinished import require_finished_on_host

USUAL_FOLDER = ".jupyter-orca"


def host_view(record: HostRecord) -> Host:
    machine = record.machine
    staged = machine.stage if machine and machine.stage != "ready" else None
    return Host(
        id=record.id,
        name=record.name,
        destination=record.target.destination,
        state=staged or record.state,
        detail=(machine and machine.failure) or record.detail,
        python=record.python,
        recipe=machine.recipe if machine else None,
    )


def _path_there(what: str, given: str) -> str:
    """A login begins in the home, so that `~/` can be left out."""
    if not given or re.search(r"[\0-\x1f:']|^-", given):
        raise OrcaError("invalid_argument", f"{given[:200]!r} can't be the host's {what}.")
    return re.sub(r"^~(?=/|$)", ".", given)


class Hosts:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        shells: Shells,
        environments: Environments,
        agents: Agents,
        editors: Editors,
    ) -> None:
        # Performs an agent's request. Whoever serves the engine sets it before the start.
        self.serve: Serve | None = None
        self.locks = Locks()
        self._store = store
        self._worktrees = worktrees
        self._shells = shells
        self._agents = agents
        self._parts = Parts(store, worktrees, shells, environments, editors, self._serve)
        self._sites: dict[str, SshSite] = {}
        self._guard = threading.Lock()
        self._tidier = Workers(self._tidy)
        for record in store.hosts.all():
            self._sites[record.name] = SshSite(record, self._parts)
        worktrees.sites.finders.append(self._sites.get)

    def start(self) -> None:
        self._store.listeners.append(self._on_change)
        for record in self._store.hosts.all():
            site = self._sites[record.name]
            if not (record.python or record.machine):
                self.forget(record)  # its setup was cut short
            elif site.is_needed() or record.state == "unreachable":
                site.connection.want()
            elif not record.machine or record.machine.stage == "ready":
                self._store.hosts.update(record.id, state="idle")

    def close(self) -> None:
        for site in list(self._sites.values()):
            site.connection.close()

    def are_checking(self) -> bool:
        return any(site.checks for site in list(self._sites.values()))

    def find(self, name: str) -> HostRecord:
        records = self._store.hosts.all()
        if record := next((one for one in records if name in (one.name, one.id)), None):
            return record
        known = listed((one.name for one in records), 20) or "none"
        raise OrcaError("not_found", f"There is no host {name!r}. There are: {known}.")

    def site(self, record: HostRecord) -> SshSite:
        return self._sites[record.name]

    def enter(self, record: HostRecord) -> SshSite:
        with self._guard:
            if record.name == LOCAL or any(f(record.name) for f in self._worktrees.sites.finders):
                raise OrcaError("invalid_argument", f"The name {record.name!r} is taken.")
            site = self._sites[record.name] = SshSite(self._store.hosts.put(record), self._parts)
            return site

    def add(self, call: Call, op: AddHost) -> HostRecord:
        with self.locks[checked_destination(op.name)]:
            old = next((one for one in self._store.hosts.all() if one.name == op.name), None)
            record = self._changed(call, op, old)
            if old:
                self._store.hosts.put(record)
            site = self.site(old) if old else self.enter(record)
            call.progress(f"Installing jupyter-orca on {record.target.destination}")
            try:
                site.connection.supply(call.env)
                site.connection.renew()
                site.connection.require()
            except BaseException:
                if old:
                    self._store.hosts.update(old.id, target=old.target, python=old.python)
                else:
                    self.forget(record)
                raise
            return self._store.hosts[record.id]

    def connect(self, call: Call, record: HostRecord) -> HostRecord:
        call.progress(f"Connecting to {record.name}")
        self.site(record).vet(call)
        return self._store.hosts[record.id]

    def clear(self, record: HostRecord, progress: Callable[[str], None]) -> None:
        """Stop all that runs there, and fetch all that exists only there."""
        site, refusals = self.site(record), []
        for worktree in site.worktrees():
            progress(f"Fetching {worktree.name}")
            if site.holds(worktree.id):
                site.connection.require()
            try:
                self._stop_agents(worktree)
                site.release(worktree)
            except StoreClosed:
                raise
            except OrcaError as error:
                # With `force`, the others' work must not be given up with it.
                refusals.append(error)
        if refusals:
            raise OrcaError(refusals[0].code, " ".join(map(str, refusals[:5])))

    def remove(self, call: Call, record: HostRecord, force: bool) -> list[str]:
        """Returns notes for the user."""
        notes, site = self.try_clearing(call, record, force), self.site(record)
        try:
            if not notes:
                call.progress(f"Uninstalling from {record.name}")
                site.connection.close()
                uninstall(record, site.connection.env)
        except OrcaError as error:
            notes.append(str(error))
        notes += [f"Our files there are left in {record.folder}."] if notes else []
        return notes + self.forget(record)

    def try_clearing(self, call: Call, record: HostRecord, force: bool) -> list[str]:
        try:
            if not record.machine or record.machine.stage == "ready":
                self.site(record).connection.supply(call.env)
                self.clear(record, call.progress)
        except OrcaError as error:
            if not force:
                advice = "To give up what may exist only there, add `--force`."
                raise OrcaError(error.code, f"{record.name} was kept. {error} {advice}") from error
            return [f"Its latest work could not be fetched. {error}"]
        return []

    def forget(self, record: HostRecord) -> list[str]:
        site = self.site(record)
        site.abandon()
        names = [worktree.name for worktree in site.worktrees()]
        self._store.hosts.delete(record.id)
        del self._sites[record.name]
        advice = "To run anything in them again, give them a place with `worktree move`."
        return [f"The files of {listed(names)} are here. {advice}"] if names else []

    def move(self, call: Call, worktree: WorktreeRecord, host: str) -> WorktreeRecord:
        sites, terminals = self._worktrees.sites, self._shells.of(worktree.id)
        target = sites.admit(call, host)
        worktree = self._store.worktrees.update(worktree.id, stays=host == LOCAL)
        if target == worktree.host:
            return worktree
        if running := [one.title for one in self._store.terminals.select(terminals) if one.running]:
            raise OrcaError(
                "refused", f"{worktree.name} still runs {listed(running)}. Stop it first."
            )
        require_finished_on_host(worktree)
        call.progress(f"Fetching {worktree.name}")
        sites.release(worktree)
        return self.assign(worktree, target)

    def assign(self, worktree: WorktreeRecord, host: str | None) -> WorktreeRecord:
        """Conversations stay on the machine where they were held, so none can be resumed."""
        store = self._store
        with store.transaction():
            moved = store.worktrees.update(worktree.id, host=host, absence=None)
            for agent in store.agents_in(worktree.id):
                waiting = {"detail": ""} if agent.queued else {}
                store.agents.update(agent.id, resumable=False, absence=None, **waiting)
            race = store.races.get(worktree.race or "")
            for lane in race.lanes if race else []:
                if race and lane.worktree == worktree.id:
                    update_lane(store, race.id, lane.name, host=host)
            return moved

    def ports(self, worktree: WorktreeRecord, agent: str | None) -> list[ListeningPort]:
        """What listens there, each forwarded. With `agent`, what is open to that sandboxed one."""
        site = self._sites.get(worktree.host or "")
        if not (site and site.holds(worktree.id)):
            return []
        link, ports = site.connection.require(), site.far.folders.ports(worktree.id, agent)
        for port in ports:
            port["port"] = own = link.forward_port(port["address"], port["port"])
            port["address"], port["url"] = "127.0.0.1", f"http://localhost:{own}/"
        return ports

    def _changed(self, call: Call, op: AddHost, old: HostRecord | None) -> HostRecord:
        if old and (old.machine or op.folder):
            problem = "is a short-lived machine" if old.machine else "has its folder already"
            raise OrcaError("refused", f"{old.name} {problem}. Remove it first.")
        config = old.target.config if old else None
        if op.ssh_config and not os.path.isfile(config := str(call.path(op.ssh_config))):
            raise OrcaError("not_found", f"There is no file {config}.")
        destination = op.destination or (old.target.destination if old else op.name)
        id = old.id if old else new_id("host")
        # A folder of its own, since hosts may share a home, and several users an account.
        folder = f"{_path_there('folder', op.folder or USUAL_FOLDER)}/{id}"
        return HostRecord(
            id=id,
            name=op.name,
            target=Target(destination=checked_destination(destination), config=config),
            folder=old.folder if old else folder,
            python=_path_there("Python", op.python) if op.python else old.python if old else None,
        )

    def _stop_agents(self, worktree: WorktreeRecord) -> None:
        self._agents.stop_where(lambda one: one.worktree == worktree.id and one.process == "live")

    def _serve(
        self,
        line: bytes,
        write: Callable[[bytes], object],
        is_gone: Callable[[], bool],
        agent: AgentRecord,
    ) -> None:
        assert self.serve
        self.serve(line, write, is_gone, agent)

    def _on_change(self, record: Record) -> None:
        if isinstance(record, WorktreeRecord) and record.state == "removed" and record.race:
            for name in self._sites.keys() - {record.host}:
                self._tidier.kick(name)

    def _tidy(self, name: str) -> None:
        with suppress(OrcaError, OSError):
            if site := self._sites.get(name):
                site.drop_leftovers()
