"""What a worktree's browser may reach."""

from jupyter_orca.config.sections import Section


class BrowserSection(Section, frozen=True):
    pass
