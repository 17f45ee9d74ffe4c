"""How the Python API calls the engine: as this interpreter, on behalf of this notebook."""

import os
import sys
from collections.abc import Callable
from typing import Any

from jupyter_orca.api.declaration import Operation, Result
from jupyter_orca.client.connection import call
from jupyter_orca.widgets.labels import harmless


def run(operation: Operation[Result], cancelled: Callable[[], bool] = lambda: False) -> Result:
    return call(operation, progress=say, python=sys.executable, cancelled=cancelled)


def say(message: str) -> None:
    print(harmless(message), flush=True)


def ipython() -> Any:
    """The running IPython shell or None, without paying for IPython's import."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def origin() -> str:
    """The notebook or script that is calling, or else the working folder."""
    if shell := ipython():
        # The kernel updates `__session__` when its notebook is renamed.
        path = shell.user_ns.get("__session__") or os.environ.get("JPY_SESSION_NAME")
        # A relative one starts at the server's root, and must not vary with the working folder.
        return str(path or os.getcwd())
    script = getattr(sys.modules["__main__"], "__file__", "")
    return os.path.realpath(script) if os.path.isfile(script) else os.getcwd()
