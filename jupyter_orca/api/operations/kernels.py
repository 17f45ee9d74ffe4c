"""What a Jupyter server asks in order to serve a worktree's files and start kernels there."""

from typing import Annotated, TypedDict

from jupyter_orca.api.declaration import Operation

WorktreeId = Annotated[str, "The worktree's id"]


class Folder(TypedDict):
    """Where a worktree's files are. `shared` is where its declared links lead."""

    name: str
    path: str
    is_lane: bool
    shared: list[str]


class KernelLaunch(TypedDict):
    """How to start a kernel. `env` may hold secrets, so it never goes to a browser."""

    argv: list[str]
    env: dict[str, str]


class LocateWorktree(Operation[Folder], operation="worktree.locate", access="read", internal=True):
    """Find the folder of a worktree that is ready."""

    worktree: WorktreeId


class PrepareKernel(
    Operation[KernelLaunch], operation="kernel.prepare", access="execute", internal=True
):
    """Turn a kernel's command into one that runs in a worktree's environment."""

    worktree: WorktreeId
    argv: Annotated[list[str], "The command. The caller's Python becomes the worktree's"]
