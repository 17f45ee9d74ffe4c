"""A worktree's virtual display."""
