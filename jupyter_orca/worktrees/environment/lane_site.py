"""Makes Python import a worktree's code where an editable install points at the user's checkout.

This file is copied into each worktree's environment, with a call appended, and runs as the user's
interpreter starts. That may be an older Python, so it imports only what is already loaded.
"""

from __future__ import annotations

import os
import sys


def redirect(moves: dict[str, str]) -> None:
    """Replace the longest matching folder of `moves` in every place that imports look."""
    libraries = os.path.dirname(os.path.dirname(os.path.realpath(os.__file__))) + os.sep

    def moved(path: str) -> str:
        real = os.path.realpath(path)
        if not os.path.isabs(path) or real.startswith(libraries) or "site-packages" in real:
            return path
        for old in sorted(moves, key=len, reverse=True):
            if real == old or real.startswith(old + os.sep):
                return moves[old] + real[len(old) :]
        return path

    sys.path[:] = map(moved, sys.path)
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable___"):  # setuptools
            mapping = getattr(module, "MAPPING", {})
            for folders in getattr(module, "NAMESPACES", {}).values():
                folders[:] = map(moved, folders)
        elif name == "editables.redirector":  # hatchling, pdm
            mapping = module.RedirectingFinder._redirections
        else:
            continue
        mapping.update({package: moved(path) for package, path in mapping.items()})


def run_hidden_sitecustomize() -> None:
    """As `sitecustomize` we stand in front of the environment's own, which must still run."""
    here = os.path.dirname(__file__)
    ours = sys.modules.pop("sitecustomize")
    sys.path[:] = [path for path in sys.path if path != here]
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)
