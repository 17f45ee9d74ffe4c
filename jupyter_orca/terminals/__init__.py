"""The terminal host, a detached process that owns the PTYs, and the engine's way to reach it."""
