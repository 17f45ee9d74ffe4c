"""Notebooks compared and merged by cell."""
