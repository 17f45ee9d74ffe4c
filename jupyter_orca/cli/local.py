"""The commands that run in this process and not in the engine, apart from the demo."""

import os
import sys
from pathlib import Path

from jupyter_orca.api.errors import OrcaError, needing_extra
from jupyter_orca.cli.commands import HELP_FLAGS, LOCAL, PROGRAM
from jupyter_orca.client.connection import ENGINE_COMMAND

SKILL = Path(__file__).with_name("SKILL.md")


def run_local(command: str, flags: list[str]) -> int:
    if flags and flags[0] in HELP_FLAGS:
        print(f"usage: {PROGRAM} {command}\n\n{LOCAL[command]}")
    elif flags and (command, flags) != ("mcp", ["--all"]):
        raise OrcaError("invalid_argument", f"`{command}` doesn't take {' '.join(flags)!r}.")
    elif command == "serve":
        os.execv(sys.executable, [*ENGINE_COMMAND, "--foreground"])
    elif command == "skill":
        print(SKILL.read_text(encoding="utf-8"), end="")
    else:
        with needing_extra("mcp", "The MCP server"):
            from jupyter_orca.cli.mcp_server import serve
        serve(SKILL.read_text(encoding="utf-8").split("---", 2)[2], everything=bool(flags))
    return 0
