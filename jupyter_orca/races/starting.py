"""Start a race from what the user sees, or attach to the one that the same call started."""

import time
from collections.abc import Callable

from msgspec.structs import replace

from jupyter_orca.agents.catalog import catalog_of
from jupyter_orca.agents.manager import Agents
from jupyter_orca.agents.prompts import checked_prompt
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.races import Entrant
from jupyter_orca.api.wording import listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.races.checks import Checks
from jupyter_orca.races.folders import BASELINE
from jupyter_orca.races.keepsakes import release
from jupyter_orca.races.launch import entries as lanes
from jupyter_orca.races.launch.arguments import arguments_digest, digest, vet
from jupyter_orca.races.launch.auto import entrants_of
from jupyter_orca.races.launch.base import take_base
from jupyter_orca.races.launch.context import context_paths, freeze_context, with_context
from jupyter_orca.races.launch.holdout import freeze_holdout, with_holdout
from jupyter_orca.races.launch.lanes import LaneBuilder, Parent
from jupyter_orca.races.rules import settle_rules
from jupyter_orca.races.scoring.conduct import checkout_changes
from jupyter_orca.store.races import LaneRecord, RaceRecord, RaceRequest
from jupyter_orca.store.records import new_id
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Locks
from jupyter_orca.worktrees.calls import Call, Editors
from jupyter_orca.worktrees.environment.environments import Environments, Overrides, check_overrides
from jupyter_orca.worktrees.environment.venvs import probe
from jupyter_orca.worktrees.lifecycle.creation import Creator
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.names import checked_name, slug, unique
from jupyter_orca.worktrees.provisions.ignored import absent_data_notes
from jupyter_orca.worktrees.provisions.large_files import dvc_outputs
from jupyter_orca.worktrees.provisions.provisioning import Provisioner
from jupyter_orca.worktrees.sites import LOCAL
from jupyter_orca.worktrees.untrusted import require_trusted_start

ATTACHED = "Attached to {}; nothing new was started."


