"""The queue of races, workers and automations."""
