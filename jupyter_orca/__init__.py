"""Race CLI coding agents in git worktrees from a notebook, and land the winner.

    import jupyter_orca as orca

    race = orca.race("Lower the error", agents=["claude", "codex"],
                     check="python evaluate.py", minimize="rmse")

Every operation is a function too, such as `orca.worktrees.create(name)` or `orca.doctor()`.
"""

# The CLI imports this module on every call, so the API is loaded on first use.
import sys
from types import ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from IPython.core.interactiveshell import InteractiveShell

__version__ = "0.1.0"

# Groups of operations that are named like one of the engine's subpackages.
_ALSO_SUBPACKAGES = {"agents", "conversations", "orchestration", "races", "terminals", "worktrees"}


class _Package(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        # Importing a subpackage binds it here, which would hide the group of that name.
        if not (name in _ALSO_SUBPACKAGES and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


def __getattr__(name: str) -> "Any":
    if not name.startswith("_"):
        from jupyter_orca.client.public import NAMES

        if name in NAMES:
            return NAMES[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    from jupyter_orca.client.public import NAMES

    return [*NAMES, "__version__"]


def load_ipython_extension(shell: "InteractiveShell") -> None:
    """Register `%%race`."""
    from jupyter_orca.client.magic import register

    register(shell)


def _jupyter_labextension_paths() -> list[dict[str, str]]:
    return [{"src": "labextension", "dest": "jupyter-orca"}]


sys.modules[__name__].__class__ = _Package
if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    load_ipython_extension(_shell)
