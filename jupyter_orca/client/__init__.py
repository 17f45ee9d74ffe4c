"""The connection to the engine, and the Python API on top of it."""
