"""Telling the user of news while no tab is open."""
