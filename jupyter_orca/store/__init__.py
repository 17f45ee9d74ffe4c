"""The engine's state: records in one SQLite file."""
