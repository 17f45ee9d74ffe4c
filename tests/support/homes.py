"""A throwaway user, whom nothing of this machine's user reaches."""

import os
from contextlib import contextmanager

from jupyter_orca.api.operations.system import Shutdown
from jupyter_orca.client import live
from jupyter_orca.client.connection import call
from jupyter_orca.terminals.client import HostClient

# Tests see only these variables, so the machine's own agents, their settings and their keys
# can't reach a test's terminal.
KEPT_VARIABLES = ("CI", "PYTEST_CURRENT_TEST", "PYTEST_XDIST_WORKER", "PLAYWRIGHT_BROWSERS_PATH")


@contextmanager
def private_home(parent, monkeypatch, system_path):
    """A JUPYTER_ORCA_HOME and a HOME in `parent`. Its engine and terminals end on leaving."""
    folder, user = parent / "orca", parent / "user"
    folder.mkdir()
    user.mkdir()
    (user / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
    )
    for name in set(os.environ) - set(KEPT_VARIABLES):
        monkeypatch.delenv(name)
    variables = {
        "HOME": user,
        "JUPYTER_ORCA_HOME": folder,
        "PATH": system_path,
        "LANG": "C.UTF-8",
        "SHELL": "/bin/sh",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": parent,
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    # Noted now, while it exists, so that it is restored wherever the test goes.
    monkeypatch.chdir(".")
    try:
        yield folder
    finally:
        os.environ["JUPYTER_ORCA_HOME"] = str(folder)
        monkeypatch.chdir("/")
        # What the test displayed would have an engine started for it, in whatever home is next.
        with live._lock:
            live._shown.clear()
        call(Shutdown())
        HostClient(folder).shutdown()
        call(Shutdown())  # an agent that was waiting for an answer has started another
    log = folder / "engine.log"
    assert "Traceback" not in (text := log.read_text() if log.exists() else ""), text
