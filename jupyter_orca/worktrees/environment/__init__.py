"""The variables, Python environment and terminals of a worktree's programs."""
