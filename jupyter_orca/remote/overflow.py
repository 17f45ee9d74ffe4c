"""Send work that waits for a place on this machine to short-lived ones, and start those for it."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.config.settings import Settings
from jupyter_orca.races.pacing.admission import Admission
from jupyter_orca.remote.hosts import Hosts
from jupyter_orca.remote.machines import Machines
from jupyter_orca.remote.recipes import recipes
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.hosts import HostRecord
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Workers
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.provisions.provisioning import Provisioner
from jupyter_orca.worktrees.sites import LOCAL

MIXED = (
    "Some lanes ran and were checked on a short-lived machine, because the queue was full. "
    "Times that were measured there can't be compared with those from here."
)


class Overflow:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        environments: Environments,
        provisioner: Provisioner,
        admission: Admission,
        hosts: Hosts,
        machines: Machines,
    ) -> None:
        self._store = store
        self._home = worktrees.home
        self._sites = worktrees.sites
        self._environments = environments
        self._provisioner = provisioner
        self._admission = admission
        self._hosts = hosts
        self._machines = machines
        self._worker = Workers(lambda _: self._relieve())
        admission.listeners.append(self._kick)
        machines.on_ready.append(self._kick)

    def _kick(self) -> None:
        if self._admission.has_waiting():
            self._worker.kick("overflow")

    def _relieve(self) -> None:
        waiting = defaultdict(list)
        for agent in self._store.agents.select(self._admission.crowded_out(None)):
            waiting[self._store.worktrees[agent.worktree].repo].append(agent)
        for repo, agents in waiting.items():
            agents = list(filter(self._can_move, agents)) if self._has_recipes(repo) else []
            own = [one for one in self._machines.all() if one.machine and one.machine.repo == repo]
            for host in own:
                room = self._room(host)
                fit = [agent for agent in agents if room and self._suits(host, agent)][:room]
                if room and agents and not fit and host.state == "connected":
                    self._machines.disqualify(host.id, f"It lacks {agents[0].launch.command[0]}.")
                agents = [agent for agent in agents if agent not in fit]
                for agent in fit:
                    self._move(host, agent)
            if agents:
                self._start_machine(Path(repo), own, self._store.worktrees[agents[0].worktree])

    def _has_recipes(self, repo: str) -> bool:
        with suppress(OrcaError):
            return bool(recipes(Settings(self._home, Path(repo))))
        return False

    def _can_move(self, agent: AgentRecord) -> bool:
        """Only work that has not begun, and that needs nothing which stays on this machine."""
        worktree = self._store.worktrees[agent.worktree]
        race, given = self._store.races.get(worktree.race or ""), worktree.provisions
        named = (
            [race.request.host, *(one.get("host") for one in race.request.agents)] if race else []
        )
        others = (one for one in self._store.terminals.all() if one.worktree == worktree.id)
        return not (
            agent.process != "unborn"
            or not agent.queued
            or agent.launch.account
            or worktree.host
            or worktree.stays
            or worktree.external
            or LOCAL in named
            or (race and race.request.gpus)
            or given.included + given.links + given.mounts
            or given.setup in ("running", "failed")
            or any(terminal.running for terminal in others)
        )

    def _room(self, host: HostRecord) -> int:
        if not (host.machine and host.machine.stage == "ready" and host.state != "unreachable"):
            return 0
        store = self._store
        coming = [
            agent
            for agent in store.agents.all()
            if agent.queued and store.worktrees[agent.worktree].host == host.name
        ]
        return max(0, self._admission.free(host.name) - len(coming))

    def _suits(self, host: HostRecord, agent: AgentRecord) -> bool:
        program, site = agent.launch.command[0], self._hosts.site(host)
        with suppress(OrcaError):
            site.connection.require()
            own = "/" in program and not program.startswith("/")
            return own or program in ("python", "python3") or site.has_program(program)
        return False

    def _move(self, host: HostRecord, agent: AgentRecord) -> None:
        store = self._store
        with self._hosts.locks[host.name], store.transaction():
            now = store.agents.get(agent.id)
            if not (now and self._can_move(now) and self._room(store.hosts[host.id])):
                return
            worktree = store.worktrees[agent.worktree]
            if worktree.provisions.script:
                again = replace(worktree.provisions, setup="running", setup_terminal=None)
                store.worktrees.update(worktree.id, provisions=again)
            self._machines.lend(host.id, worktree.id)
            worktree = self._hosts.assign(worktree, host.name)
            if (race := store.races.get(worktree.race or "")) and MIXED not in race.notes:
                store.races.update(race.id, notes=[*race.notes, MIXED])
        if worktree.provisions.script:
            env = self._environments.inherited(worktree)
            call = Call(Path(worktree.path), env, worktree.python)
            self._provisioner.set_up(call, worktree)

    def _start_machine(self, repo: Path, own: list[HostRecord], like: WorktreeRecord) -> None:
        """One at a time, none while one has room, and none of a recipe that has just failed."""
        machines = [host.machine for host in own if host.machine]
        if any(one.stage == "creating" for one in machines) or any(map(self._room, own)):
            return
        try:
            for recipe in recipes(Settings(self._home, repo)):
                made = [one for one in machines if one.recipe == recipe.id]
                failed = any(one.cause for one in made)
                if recipe.is_usable and len(made) < recipe.most and not failed:
                    env = self._environments.inherited(like)
                    self._machines.create(recipe, repo, env)
                    return
        except OrcaError as error:
            note = f"The queue is full, and no machine was started. {error}"
            self._sites.note(like.id, note)
