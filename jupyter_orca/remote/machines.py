"""Short-lived machines: made on request or for a full queue, and destroyed once idle and fetched.

A recipe's commands run in the terminal host, so an engine's death cuts none short, and the next
engine carries on from the machine's record.
"""

import json
import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from jupyter_orca.agents.status import status_of
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import FOLDER_VARIABLE
from jupyter_orca.config.machines import MachineRecipe
from jupyter_orca.config.settings import Settings
from jupyter_orca.races.standings import UNSETTLED, awaits_score, is_scored, plans_rounds
from jupyter_orca.remote import recipes
from jupyter_orca.remote.hosts import USUAL_FOLDER, Hosts
from jupyter_orca.store.hosts import HostRecord, Machine, Target
from jupyter_orca.store.records import new_id
from jupyter_orca.store.tables import Store, StoreClosed
from jupyter_orca.store.workers import Workers
from jupyter_orca.terminals.events import exit_code
from jupyter_orca.worktrees.calls import shared_variables
from jupyter_orca.worktrees.environment.programs import script_command
from jupyter_orca.worktrees.environment.shells import Shells
from jupyter_orca.worktrees.manager import Worktrees

COMMAND_SECONDS = 30 * 60
# A new machine may take a while to accept logins.
BOOT_SECONDS = 180
LOOK_SECONDS = 1
RETRY_SECONDS = 60
RESULT_LIMIT = 10**6
REDIRECTED = 'exec <"$0" >"$1"; shift; exec "$@"'
# Any command starts an engine if there is none. That engine is no part of this terminal.
WATCHMAN = f"""unset {FOLDER_VARIABLE}
while sleep "$1" && [ -e "$0" ]; do "$2" -P -m jupyter_orca status >/dev/null; done"""
WATCH_SECONDS = 30


