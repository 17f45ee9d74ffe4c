"""Start an agent's process, in its old conversation if it has one."""

import shutil
import uuid
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.agents import accounts, machine, prompts, status
from jupyter_orca.agents.adapters import Place
from jupyter_orca.agents.catalog import command_approval
from jupyter_orca.agents.ledger import Ledger
from jupyter_orca.agents.presets import preset_of
from jupyter_orca.agents.search_path import guarded_path
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import AGENT_VARIABLE, UNLISTED, request_folder
from jupyter_orca.config.approval import require
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.races import is_cluster
from jupyter_orca.store.records import TerminalRecord, WorktreeRecord, new_id
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.environment.shells import Shells
from jupyter_orca.worktrees.sites import AgentStart, Program

KEPT_PROMPT = 20_000


def with_task(agent: AgentRecord, prompt: str | None) -> AgentRecord:
    """Its first prompt is its task."""
    if not prompt:
        return agent
    task = agent.task or prompt.strip()[: status.DETAIL_LIMIT]
    return replace(agent, task=task, prompt=agent.prompt or prompt[:KEPT_PROMPT])


def agent_command(
    environments: Environments, worktree: WorktreeRecord, start: AgentStart, env: dict[str, str]
) -> list[str]:
    """Its command line on this machine. Options that are variables go into `env`."""
    launch, venv = start.launch, environments.venv(worktree)
    requests = Path(request_folder(env["JUPYTER_ORCA_HOME"], start.id))
    requests.mkdir(UNLISTED, parents=True, exist_ok=True)
    if launch.preset:
        place = Place(Path(worktree.repo), venv, env, requests, start.beside_dask)
        argv = prompts.preset_command(launch, start.prompt, start.session, start.resume, place)
        if launch.trust != "full":
            env["PATH"] = guarded_path(place, Path(worktree.path))
        # Not a program of that name which an earlier agent left here.
        if "/" not in argv[0]:
            argv[0] = shutil.which(argv[0], path=place.out_of_reach("PATH")) or argv[0]
    else:
        argv = prompts.custom_command(launch, start.prompt, venv / f"{start.id}.prompt")
    return environments.command(worktree, argv)


class Launcher:
    def __init__(
        self, home: Path, ledger: Ledger, shells: Shells, environments: Environments
    ) -> None:
        self._home = home
        self._ledger = ledger
        self._store = ledger.store
        self._shells = shells
        self._environments = environments

    def preflight(self, agent: AgentRecord) -> dict[str, str]:
        """Its caller's variables, unless something forbids its start."""
        worktree, launch = self._store.worktrees[agent.worktree], agent.launch
        if launch.from_repository:
            # The files as they are in the worktree: those are the ones that would run.
            approved = self._store.repositories[worktree.repo].approved
            approval = command_approval(launch.name, launch.command, Path(worktree.path), approved)
            checkout = command_approval(launch.name, launch.command, Path(worktree.repo), approved)
            if checkout["approved"] and not approval["approved"]:
                names = ", ".join(checkout["files"] | approval["files"])
                raise OrcaError(
                    "refused",
                    f"The command of agent {launch.name} names {names}, and in {worktree.name} "
                    "that is not what you approved. Make them the same as in your checkout.",
                )
            require(approval)
        if launch.account and worktree.host:
            raise OrcaError(
                "refused",
                f"The account {launch.account} is a login on this machine, and isn't sent to "
                f"{worktree.host}. Give `account={accounts.USUAL}` to use the login there.",
            )
        if launch.preset and launch.account:
            accounts.account_folder(self._home, launch.preset, launch.account)
        return self._environments.variables(worktree.id) | {AGENT_VARIABLE: agent.id}

    def spawn(self, agent: AgentRecord, prompt: str | None, queued: bool) -> None:
        worktree, launch = self._store.worktrees[agent.worktree], agent.launch
        if worktree.state != "ready":
            raise OrcaError("refused", f"{worktree.name} was removed.")
        env, usual_folder, config_folder = _with_account(agent, self.preflight(agent))
        resume = status.has_conversation(agent)
        inline = prompt if prompt and prompts.goes_on_command_line(launch, prompt, resume) else None
        if headless := self._shells.host.sites.is_headless(worktree):
            inline = prompt
        session = agent.session if resume and agent.session else str(uuid.uuid4())
        start = AgentStart(
            id=agent.id,
            launch=launch,
            prompt=inline,
            session=session,
            resume=resume,
            beside_dask=not worktree.host and self._uses_cluster(worktree),
        )
        argv = agent_command(self._environments, worktree, start, env)
        terminal = TerminalRecord(id=new_id("term"), worktree=worktree.id, title=launch.name)

        def born(agent: AgentRecord) -> AgentRecord:
            known = not headless and (session in argv or self._claim_folder(agent))
            rest = agent.queue[1:] if queued else agent.queue
            agent = replace(
                with_task(agent, prompt),
                process="live",
                terminal=terminal.id,
                exit_code=None,
                signal="",
                guess=False,
                takes_paste=False,
                pasted=False,
                headless=headless,
                outcome="idle",
                rate_limited=False,
                detail="",
                session=session if known else None,
                resumable=resume,
                resuming=resume,
                queue=[prompt, *rest] if prompt and not inline else rest,
                home=env.get("HOME"),
                usual_folder=usual_folder,
                config_folder=config_folder,
            )
            return machine.begin_turn(agent) if inline or not launch.preset else agent

        record = partial(self._ledger.change, agent.id, born)
        if worktree.host:
            self._shells.open_elsewhere(terminal, worktree.host, Program(agent=start), record)
        else:
            self._shells.open(terminal, argv, Path(worktree.path), env, record)

    def _uses_cluster(self, worktree: WorktreeRecord) -> bool:
        race = self._store.races.get(worktree.race or "")
        hosts = [race.request.check_host, *(lane.host for lane in race.lanes)] if race else []
        return any(map(is_cluster, hosts))

    def _claim_folder(self, agent: AgentRecord) -> bool:
        """Whether its CLI resumes a folder's latest conversation, and that can only be its own.

        Once two have run in a worktree it could be either's, so both go without a session.
        """
        preset = preset_of(agent.launch)
        if not (preset and preset.resumes_by_folder):
            return False
        others = [
            other
            for other in self._store.agents.all()
            if (other.worktree, other.launch.preset) == (agent.worktree, agent.launch.preset)
            and other.id != agent.id
            and other.process != "unborn"
        ]
        for other in others:
            self._ledger.update(other.id, session=None)
        return not others


def _with_account(
    agent: AgentRecord, env: dict[str, str]
) -> tuple[dict[str, str], str | None, str | None]:
    """The variables, the folder of the usual login, and the folder to use."""
    launch, preset = agent.launch, preset_of(agent.launch)
    if not (launch.preset and preset and (variable := preset.account_variable)):
        return env, None, None
    # A conversation is kept with the login that it began under, whoever resumes it.
    usual = env.pop(variable, "")
    if agent.usual_folder is not None and agent.resumable:
        usual = agent.usual_folder
    if launch.account:
        env = accounts.without_overrides(launch.preset, env)
    folder = launch.account_folder or usual
    return env | ({variable: folder} if folder else {}), usual, folder or None
