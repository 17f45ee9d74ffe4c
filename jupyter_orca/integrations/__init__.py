"""Trackers, forges and notifications."""
