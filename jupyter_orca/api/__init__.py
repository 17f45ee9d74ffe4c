"""What the engine and its clients agree on: operations, results, events and addresses.

Every CLI call imports this package, so it uses no heavy module (not even `dataclasses`).
"""