class Machines:
    def __init__(self, store: Store, worktrees: Worktrees, shells: Shells, hosts: Hosts) -> None:
        # Each hears when a machine has become ready.
        self.on_ready: list[Callable[[], None]] = []
        self._store = store
        self._worktrees = worktrees
        self._terminals = shells.host
        self._hosts = hosts
        self._keepers = Workers(self._keep)

    def start(self) -> None:
        for record in self.all():
            self._keepers.kick(record.id)

    def all(self) -> list[HostRecord]:
        return [record for record in self._store.hosts.all() if record.machine]

    def exist(self) -> bool:
        """While one does, the engine has to stay, so as to destroy it."""
        return any(one.machine and one.machine.stage != "failed" for one in self.all())

    def create(self, recipe: MachineRecipe, repo: Path, env: dict[str, str]) -> HostRecord:
        settings = Settings(self._worktrees.home, repo)
        machine = recipes.planned(recipe, settings, repo, self._worktrees.approved(repo))
        id, stem = new_id("host"), re.sub(r"[^\w.-]+", "-", recipe.id)[:40].strip("-.") or "machine"
        record = HostRecord(
            id=id,
            name=f"{stem}-{id[-4:]}",
            target=Target(destination=""),
            folder=f"{USUAL_FOLDER}/{id}",
            machine=machine,
        )
        self._terminals.remember(id, env, lasting=True)
        self._hosts.enter(record)
        self._keepers.kick(id)
        return record

    def condemn(self, record: HostRecord) -> None:
        """Have it destroyed. Its work has been fetched, or given up."""
        if self._machine(record.id).stage == "failed":
            self._hosts.forget(record)
        else:
            self._update(record.id, stage="destroying", failure="", cause="")
            self._keepers.kick(record.id)

    def lend(self, id: str, worktree: str) -> None:
        self._update(id, borrowed=[*self._machine(id).borrowed, worktree])

    def disqualify(self, id: str, cause: str) -> None:
        """The queue can't use it, and must not pay for one after another."""
        self._update(id, cause=f"The queue could not use it. {cause}")

    def _machine(self, id: str) -> Machine:
        machine = self._store.hosts[id].machine
        assert machine
        return machine

    def _update(self, id: str, **changes: Any) -> None:
        self._store.hosts.amend(id, "machine", **changes)

    def _has_failure(self, id: str) -> bool:
        return bool(self._store.hosts.get(id) and self._machine(id).failure)

    def _keep(self, id: str) -> None:
        steps = {"creating": self._create, "ready": self._retire, "destroying": self._destroy}
        while (record := self._store.hosts.get(id)) and record.machine:
            alive = self._hosts.site(record).far.folder / "alive"
            if not (step := steps.get(stage := record.machine.stage)):
                alive.unlink(missing_ok=True)
                return
            try:
                self._watch(record, alive)
                step(record)
            except StoreClosed:
                raise
            except (OrcaError, OSError) as error:
                if not self._store.hosts.get(id) or self._machine(id).stage != stage:
                    continue  # the user has had it removed
                if stage == "creating":
                    # It may exist all the same.
                    self._update(id, stage="destroying", cause=f"It could not be created. {error}")
                    continue
                what = "is kept until its work is fetched" if stage == "ready" else "still exists"
                self._update(id, failure=f"It {what}; we try again each minute. {error}")
                self._store.wait_for(lambda: not self._has_failure(id), RETRY_SECONDS)

    def _watch(self, record: HostRecord, alive: Path) -> None:
        """While the machine may exist, have an engine that dies or quits replaced."""
        if (terminal := f"watch_{record.id}") not in self._terminals.running():
            alive.touch()
            self._terminals.forget(terminal)
            pause = max(1, min(WATCH_SECONDS, round(self._machine(record.id).idle_seconds)))
            env = shared_variables(dict(os.environ)) | {
                "JUPYTER_ORCA_HOME": str(self._worktrees.home)
            }
            argv = ["/bin/sh", "-c", WATCHMAN, str(alive), str(pause), sys.executable]
            self._terminals.spawn(terminal, argv, Path("/"), env)

    def _create(self, record: HostRecord) -> None:
        id, site = record.id, self._hosts.site(record)
        printed = self._machine(id).result or self._run(record, "create", "")
        with suppress(ValueError):
            self._update(id, result=json.dumps(json.loads(printed)))
        known_hosts, repo = site.far.folder / "known_hosts", self._machine(id).repo
        target, python = recipes.read_result(printed, known_hosts, repo)
        self._store.hosts.update(id, target=target, python=record.python or python)
        deadline = time.monotonic() + BOOT_SECONDS
        while not site.connection.link and self._machine(id).stage == "creating":
            try:
                site.connection.require()
            except OrcaError as error:
                if error.code != "unreachable" or time.monotonic() > deadline:
                    raise
                self._store.wait_for(lambda: False, 2 * LOOK_SECONDS)
        with self._store.transaction():
            if self._machine(id).stage == "creating":
                self._update(id, stage="ready")
        for listener in self.on_ready:
            listener()

    def _retire(self, record: HostRecord) -> None:
        id, idle_since = record.id, time.monotonic()
        while (machine := self._machine(id)).stage == "ready":
            self._store.wait_for(lambda: self._machine(id).stage != "ready", LOOK_SECONDS)
            if self._is_busy(record):
                idle_since = time.monotonic()
            elif time.monotonic() - idle_since >= machine.idle_seconds:
                with self._hosts.locks[record.name]:
                    self._hosts.clear(record, lambda _: None)
                    with self._store.transaction():
                        # Work may have come while we fetched.
                        if not (self._is_busy(record) or self._hosts.site(record).holds_any()):
                            self._update(id, stage="destroying", failure="")
                            self._give_back(record)

    def _is_busy(self, record: HostRecord) -> bool:
        store, site = self._store, self._hosts.site(record)
        with store.changed:
            own = {one.id: one for one in store.worktrees.all() if one.host == record.name}
            agents = [agent for agent in store.agents.all() if agent.worktree in own]
            resting = {agent.terminal for agent in agents}
            races = [race for race in store.races.all() if race.state == "open" and not race.final]
            lanes = [lane for race in races for lane in race.lanes if lane.worktree in own]
            return bool(
                site.checks
                or any(one.state == "creating" for one in own.values())
                or any(status_of(agent) in UNSETTLED for agent in agents)
                or any(awaits_score(lane, store.agents[lane.agent]) for lane in lanes)
                or any(
                    one.running and one.host == record.name and one.id not in resting
                    for one in store.terminals.all()
                )
                or any(
                    plans_rounds(race) or not is_scored(store, race)
                    for race in races
                    if record.name in (race.request.check_host, race.request.host)
                )
            )

    def _give_back(self, record: HostRecord) -> None:
        """Work that was sent there by the queue was meant for this machine in the first place."""
        for worktree in self._store.worktrees.select(self._machine(record.id).borrowed):
            if worktree.host == record.name:
                self._hosts.assign(worktree, None)

    def _destroy(self, record: HostRecord) -> None:
        machine, site = self._machine(record.id), self._hosts.site(record)
        site.connection.close()
        recipes.require_destroy(machine, self._worktrees.approved(machine.repo))
        # A `create` that still runs could make the machine after it was destroyed.
        if machine.terminal and machine.terminal.startswith("create"):
            self._terminals.stop(machine.terminal)
        self._run(record, "destroy", recipes.payload(record))
        self._give_back(record)
        if machine.cause:
            self._update(record.id, stage="failed", failure=machine.cause)
        else:
            self._hosts.forget(record)

    def _run(self, record: HostRecord, mode: str, given: str) -> str:
        """Run a command of its recipe, or follow the run that an earlier engine began."""
        machine, site = self._machine(record.id), self._hosts.site(record)
        if not ((terminal := machine.terminal) and terminal.startswith(mode)):
            self._update(record.id, terminal=(terminal := new_id(mode)))
        stdin, stdout = (site.far.folder / f"{mode}.{end}" for end in ("in", "out"))
        stdin.write_text(given)
        env = site.connection.env | recipes.variables(record, mode)
        script = script_command(machine.create if mode == "create" else machine.destroy, env)
        argv = ["/bin/sh", "-c", REDIRECTED, str(stdin), str(stdout), *script]
        self._terminals.spawn(terminal, argv, Path(machine.repo), env)
        deadline = time.monotonic() + COMMAND_SECONDS
        while terminal in self._terminals.running():
            if time.monotonic() > deadline or self._machine(record.id).stage != machine.stage:
                self._terminals.stop(terminal)
            self._store.wait_for(lambda: False, LOOK_SECONDS / 5)
        if (code := exit_code(self._terminals.folder(terminal))) != 0:
            said = " ".join(self._terminals.last_lines(terminal)[-3:])[-500:]
            self._update(record.id, terminal=None)
            how = "was cut short" if code is None else f"exited with {code}"
            raise OrcaError("unavailable", f"Its `{mode}` command {how}. {said}".strip())
        with stdout.open(encoding="utf-8", errors="replace") as file:
            return file.read(RESULT_LIMIT)
