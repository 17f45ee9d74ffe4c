"""What a worktree changed, for people to read."""
