"""Tickets, and worktrees made from them."""
