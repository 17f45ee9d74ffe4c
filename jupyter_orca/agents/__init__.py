"""Agents: which there are, how they are started, and what state they are in."""
