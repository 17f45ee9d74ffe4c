"""The environment that an automation runs with: its maker's, for as long as that is remembered."""

import os
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.store.automations import AutomationRecord
from jupyter_orca.terminals.client import HostClient
from jupyter_orca.worktrees.calls import Call, inheritable
from jupyter_orca.worktrees.environment.environments import STORED

FORGOTTEN = (
    "Your variables were lost when the terminal host ended, as at a reboot, so it had the engine's "
    "own. `automations edit --take-environment` gives it yours again; to outlast a reboot, set "
    "them for `jupyter-orca serve`."
)


class Variables:
    def __init__(self, host: HostClient) -> None:
        # What the engine's process was started with.
        self.ambient = dict(os.environ)
        self._host = host

    def with_callers(self, record: AutomationRecord, call: Call) -> AutomationRecord:
        kept = {name: call.env[name] for name in STORED if name in call.env}
        return replace(record, python=call.python, kept_variables=kept)

    def remember(self, id: str, call: Call) -> None:
        self._host.remember(id, call.env, lasting=True)

    def forget(self, id: str) -> None:
        if self._host.recall(id):
            self._host.remember(id, {})

    def call_of(
        self, record: AutomationRecord, given: dict[str, str] | None = None
    ) -> tuple[Call, list[str]]:
        """A call as if from its maker, and notes on where it falls short of that."""
        remembered = given or self._host.recall(record.id)
        ambient = {k: v for k, v in inheritable(self.ambient).items() if k not in STORED}
        env = remembered or ambient | record.kept_variables
        folder = Path(record.repo, record.folder)
        call = Call(folder, env, record.python)
        return call, [] if remembered else [FORGOTTEN]
