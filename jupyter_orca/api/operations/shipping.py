"""Staging, committing and pushing."""
