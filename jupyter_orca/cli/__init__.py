"""The `jupyter-orca` command."""
