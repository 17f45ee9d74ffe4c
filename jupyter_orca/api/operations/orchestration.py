"""Runs, their tasks and gates."""
