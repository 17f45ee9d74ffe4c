"""Dask clusters as text."""

from collections.abc import Callable
from typing import Any

from jupyter_orca.api.results.clusters import Cluster
from jupyter_orca.client.page import BOLD, Page


def _cluster(page: Page, cluster: Cluster) -> None:
    state = cluster["detail"] or f"{cluster['jobs']} queued or running"
    page.table((), [[(cluster["address"], BOLD), cluster["status"], state]])
    rows = [
        [
            worker["address"],
            str(worker["threads"] or "gone"),
            str(worker["bases_sent"]),
            f"{worker['bytes_sent'] / 10**6:.1f} MB",
        ]
        for worker in cluster["workers"]
    ]
    if rows:
        page.table(("worker", "threads", "bases sent", "sent in all"), rows)
    elif not cluster["detail"]:
        page.add("It has no workers now.")


def _clusters(page: Page, clusters: list[Cluster]) -> None:
    for cluster in clusters:
        _cluster(page, cluster)


LAYOUTS: dict[Any, Callable[[Page, Any], None]] = {Cluster: _cluster, list[Cluster]: _clusters}
