"""A cluster as a place where lanes run. Their folders stay here, and each run takes a copy."""

import json
import math
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import AGENT_VARIABLE
from jupyter_orca.api.wording import listed
from jupyter_orca.config.trackers import SERVICE_TOKENS
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.notebooks.run import PLOTS_VARIABLE
from jupyter_orca.races.launch.context import CONTEXT_FOLDER
from jupyter_orca.races.pacing.resources import thread_variables
from jupyter_orca.races.scoring.bench import Bench, Cancelled, Overdue, Trial
from jupyter_orca.remote.dask import headless
from jupyter_orca.remote.dask.messages import PLACE, Ending, Files, Job
from jupyter_orca.remote.dask.messages import Program as RemoteProgram
from jupyter_orca.remote.secrets import kept_from_check
from jupyter_orca.store.agents import Launch
from jupyter_orca.store.provisions import Provisions
from jupyter_orca.store.races import RaceRequest, Verdict
from jupyter_orca.store.records import Absence, TerminalRecord, WorktreeRecord, new_id
from jupyter_orca.store.tables import StoreClosed
from jupyter_orca.worktrees.calls import JUPYTER_SECRETS, Call
from jupyter_orca.worktrees.environment import environments
from jupyter_orca.worktrees.environment.environments import Layer, Overrides
from jupyter_orca.worktrees.environment.switchboard import transcript_copy
from jupyter_orca.worktrees.environment.venv_files import write_file
from jupyter_orca.worktrees.environment.venvs import probe
from jupyter_orca.worktrees.provisions.ignored import ignored_secrets
from jupyter_orca.worktrees.sites import AgentStart, Check, Program, Site

if TYPE_CHECKING:
    from jupyter_orca.remote.dask.manager import Clusters

RELAY = Path(__file__).with_name("relay.py")
DEFAULT_RETRIES = 1
# A check costs no tokens, and a lane without one would need another turn to get a score.
CHECK_RETRIES = 3
CANCEL_SECONDS = 0.2
# A worker that a kernel has started has the kernel's variables. Dask's own may hold TLS keys.
NOT_INHERITED = (
    *(*JUPYTER_SECRETS, *environments.SESSION, *environments.INSTALL_TARGETS),
    *(*environments.KERNEL_DISPLAY, *SERVICE_TOKENS, "DASK_INTERNAL_INHERIT_CONFIG"),
)
SCRIPT = 'exec "$(command -v bash || echo /bin/sh)" -e -c -- "$0"'


def _require_copies(provisions: Provisions) -> None:
    if provisions.mounts:
        path = provisions.mounts[0]
        raise OrcaError(
            "invalid_argument",
            f"The data {path} would be mounted, which can't be done on a cluster. Choose "
            f"`{path}=copy` (sent once to each worker), or `{path}=link` if the workers see it "
            "under the same path (shared and writable, so a write reaches your files).",
        )


def _unsent(provisions: Provisions) -> list[str]:
    """.worktreeinclude is mostly for files with secrets."""
    return [path for path in provisions.included if not path.startswith(f"{CONTEXT_FOLDER}/")]


