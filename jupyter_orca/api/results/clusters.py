"""Results about Dask clusters."""

from typing import Literal, TypedDict


class DaskWorker(TypedDict):
    """One that has gone has no `threads`. `bases_sent` counts the bundles of a repository."""

    address: str
    threads: int
    bases_sent: int
    bytes_sent: int


class Cluster(TypedDict):
    """`jobs` are the turns, checks and scripts that are queued or running there."""

    address: str
    status: Literal["connected", "unreachable"]
    detail: str
    jobs: int
    workers: list[DaskWorker]
