"""What a worktree's browser and display may reach. Only the user's own file counts."""

from jupyter_orca.config.sections import Section


class BrowserSection(Section, frozen=True):
    # The program, if it isn't one of the usual names on PATH.
    chromium: str | None = None
    idle_minutes: str = "10"
    # For sandboxed agents: hosts as `host`, `*.domain` or `host:port`, and commands by name.
    allow: list[str] = []
    programs: dict[str, str] = {}
