"""Operations on SSH hosts and short-lived machines."""

from typing import Annotated, Any

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.operations.common import RepoFolder, WorktreeName
from jupyter_orca.api.results.common import Text
from jupyter_orca.api.results.hosts import Host, HostRemoved
from jupyter_orca.api.results.worktrees import Worktree

Name = Annotated[str, "The host's name"]
# What a host prints before the addresses of its sockets, and how it exits if it has other code.
GREETING = "jupyter-orca is at "
OUTDATED = 97


class AddHost(Operation[Host], operation="host.add", access="execute"):
    """Set up an SSH host: install jupyter-orca there and connect. Repeat it to change a setting."""

    name: Annotated[str, "A name for `host=`; without `destination`, also what `ssh` is given"]
    destination: Annotated[str | None, "A Host of your ~/.ssh/config, or USER@MACHINE"] = None
    python: Annotated[
        str | None, "The Python there whose packages agents and checks get (default: python3)"
    ] = None
    folder: Annotated[
        str | None, "Where to keep worktrees and our files there (default: ~/.jupyter-orca)"
    ] = None
    ssh_config: Annotated[str | None, "A file to use in place of ~/.ssh/config"] = None


class ListHosts(Operation[list[Host]], operation="host.list", access="read"):
    """List the SSH hosts and short-lived machines."""


class ConnectHost(Operation[Host], operation="host.connect", access="execute"):
    """Try to reach a host now, with your present SSH agent and variables."""

    name: Name


class StartMachine(Operation[Host], operation="host.start", access="execute"):
    """Create a short-lived machine from one of the `environmentRecipes`."""

    recipe: Annotated[str, "The recipe's id"]
    repo: RepoFolder = None


class RemoveHost(Operation[HostRemoved], operation="host.remove", access="execute"):
    """Stop a host's programs, fetch its work, and uninstall; or destroy a short-lived machine."""

    name: Name
    force: Annotated[bool, "Give it up even if its latest work can't be fetched"] = False


class MoveWorktree(Operation[Worktree], operation="worktree.move", access="execute"):
    """Have a worktree's programs run on another host from now on. Running ones must end first."""

    worktree: WorktreeName
    host: Annotated[str, "The host's name, or `local`"]
    repo: RepoFolder = None


class GreetOutpost(Operation[Text], operation="outpost.greet", access="execute", internal=True):
    """On a host: take the caller's environment for all programs. Gives the terminals' socket."""


class AskOutpost(Operation[Any], operation="outpost.ask", access="execute", internal=True):
    """On a host: do something for the engine that set it up."""

    method: Annotated[str, "Its name"]
    values: Annotated[list[Any], "Its arguments"]
