"""Write a worktree's work into a checkout, or an earlier state into the worktree."""
