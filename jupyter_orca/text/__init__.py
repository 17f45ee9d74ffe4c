"""Comparing sequences and texts."""
