"""Worktrees and races made from tickets, and the progress that goes back."""
