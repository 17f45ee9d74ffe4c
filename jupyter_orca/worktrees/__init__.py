"""Worktrees: finding and naming them here, and the rest of their life in the subpackages."""
