"""The one queue: when lanes, workers and automations start, on what, and when they must stop."""
