"""A browser and a virtual display for each worktree."""
