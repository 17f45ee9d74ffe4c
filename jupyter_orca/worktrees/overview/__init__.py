"""Look over repositories and their worktrees: what there is, and what has changed."""
