"""Reach a host through OpenSSH, and install this package there."""
