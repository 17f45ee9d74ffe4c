"""The attempts at tasks."""
