"""Make the worktrees and agents of a round's lanes, all or none."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from msgspec.structs import replace

from jupyter_orca.agents.manager import Agents
from jupyter_orca.git import veils
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.races.folders import RaceFolder
from jupyter_orca.races.launch.entries import Entry
from jupyter_orca.races.launch.inheritance import inherit_files
from jupyter_orca.races.pacing.resources import thread_variables
from jupyter_orca.store.races import LaneRecord, RaceRecord
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.environments import Environments, Overrides
from jupyter_orca.worktrees.environment.installs import copy_installs
from jupyter_orca.worktrees.lifecycle.creation import Creator
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.provisions.provisioning import Provisioner

PARALLEL_CHECKOUTS = 4


class Parent(NamedTuple):
    worktree: WorktreeRecord
    files: Snapshot


class LaneBuilder:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        creator: Creator,
        provisioner: Provisioner,
        environments: Environments,
        agents: Agents,
    ) -> None:
        self._store = store
        self._worktrees = worktrees
        self._creator = creator
        self._provisioner = provisioner
        self._environments = environments
        self._agents = agents

    def build(
        self,
        call: Call,
        env: Overrides,
        race: RaceRecord,
        commit: str,
        entries: list[Entry],
        record: Callable[[list[LaneRecord]], object],
        parent: Parent | None = None,
    ) -> None:
        """`record` stores the lanes, in the transaction that makes them the user's."""
        repo, reserved = Checkout.at(race.repo), []
        folder = RaceFolder(self._worktrees.home, race.id)
        veil = folder.veil.read_bytes() if folder.veil.exists() else b""

        def fill(worktree: WorktreeRecord, entry: Entry) -> None:
            checkout = self._creator.build(call, repo, worktree, folder.data)
            if veil:
                veils.draw(checkout, veil)
            worktree = self._store.worktrees[worktree.id]
            if parent:
                inherit_files(self._worktrees, race, *parent, worktree, checkout)
                source, target = map(self._environments.venv, (parent.worktree, worktree))
                copy_installs(source, target, {parent.worktree.path: worktree.path})
            self._environments.adopt(worktree, call, env, entry.lane.name)

        try:
            for lane, _ in entries:
                resources = thread_variables(lane.threads or race.request.threads)
                resources |= veils.VEIL_VARIABLES if veil else {}
                reserved.append(
                    self._creator.reserve(
                        repo,
                        f"{race.name}/{lane.name}",
                        race=race.id,
                        host=lane.host,
                        resources=lane.resources,
                        base_commit=commit,
                        base_files=race.base,
                        provisions=replace(race.rules.provisions, resources=resources),
                    )
                )
            with ThreadPoolExecutor(PARALLEL_CHECKOUTS) as threads:
                list(threads.map(fill, reserved, entries))
            with self._store.transaction():
                record(
                    [self._enter(call, race, *pair) for pair in zip(reserved, entries, strict=True)]
                )
        except BaseException:
            for worktree in reserved:
                self._creator.unmake(self._store.worktrees[worktree.id])
            raise
        for worktree in reserved:
            self._provisioner.set_up(call, self._store.worktrees[worktree.id])

    def _enter(
        self, call: Call, race: RaceRecord, worktree: WorktreeRecord, entry: Entry
    ) -> LaneRecord:
        self._creator.hand_over(worktree)
        launch = replace(
            entry.launch,
            allow_exact=[race.rules.check_command] if race.rules.check_command else [],
            allow=race.request.allow,
            network=race.request.network,
        )
        agent = self._agents.create(worktree.id, launch, race.request.prompt)
        self._store.agents.update(agent.id, queued=bool(race.request.max_parallel))
        return replace(entry.lane, worktree=worktree.id, agent=agent.id, starter=call.agent)
