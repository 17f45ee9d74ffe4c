"""Prompts, races and recipes that run on a schedule."""
