"""Run a race's agents and checks on a Dask cluster.

    engine ──▶ link ──▶ scheduler ──▶ seat (a Dask task) ──▶ runner ──▶ agent or check

Only `manager`, `links` and `headless` run in the engine. The rest runs in the user's Python or on
a worker, and imports nothing but the standard library, `distributed` and what that requires.
"""
