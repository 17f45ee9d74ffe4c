"""The Jupyter server extension: thin handlers in front of the engine."""
