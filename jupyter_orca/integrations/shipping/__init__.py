"""Committing, pushing and pull requests."""
