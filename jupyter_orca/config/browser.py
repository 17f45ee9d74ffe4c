"""What a worktree's browser and display may reach. Only the user's own file counts."""

from typing import Annotated

from jupyter_orca.config.sections import NUMBER, Section


class BrowserSection(Section, frozen=True):
    chromium: Annotated[str | None, "The program (default: the first usual name on PATH)"] = None
    idle_minutes: Annotated[str, "How long an unused browser stays", NUMBER] = "10"
    allow: Annotated[list[str], "What sandboxed agents reach: host, *.domain or host:port"] = []
    programs: Annotated[dict[str, str], "Commands that they may launch, by name"] = {}
