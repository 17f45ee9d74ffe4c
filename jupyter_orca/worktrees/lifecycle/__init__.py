"""Create worktrees, put them away and bring them back."""
