"""Worktrees: their life cycle, environments and terminals, and landing their work."""
