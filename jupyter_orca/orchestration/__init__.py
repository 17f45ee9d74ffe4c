"""Runs of coordinated workers, the queue and automations."""