class Cluster(Site):
    interactive = False

    def __init__(self, address: str, parts: "Clusters") -> None:
        self._address = address
        self._parts = parts
        self._store = parts.store
        self._links = parts.links

    def vet(self, call: Call) -> None:
        self._links.introduce(call, self._address, None)
        self._links.require_contact(self._address)

    def vet_race(
        self, request: RaceRequest, provisions: Provisions, launches: list[Launch]
    ) -> list[str]:
        _require_copies(provisions)
        for launch in launches:
            headless.require_headless(launch)
        for asked in (request.resources, *(one.get("resources", {}) for one in request.agents)):
            if not all(0 < amount < math.inf for amount in asked.values()):
                raise OrcaError("invalid_argument", "`resources` are positive numbers: GPU=1.")
        if launches and (request.gpus or any("gpu" in one for one in request.agents)):
            advice = "Ask the cluster for them with `resources={'GPU': 1}`."
            raise OrcaError("invalid_argument", f"`gpus` names this machine's GPUs. {advice}")
        if unsent := _unsent(provisions):
            return [
                f"Not sent to the cluster, since they may hold secrets: {listed(unsent)}. "
                "Give those that it needs as `data`."
            ]
        return []

    def before_prompt(self) -> None:
        self._links.require_contact(self._address)

    def relay(self, terminal: TerminalRecord, program: Program) -> list[str]:
        worktree = self._store.worktrees[terminal.worktree or ""]
        env = self._variables(self._parts.environments.travelling(worktree))
        if agent := program.agent:
            env[AGENT_VARIABLE] = agent.id
            remote = headless.agent_program(agent.launch, self._prompt(worktree, agent), env)
        else:
            # Whoever waits for a script should not wait for a cluster that has gone.
            self._links.require_contact(self._address)
            words = [SCRIPT, program.script] if program.script else [program.command or ""]
            remote = headless.plain_program(["/bin/sh", "-c", *words], env)
        venv, race = (
            self._parts.environments.venv(worktree),
            self._store.races.get(worktree.race or ""),
        )
        root, retries = Path(worktree.path), race.request.cluster_retries if race else None
        job = Job(
            id=terminal.id,
            kind="agent" if agent else "script",
            relayed=True,
            resources=worktree.resources,
            retries=DEFAULT_RETRIES if retries is None else retries,
            program=remote,
            files=self._files(worktree, worktree.race, root, Layer(venv, root)),
            stored={},
            copies={},
            preset=agent.launch.preset if agent else None,
        )
        if agent and remote["transcript"]:
            file = transcript_copy(self._parts.home, worktree.id, f"{terminal.id}.jsonl")
            write_file(venv, file, "", 0o600)
            job["copies"]["transcript"] = copy = str(file)
            with self._store.transaction():
                known = self._store.agents[agent.id].transcripts
                self._store.agents.update(agent.id, transcripts=[*known, copy])
        self._links.ask(self._address, offer=job)
        socket = self._links.socket_path(self._address)
        return [sys.executable, "-I", "-S", str(RELAY), socket, terminal.id]

    def open(self, terminal: TerminalRecord, program: Program) -> NoReturn:
        raise OrcaError("refused", "A cluster has no terminals of its own.")

    def write(self, terminal: str, data: bytes, receipt: str) -> NoReturn:
        raise OrcaError("refused", "A program on a cluster takes no input.")

    def stop(self, terminal: str) -> None:
        self._links.ask_if_running(self._address, stop=terminal)

    def release(self, worktree: WorktreeRecord) -> None:
        if self.is_out_of_reach(worktree):
            raise OrcaError(
                "unreachable",
                f"{worktree.name} was kept, since its turn's work exists only on a cluster "
                "that doesn't answer. To give that turn up, stop it first.",
            )

    def is_out_of_reach(self, worktree: WorktreeRecord) -> bool:
        absence = self._store.worktrees[worktree.id].absence
        unreachable = absence is not None and absence.status == "unreachable"
        return unreachable and self._parts.is_relaying(worktree.id)

    def check(self, check: Check) -> Verdict:
        checks = self._parts.checks
        variables = checks.variables(check.race)
        subject = check.race, check.lane, check.files
        return checks.run(Trial(*subject, variables, check.cancelled, check.slot, check.holdout))

    def execute(
        self, bench: Bench, argv: list[str], folder: str, limit: float, overdue: str
    ) -> int:
        trial, race = bench.trial, bench.trial.race
        like = trial.lane or self._store.worktrees[race.lanes[0].worktree]
        own = trial.variables._replace(env={}).for_lane(trial.name)
        env: Overrides = {**dict.fromkeys(trial.variables.overrides), **own}
        env |= thread_variables(race.request.threads) | {PLOTS_VARIABLE: f"{PLACE}/plots"}
        files = self._files(like, race.id, bench.root, bench.installs)
        if like.host != self._address:
            files["unsent"] += (
                kept_from_check(self._parts.sites, like)
                if trial.lane
                else ignored_secrets(Checkout.at(bench.root), like.provisions.left_out)
            )
        copies = {"stdout": str(bench.stdout), "stderr": str(bench.stderr)}
        if bench.plots:
            copies["plots"] = str(bench.plots)
            files["returned"] = list(filter(None, [race.rules.metrics_file]))
            files["lacks_data"] = True
        else:  # a script, for which the worker has its own bash
            argv = ["/bin/sh", "-c", SCRIPT, argv[-1]]
        program: RemoteProgram = headless.plain_program(argv, self._variables(env))
        job = Job(
            id=new_id("check"),
            kind="check",
            relayed=False,
            resources=like.resources if trial.lane else race.request.resources or like.resources,
            retries=CHECK_RETRIES,
            program=program | {"folder": folder, "limit": min(limit, 10**8)},
            files=files,
            stored={path: [one.mode, one.digest] for path, one in bench.stored.items()},
            copies=copies,
            preset=None,
        )
        with self._parts.checking():
            ending = self._attend(job, trial)
        if ending["overdue"]:
            raise Overdue(overdue)
        if ending["code"] is None:
            raise OrcaError("unavailable", ending["cause"])
        return ending["code"]

    def _attend(self, job: Job, trial: Trial) -> Ending:
        def unwanted() -> bool:
            if self._store.closed:
                raise StoreClosed
            # Once the race has moved to another cluster, its checks are run there.
            now = (self._store.races.get(trial.race.id) or trial.race).request
            was = trial.race.request
            return trial.cancelled() or (now.host, now.check_host) != (was.host, was.check_host)

        begun = b""
        try:
            with closing(self._links.open(self._address, run=job)) as link:
                link.settimeout(CANCEL_SECONDS)
                while not unwanted():
                    try:
                        if not (data := link.recv(1 << 16)):
                            raise OrcaError("unavailable", "The link to the cluster has ended.")
                    except TimeoutError:
                        continue
                    *lines, begun = (begun + data).split(b"\n")
                    for news in map(json.loads, lines):
                        if "state" not in news:
                            return Ending(
                                code=news["code"], overdue=news["overdue"], cause=news["cause"]
                            )
                        self._mark(trial, news["state"], news["text"])
            self.stop(job["id"])
            raise Cancelled
        finally:
            self._mark(trial, "working", "")

    def _mark(self, trial: Trial, state: str, text: str) -> None:
        with self._store.transaction():
            # A new turn has its own state to show.
            if trial.lane and not self._parts.is_relaying(trial.lane.id):
                self._parts.sites.mark(trial.lane.id, absence_of(state, text))

    def _variables(self, given: Overrides) -> Overrides:
        return dict.fromkeys(NOT_INHERITED) | given

    def _prompt(self, worktree: WorktreeRecord, start: AgentStart) -> str:
        agent = self._store.agents[start.id]
        if not start.prompt:
            raise OrcaError("invalid_argument", "On a cluster an agent is headless: give a prompt.")
        if not (start.launch.preset and agent.prompt):
            return start.prompt
        race = self._store.races.get(worktree.race or "")
        lanes = [lane.name for lane in race.lanes if lane.agent == agent.id] if race else []
        sent = [one["text"] for n in lanes if race for one in self._parts.dispatcher.sent(race, n)]
        earlier = [text for text in sent if text not in (start.prompt, *agent.queue)]
        return headless.follow_up(earlier or [agent.prompt], agent.last_message, start.prompt)

    def _files(
        self, like: WorktreeRecord, owner: str | None, root: Path, installs: Layer | None
    ) -> Files:
        """`owner` is the race or plan that keeps the data as it was given."""
        provisions, repo, python = like.provisions, Checkout.at(like.repo), like.python
        assert python
        _require_copies(provisions)
        venv, sources = installs or Layer(root.parent / "no-installs", root)
        checkout, unsent = provisions.source or like.repo, _unsent(provisions)
        return Files(
            git_folder=str(repo.common_dir),
            tree=like.base_files.tree if like.base_files else repo.tree(like.base_commit),
            root=str(root),
            venv=str(venv),
            packages=str(venv / probe(python).own_packages),
            sources=str(sources),
            checkout=checkout,
            import_folders=self._parts.environments.import_folders(like),
            frozen=str(self._parts.checks.folder(owner).data) if owner else "",
            data=[path for path in provisions.copies if path not in unsent],
            lacks_data=False,
            kept=list(like.base_files.raw) if like.base_files else [],
            withheld=provisions.withheld,
            shared=[path for path in provisions.links if path in provisions.data],
            caches=[path for path in provisions.links if path not in provisions.data],
            unsent=unsent,
            returned=None,
        )


def absence_of(state: str, text: str) -> Absence | None:
    match state:
        case "queued" | "lost" | "unreachable":
            return Absence(status=state, detail=text)
    return None
