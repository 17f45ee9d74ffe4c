"""Start a shell, a command or a script in a worktree, on whichever machine that is."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from jupyter_orca.config.trackers import SERVICE_TOKENS
from jupyter_orca.store.records import TerminalRecord, WorktreeRecord
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.environment.environments import Environments
from jupyter_orca.worktrees.environment.shells import Shells
from jupyter_orca.worktrees.sites import Program


def script_command(text: str, env: dict[str, str]) -> list[str]:
    return [shutil.which("bash", path=env.get("PATH")) or "/bin/sh", "-e", "-c", "--", text]


def users_tokens(call: Call, worktree: WorktreeRecord) -> dict[str, str]:
    """The caller's forge and tracker tokens, for a program that is the user's own."""
    if call.agent or worktree.host or worktree.provisions.untrusted:
        return {}
    names = set(SERVICE_TOKENS).difference(worktree.given_variables)
    return {name: value for name, value in call.env.items() if name in names}


def open_program(
    shells: Shells,
    environments: Environments,
    worktree: WorktreeRecord,
    terminal: TerminalRecord,
    program: Program,
    tokens: Mapping[str, str] = {},
) -> TerminalRecord:
    env = {**environments.variables(worktree.id), **tokens}
    is_shell = not (program.script or program.command)
    if worktree.host and not (is_shell and shells.host.sites.is_headless(worktree)):
        return shells.open_elsewhere(terminal, worktree.host, program)
    if program.script:
        argv = script_command(program.script, env)
    elif program.command:
        argv = ["/bin/sh", "-c", program.command]
    else:
        argv = [env.get("SHELL", "/bin/sh")]
    return shells.open(terminal, environments.command(worktree, argv), Path(worktree.path), env)
