"""The engine's parts, wired together."""

import logging
import sqlite3
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from jupyter_orca.agents.manager import Agents
from jupyter_orca.agents.status import UNDER_WAY, status_of
from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.browser.manager import Screens
from jupyter_orca.conversations.manager import Conversations
from jupyter_orca.conversations.moves import Moves
from jupyter_orca.engine.events import Events
from jupyter_orca.engine.recipe_steps import recipe_steps
from jupyter_orca.git.command import git_program
from jupyter_orca.integrations.notifications.manager import Notifications
from jupyter_orca.integrations.shipping.manager import Shipping
from jupyter_orca.integrations.tickets.manager import Tickets
from jupyter_orca.orchestration.assigner import Assigner
from jupyter_orca.orchestration.automations.contests import Contests
from jupyter_orca.orchestration.automations.manager import Automations
from jupyter_orca.orchestration.automations.prompts import Prompts
from jupyter_orca.orchestration.automations.recipes import Recipes
from jupyter_orca.orchestration.automations.tidying import Tidying
from jupyter_orca.orchestration.merge_order import require_dependencies
from jupyter_orca.orchestration.plans.manager import Plans
from jupyter_orca.orchestration.runs import Runs
from jupyter_orca.races.checks import Checks
from jupyter_orca.races.manager import Races
from jupyter_orca.races.pacing.queue import Queue
from jupyter_orca.races.referee import Referee
from jupyter_orca.races.starting import Starter
from jupyter_orca.remote.dask.manager import Clusters
from jupyter_orca.remote.manager import Ssh
from jupyter_orca.review.comments.manager import Comments
from jupyter_orca.review.diffs import Diffs
from jupyter_orca.review.marks import Marks
from jupyter_orca.store.records import Record
from jupyter_orca.store.room import blame
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.environment.shells import Shells
from jupyter_orca.worktrees.environment.switchboard import Switchboard
from jupyter_orca.worktrees.landing.checkpoints import Checkpoints
from jupyter_orca.worktrees.landing.forecasts import Forecasts
from jupyter_orca.worktrees.landing.landings import Landings
from jupyter_orca.worktrees.landing.merging import Merges
from jupyter_orca.worktrees.lifecycle.creation import Creator
from jupyter_orca.worktrees.lifecycle.pool import Pool
from jupyter_orca.worktrees.lifecycle.trash import Trash
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.overview.activity import Activity
from jupyter_orca.worktrees.overview.proofs import Proofs
from jupyter_orca.worktrees.overview.radar import Radar
from jupyter_orca.worktrees.overview.repositories import Repositories
from jupyter_orca.worktrees.provisions.provisioning import Provisioner

R = TypeVar("R", bound=Record)
log = logging.getLogger(__name__)


def _recover_each(records: Iterable[R], recover: Callable[[R], object]) -> None:
    for record in records:
        try:
            recover(record)
        except (OrcaError, OSError) as error:
            # One repository that is out of reach must not keep the others from working.
            if not blame(error):
                log.exception("Could not recover %s", record.id)


