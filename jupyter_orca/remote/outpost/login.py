"""The environment of the user's login on this host, which is what programs here start from."""

import dataclasses

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.worktrees.calls import Call

# They end with the connection that brought them, and programs outlive that.
CONNECTION = ("SSH_CLIENT", "SSH_CONNECTION", "SSH_TTY")


class Login:
    """Kept in memory only. Each connection supplies it afresh."""

    def __init__(self) -> None:
        self._call: Call | None = None

    def supply(self, call: Call) -> None:
        env = {name: value for name, value in call.env.items() if name not in CONNECTION}
        self._call = dataclasses.replace(
            call, env=env, progress=lambda _: None, abandoned=lambda: False
        )

    @property
    def is_supplied(self) -> bool:
        return self._call is not None

    @property
    def call(self) -> Call:
        if not self._call:
            raise OrcaError("refused", "This engine does not serve as another one's host.")
        return self._call
