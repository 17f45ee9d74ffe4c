"""Race CLI coding agents in git worktrees from a notebook, and land the winner."""

__version__ = "0.1.0"


def _jupyter_labextension_paths() -> list[dict[str, str]]:
    return [{"src": "labextension", "dest": "jupyter-orca"}]
