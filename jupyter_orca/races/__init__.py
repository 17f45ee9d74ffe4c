"""Races: one prompt, several agents, one check, one winner."""
