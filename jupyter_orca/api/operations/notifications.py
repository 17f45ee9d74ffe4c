"""Notifications for when no tab is open."""
