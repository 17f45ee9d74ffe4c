"""A worktree's browser."""
