"""Start workers on behalf of a caller who may be long gone, with no more than that caller has."""

import os
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.agents.catalog import PLAIN_MODEL, catalog_of
from jupyter_orca.agents.presets import least
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.common import Trust
from jupyter_orca.config.trackers import without_tokens
from jupyter_orca.store.agents import AgentRecord, Launch
from jupyter_orca.store.records import new_id
from jupyter_orca.store.runs import Origin, RunRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.terminals.client import HostClient
from jupyter_orca.worktrees.calls import Call, inheritable
from jupyter_orca.worktrees.environment.environments import STORED
from jupyter_orca.worktrees.manager import Worktrees

# A worker may run these unasked. They give it no more than it has.
WORKER_COMMANDS = ["orca orchestration"]


def require_plain(model: str | None) -> None:
    """For a model that an agent names: the user's own command may put it into a shell's line."""
    if model and not PLAIN_MODEL.fullmatch(model):
        raise OrcaError("invalid_argument", f"{model!r} is not the plain name of a model.")


class Origins:
    def __init__(self, store: Store, worktrees: Worktrees, host: HostClient) -> None:
        self._store = store
        self._worktrees = worktrees
        self._host = host
        # A caller who starts many workers has their variables kept once.
        self._last: tuple[dict[str, str], str] = {}, ""

    def of(self, call: Call, key: str | None = None) -> Origin:
        if call.agent:
            return self.of_agent(self._store.agents[call.agent], call.sandboxed)
        known, last = self._last
        # Only a plan, which gives a key, may go on to open a pull request for its caller.
        env = call.env if key else without_tokens(call.env)
        key = key or (last if env == known else "") or new_id("origin")
        self._host.remember(key, env, lasting=True)
        self._last = env, key
        kept = {name: call.env[name] for name in STORED if name in call.env}
        return Origin(key=key, python=call.python, kept_variables=kept)

    def of_agent(self, agent: AgentRecord, sandboxed: bool) -> Origin:
        """With the environment that its worktree was given.

        The one that it runs in won't do: it can write to that PATH and that Python's packages.
        """
        worktree = self._store.worktrees[agent.worktree]
        assert worktree.python
        return Origin(
            key=worktree.id,
            python=worktree.python,
            kept_variables=worktree.kept_variables,
            agent=agent.id,
            preset=agent.launch.preset,
            trust=least(agent.launch.trust, "auto-edit"),
            sandboxed=sandboxed,
        )

    def call(self, origin: Origin, repo: str) -> Call:
        """After the terminal host has restarted, our own variables stand in for the caller's."""
        env = self._host.recall(origin.key) or inheritable(dict(os.environ)) | origin.kept_variables
        return Call(Path(repo), env, origin.python)

    def launch(
        self,
        origin: Origin,
        run: RunRecord,
        name: str | None,
        *,
        model: str | None = None,
        effort: str | None = None,
        trust: Trust | None = None,
        host: str | None = None,
    ) -> Launch:
        catalog = catalog_of(self._worktrees, run.repo)
        if most := origin.trust:
            if trust and least(trust, most) != trust:
                raise OrcaError("forbidden", f"You can give a worker no more trust than {most}.")
            require_plain(model)
            usual = catalog.unasked_trust(name or catalog.default)
            trust = least(trust or run.trust or most, most, usual)
        call = self._worktrees.sites.seen_from(self.call(origin, run.repo), host)
        launch = catalog.launch(call, name, trust or run.trust, model, effort)
        offered = launch.preset or launch.name in (*run.agents, *catalog.settings.user.fleet.agents)
        if origin.sandboxed and origin.preset and not offered:
            raise OrcaError(
                "forbidden",
                f"{launch.name} is a command that no trust holds back, so it would run outside "
                "your sandbox. Choose a preset, or ask the user to list it under `fleet.agents`.",
            )
        exact = [] if origin.agent else run.allow_exact
        return replace(launch, allow=WORKER_COMMANDS, allow_exact=exact)
