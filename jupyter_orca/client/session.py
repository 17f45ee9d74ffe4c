"""How the Python API calls the engine: as this interpreter, on behalf of this notebook."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from jupyter_orca.api.declaration import Operation, Result
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.system import Approve
from jupyter_orca.api.results.system import Approval
from jupyter_orca.client.connection import call
from jupyter_orca.client.text import render
from jupyter_orca.widgets.labels import harmless


def run(
    operation: Operation[Result],
    cancelled: Callable[[], bool] = lambda: False,
    progress: Callable[[str], None] | None = None,
) -> Result:
    try:
        return call(operation, progress=progress or say, python=sys.executable, cancelled=cancelled)
    except OrcaError as error:
        if error.code == "approval_required" and (request := _request(operation, error)):
            raise OrcaError(error.code, f"{harmless(error.message)}\n\n{request}") from None
        raise


def _request(operation: Operation[Any], refusal: OrcaError) -> str | None:
    """The texts that wait for approval, and the call that approves these and no later ones."""
    repo = vars(operation).get("repo")
    try:
        waiting = [each for each in call(Approve(repo=repo)) if not each["approved"]]
    except OrcaError:
        return None
    # A race or a worktree that was named by its id may belong to another repository.
    if not any(each["subject"] in refusal.message for each in waiting):
        return None
    digests = "".join(f"    {each['digest']!r},\n" for each in waiting)
    place = f", repo={os.fspath(repo)!r}" if repo else ""
    return (
        f"{render(list[Approval], waiting)}\n\n"
        "To let exactly this run with your rights, run the following and then try again:\n\n"
        f"import jupyter_orca as orca\norca.approve(digests=[\n{digests}]{place})"
    )


def say(message: str) -> None:
    print(harmless(message), flush=True)


@contextmanager
def passing_line() -> Iterator[Callable[[str], None]]:
    """Like `say`, but in a notebook each message replaces the last, and none stays."""
    width = 0

    def show(message: str) -> None:
        nonlocal width
        line = " ".join(harmless(message).split())
        print("\r" + line.ljust(width), end="", flush=True)
        width = len(line)

    try:
        yield show if in_kernel() else say
    finally:
        if width:
            print("\r" + " " * width, end="\r", flush=True)


def ipython() -> Any:
    """The running IPython shell or None, without paying for IPython's import."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def in_kernel() -> bool:
    return hasattr(ipython(), "kernel")


def origin() -> str:
    """The notebook or script that is calling, or else the working folder."""
    if shell := ipython():
        # The kernel updates `__session__` when its notebook is renamed.
        path = shell.user_ns.get("__session__") or os.environ.get("JPY_SESSION_NAME")
        # A relative one starts at the server's root, and must not vary with the working folder.
        return str(path or os.getcwd())
    script = getattr(sys.modules["__main__"], "__file__", "")
    return os.path.realpath(script) if os.path.isfile(script) else os.getcwd()


async def awaited(operation: Operation[Any]) -> None:
    """Run a wait in a thread, which ends it if the task is cancelled."""
    abandoned = threading.Event()
    try:
        await asyncio.to_thread(run, operation, abandoned.is_set)
    finally:
        abandoned.set()