class Starter:
    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        creator: Creator,
        provisioner: Provisioner,
        environments: Environments,
        agents: Agents,
        checks: Checks,
        editors: Editors,
    ) -> None:
        self.environments = environments
        self._store = store
        self._worktrees = worktrees
        self._provisioner = provisioner
        self._checks = checks
        self._editors = editors
        self._builder = LaneBuilder(store, worktrees, creator, provisioner, environments, agents)
        self._locks = Locks()

    def start_or_attach(
        self,
        call: Call,
        checkout: Checkout,
        request: RaceRequest,
        env: Overrides,
        name: str | None,
        origin: str | None,
    ) -> tuple[RaceRecord, list[str]]:
        """The race, and what to tell a caller who attached to it. No `origin` starts afresh."""
        check_overrides(env)
        vet(request)
        name = name if name is None else checked_name(name, "A race")
        arguments = arguments_digest(request, env)
        key = digest(name) if name else origin and digest(origin, arguments)
        with self._locks[str(checkout.path)]:
            if origin and (same := self._started_by(key, checkout)):
                notes = self._attach(call, checkout, same, arguments, env, origin)
                if arguments == same.arguments and request.context != same.request.context:
                    notes.append("Its agents were given the context as it was then.")
                return same, notes
            return self._start(call, checkout, request, env, name, key, arguments), []

    def rehearse(self, call: Call, checkout: Checkout, request: RaceRequest) -> None:
        """Refuse now the agents, data and check with which a later start would fail."""
        repo = self._worktrees.main_checkout(checkout)
        catalog = catalog_of(self._worktrees, repo.path)
        entrants = entrants_of(self._store, call, catalog, str(repo.path), request)[0]
        lanes.plan_entries(call, catalog, self._worktrees.sites, request, entrants)
        given = self._provisioner.plan(call, checkout, request.folder, request.data, copies=1)[0]
        settle_rules(
            request, checkout, catalog.settings, self._worktrees.approved(repo.path), given
        )

    def again(
        self, call: Call, race: RaceRecord, name: str | None, step: str | None
    ) -> tuple[RaceRecord, list[str]]:
        """A cell's `step` has a race of its own. Otherwise it takes the old one's place."""
        name = self._stem(race) if name is None else checked_name(name, "A race")
        key = digest(step, race.arguments) if step else race.key
        with self._locks[race.checkout]:
            checkout = Checkout.at(race.checkout)
            if step and (same := self._started_by(key, checkout)):
                return same, [f"{ATTACHED.format(same.name)} For another, give a new `name`."]
            call, request, env = self._first_call(call, race)
            return self._start(call, checkout, request, env, name, key, race.arguments), []

    def _stem(self, race: RaceRecord) -> str:
        """So that tune-2 is followed by tune-3, and not by tune-2-2."""
        stem, _, number = race.name.rpartition("-")
        names = (other.name for other in self._store.races.all() if other.repo == race.repo)
        return stem if number.isdecimal() and stem in names else race.name

    def _started_by(self, key: str | None, checkout: Checkout) -> RaceRecord | None:
        for race in reversed(self._store.races.all()):
            is_same = (race.checkout, race.key) == (str(checkout.path), key)
            # A repository that was made anew in the same place lacks its snapshot.
            if is_same and checkout.resolve(f"refs/orca/{race.id}/base"):
                return race
        return None

    def _first_call(self, call: Call, race: RaceRecord) -> tuple[Call, RaceRequest, Overrides]:
        env: Overrides = {}
        request = race.request
        if not race.final:
            # A click in the panel knows nothing of the kernel that the race came from.
            first = self._store.worktrees[race.lanes[0].worktree]
            call, env = self.environments.original_call(call, first)
        elif request.context_files or race.arguments != arguments_digest(request, env):
            gone = "context files are" if request.context_files else "`env` is"
            raise OrcaError("refused", f"The race's {gone} gone. Run its cell with a new `name`.")
        frozen = self._checks.folder(race.id).data
        request = replace(request, context_files=[str(frozen / p) for p in context_paths(request)])
        return call, request, env

    def add_round(
        self,
        call: Call,
        race: RaceRecord,
        parent: LaneRecord,
        files: Snapshot | None,
        entrants: list[Entrant],
        inheritance: str,
        record: Callable[[list[LaneRecord]], None],
    ) -> None:
        """New lanes from a lane's scored `files`, or else from its present ones."""
        source = self._store.worktrees[parent.worktree]
        call, env = self.environments.original_call(call, source)
        if entrants:
            catalog = catalog_of(self._worktrees, race.repo)
            entries = lanes.plan_entries(
                call, catalog, self._worktrees.sites, race.request, entrants
            )
        else:
            latest = (lane for lane in race.lanes if lane.round == race.round)
            entries = [lanes.Entry(lane, self._store.agents[lane.agent].launch) for lane in latest]
        taken = [lane.name for lane in race.lanes]
        entries = lanes.for_round(entries, race.round + 1, parent.name, inheritance, taken)
        lanes.require_lane_room(len(taken) + len(entries))
        for entry in entries:
            lanes.require_prompt_room(race.request, entry)
        origin = Parent(source, files or self._worktrees.files(source, race.base, keep=True))
        self._builder.build(call, env, race, source.base_commit, entries, record, origin)

    def recover(self) -> None:
        """Clear away what an earlier engine had only begun to set up, or to delete."""
        for folder in (self._worktrees.home / "races").glob("race_*"):
            race, kept = self._store.races.get(folder.name), self._checks.folder(folder.name)
            if not race or (race.final and kept.data.exists()):
                release(kept, wholly=not race)

    def _attach(
        self,
        call: Call,
        checkout: Checkout,
        race: RaceRecord,
        arguments: str,
        env: Overrides,
        origin: str,
    ) -> list[str]:
        notes = [ATTACHED.format(race.name)]
        if arguments != race.arguments:
            notes.append("It was started with other arguments than these.")
        if race.final:
            return notes
        worktrees = [self._store.worktrees[lane.worktree] for lane in race.lanes]
        lost = not self.environments.is_remembered(race.id)
        if lost and sorted(env) == worktrees[0].given_variables:
            self.environments.remember_call(race.id, call, env, BASELINE)
            for lane, worktree in zip(race.lanes, worktrees, strict=True):
                self.environments.adopt(worktree, call, env, lane.name)
        changes = checkout_changes(race, self._worktrees.snapshots)
        # The calling notebook changes whenever it is run.
        if changed := [path for path in changes if not f"/{origin}".endswith(f"/{path}")]:
            notes.append(f"Changed since it began: {listed(changed, 10)}.")
        return notes

    def _start(
        self,
        call: Call,
        checkout: Checkout,
        request: RaceRequest,
        env: Overrides,
        name: str | None,
        key: str | None,
        arguments: str,
    ) -> RaceRecord:
        home, repo = self._worktrees.home, self._worktrees.main_checkout(checkout)
        head, notes = checkout.head(), self._editors.save(checkout.path)
        require_trusted_start(self._store, repo, checkout, head)
        catalog = catalog_of(self._worktrees, repo.path)
        entrants, reasons = entrants_of(self._store, call, catalog, str(repo.path), request)
        entries = lanes.plan_entries(call, catalog, self._worktrees.sites, request, entrants)
        lanes.require_lane_room(len(entries) * request.rounds)
        request = replace(request, prompt=checked_prompt(request.prompt, entries[0].launch))
        # One copy for each lane, one as given, and one for each running check.
        copies = len(entries) * request.rounds + 1 + min(request.max_checks, len(entries) + 1)
        provisions, provision_notes = self._provisioner.plan(
            call, checkout, request.folder, request.data, copies=copies
        )
        provisions = with_context(provisions, request, copies, home)
        for host in {request.check_host, *(entry.lane.host for entry in entries)} - {LOCAL}:
            if site := self._worktrees.sites.get(host):
                launches = [entry.launch for entry in entries if entry.lane.host == host]
                notes += site.vet_race(request, provisions, launches)
        approved = self._worktrees.approved(repo.path)
        rules = settle_rules(request, checkout, catalog.settings, approved, provisions)
        rules, holdout_notes = with_holdout(rules, request, checkout, home)
        probe(call.python)
        absent = absent_data_notes(
            checkout, [*rules.provisions.left_out, *dvc_outputs(checkout, [])]
        )
        notes += reasons + catalog.settings.notes() + provision_notes + absent + holdout_notes

        taken = {race.name for race in self._store.races.all() if race.repo == str(repo.path)}
        folder = self._checks.folder(id := new_id("race"))
        try:
            folder.data.mkdir(parents=True)
            folder.repository.symlink_to(repo.path)
            base, original, commit = take_base(self._worktrees, id, checkout, head, request, rules)
            if original and not request.strip_outputs:
                bare = listed(self._worktrees.snapshots.changes(checkout, original, base))
                notes.append(f"Lanes lack the outputs of {bare}, which may show holdout scores.")
            self._provisioner.freeze(call, rules.provisions, checkout, folder.data)
            freeze_context(request, folder.data)
            freeze_holdout(rules, folder)
            race = RaceRecord(
                id=id,
                name=unique(
                    name or slug(request.title or request.prompt[:200], "race"), taken.__contains__
                ),
                repo=str(repo.path),
                checkout=str(checkout.path),
                key=key,
                arguments=arguments,
                request=request,
                rules=rules,
                branch=checkout.branch(),
                base=base,
                head=head,
                original=original,
                created_at=time.time(),
                lanes=[],
                notes=notes,
            )

            def record(built: list[LaneRecord]) -> None:
                self._store.races.put(replace(race, lanes=built))

            self.environments.remember_call(id, call, env, BASELINE)
            self._builder.build(call, env, race, commit, entries, record)
        except BaseException:
            if not self._store.races.get(id):
                release(folder, wholly=True)
            raise
        return self._store.races[id]
