"""Worktrees on SSH hosts and Dask clusters."""
