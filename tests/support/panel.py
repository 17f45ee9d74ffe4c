"""What a panel knows from pushed events alone."""

import time

from jupyter_orca.client.connection import subscribe


class Panel:
    def __init__(self):
        self.worktrees, self.repositories = {}, {}
        self._events = subscribe()
        while self._receive() != "state":
            pass

    def until(self, condition, timeout=30):
        """The first truthy value of the condition, which is given the listed worktrees by name."""
        deadline = time.monotonic() + timeout
        while True:
            listed = {w["name"]: w for w in self.worktrees.values() if w["state"] != "removed"}
            if value := condition(listed):
                return value
            assert time.monotonic() < deadline, listed
            self._receive()

    def _receive(self):
        event = next(self._events) or {}
        self.worktrees |= {each["id"]: each for each in event.get("worktrees", ())}
        self.repositories |= {each["path"]: each for each in event.get("repositories", ())}
        for id in event.get("gone", ()):
            self.worktrees.pop(id, None)
            self.repositories.pop(id, None)
        return event.get("type")
