"""What a worktree gets besides its checkout: data, included files and scripts."""