class Engine:
    def __init__(self, home: Path, headless: bool) -> None:
        git_program()  # without git, no engine should stay
        self.home = home
        self.headless = headless
        try:
            self.store = store = Store(home / "state.sqlite")
        except sqlite3.Error as error:
            raise OrcaError(
                "unavailable", f"Can't open {home / 'state.sqlite'}: {error}. It was left as it is."
            ) from error
        self.worktrees = worktrees = Worktrees(home, store)
        self.host = Switchboard(home, store, worktrees.sites)
        self.events = Events(store)
        self.shells = shells = Shells(store, self.host)
        self.environments = environments = Environments(home, store, self.host)
        self.provisioner = provisioner = Provisioner(store, worktrees, shells, environments)
        self.pool = Pool(home)
        self.creator = Creator(store, worktrees, self.pool, provisioner, self.events)
        self.repositories = Repositories(store, worktrees)
        self.activity = Activity(store, worktrees)
        self.activity.has_audience = self.events.has_subscribers
        self.checkpoints = Checkpoints(store, worktrees, self.events)
        self.trash = Trash(store, worktrees, shells, environments, provisioner)
        self.shipping = Shipping(
            store, worktrees, self.creator, provisioner, self.trash, self.events
        )
        self.landings = Landings(store, worktrees, self.events)
        self.merges = Merges(store, worktrees, self.landings, self.checkpoints)
        self.merges.guards.append(partial(require_dependencies, store, self.merges.bases))
        self.radar = Radar(
            store, worktrees, self.activity, Forecasts(store, worktrees, self.merges.bases)
        )
        self.diffs = Diffs(worktrees)
        self.comments = Comments(home, store, self.diffs)
        self.screens = Screens(store, worktrees, lambda *asked: self.ssh.hosts.ports(*asked))
        self.notifications = Notifications(home, store)
        self.marks = Marks(store, worktrees.snapshots.raw)
        self.agents = agents = Agents(store, worktrees, shells, environments)
        self.conversations = Conversations(home, store, self.host)
        self.moves = Moves(store, agents, environments, self.diffs, self.conversations)
        self.checks = Checks(store, worktrees, shells, environments)
        self.referee = Referee(
            store, worktrees, agents, self.checks, Proofs(worktrees, self.activity)
        )
        self.clusters = Clusters(store, worktrees, shells, environments, self.referee)
        admission = self.referee.dispatcher.admission
        self.queue = Queue(store, worktrees, shells, environments, agents, self.moves, admission)
        self.runs = Runs(
            store,
            worktrees,
            self.creator,
            environments,
            agents,
            self.checkpoints,
            self.host,
            self.queue,
            self.events,
        )
        self.ssh = Ssh(
            store,
            worktrees,
            shells,
            environments,
            provisioner,
            self.creator,
            self.trash,
            agents,
            self.checks,
            admission,
            self.events,
        )
        self.starter = Starter(
            store,
            worktrees,
            self.creator,
            provisioner,
            environments,
            agents,
            self.checks,
            self.events,
        )
        self.tickets = Tickets(store, worktrees, self.creator, self.starter)
        self.shipping.tracker.listeners.append(self.tickets.advance)
        self.races = Races(
            store,
            worktrees,
            self.trash,
            self.landings,
            agents,
            self.starter,
            self.referee,
            self.events,
        )
        self.plans = Plans(
            store,
            worktrees,
            self.creator,
            self.trash,
            environments,
            self.landings,
            agents,
            self.checks,
            self.runs,
            recipe_steps(self.tickets, self.perform),
        )
        self.assigner = Assigner(home, store, admission, self.runs.crew)
        self.automations = Automations(
            store,
            worktrees,
            shells,
            self.queue,
            self.conversations,
            {
                "prompt": Prompts(
                    store, worktrees, self.creator, environments, self.checkpoints, self.queue
                ),
                "race": Contests(store, self.starter),
                "recipe": Recipes(store, self.plans),
            },
            Tidying(store, worktrees, agents, self.diffs, self.trash),
        )

    def start(self) -> None:
        """Catch up with what happened, or was cut short, while no engine ran."""
        # A host of another version must not keep `shutdown --terminals` from being served.
        for step in (
            self.shells.start,
            self.ssh.start,
            self.clusters.start,
            self._recover,
            self.provisioner.start,
            self.comments.start,
            self.screens.start,
            self.conversations.start,
            self.agents.start,
            self.moves.start,
            self.referee.start,
            self.queue.start,
            self.runs.start,
            self.assigner.start,
            self.checkpoints.start,
            self.trash.start,
            self.tickets.start,
            self.shipping.start,
            self.plans.start,
            self.repositories.start,
            self.activity.start,
            self.pool.start,
            self.notifications.start,
            self.automations.start,
        ):
            try:
                step()
            except (OrcaError, OSError) as error:
                if not blame(error):
                    log.exception("The engine started without catching up")

    def _recover(self) -> None:
        _recover_each(self.store.landings.all(), self.landings.recover)
        _recover_each(self.store.worktrees.all(), self.creator.recover)
        _recover_each(self.store.worktrees.all(), self.trash.recover)
        _recover_each(self.store.races.all(), lambda race: self.races.settle(race.id))
        self.merges.recover()
        self.starter.recover()

    def perform(self, call: Call, operation: Operation[Any]) -> Any:
        from jupyter_orca.engine.dispatch import HANDLERS  # which imports this module

        return HANDLERS[type(operation)](self, call, operation)

    def working_agents(self) -> int:
        return sum(status_of(agent) in UNDER_WAY for agent in self.store.agents.all())

    def is_busy(self) -> bool:
        """An agent is working, a check is running, or a machine is yet to be destroyed."""
        checking = self.shells.of(None) or self.clusters.busy
        return bool(self.working_agents() or checking or self.ssh.is_busy())

    def is_needed(self) -> bool:
        """Whether an engine in the background has a reason to stay."""
        due = self.queue.admission.has_waiting() or self.automations.is_armed()
        return due or self.is_busy() or self.events.has_subscribers()

    def close(self) -> None:
        self.automations.close()
        self.queue.close()
        self.ssh.close()
        self.screens.close()
        self.pool.close()
        self.activity.close()
        self.repositories.close()
        self.host.close()
        self.store.close()
        self.events.close()
