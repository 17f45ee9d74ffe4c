"""A Dask `Client` lives in the caller's process, so the engine is told how to make another."""

import base64
import os
import pickle
from typing import Any

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.clusters import ConnectCluster
from jupyter_orca.client.session import run


def way_to(cluster: Any) -> ConnectCluster:
    """From a Client, or from a deployer's cluster object such as a `SLURMCluster`."""
    if isinstance(cluster, str | os.PathLike):
        return ConnectCluster(os.fspath(cluster))
    address = getattr(cluster, "scheduler_address", None)
    if not (address := address or getattr(getattr(cluster, "scheduler", None), "address", None)):
        raise OrcaError(
            "invalid_argument",
            "`cluster` is a running Dask Client or cluster, or a scheduler's address, and not "
            f"{cluster!r:.200}.",
        )
    try:
        security = pickle.dumps(getattr(cluster, "security", None))
    except (TypeError, AttributeError, pickle.PicklingError) as error:
        raise OrcaError(
            "invalid_argument",
            f"The cluster's `security` can't be given to another process: {error}. Make the Client "
            "with a `distributed.Security` that names its certificate files.",
        ) from None
    return ConnectCluster(address, base64.b64encode(security).decode())


def cluster_address(cluster: Any) -> Any:
    if cluster is None or isinstance(cluster, str | os.PathLike):
        return cluster and os.fspath(cluster)
    return run(way_to(cluster))["address"]
