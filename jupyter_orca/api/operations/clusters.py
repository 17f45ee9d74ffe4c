"""Operations on Dask clusters."""

from typing import Annotated

from jupyter_orca.api.declaration import Flag, Operation
from jupyter_orca.api.results.clusters import Cluster


class ConnectCluster(Operation[Cluster], operation="cluster.connect", access="execute"):
    """Connect to a Dask cluster and show its workers. A race with `cluster` does this itself."""

    cluster: Annotated[str, "A scheduler's address or file; in Python also a Client"]
    security: Annotated[
        str | None, "The Client's pickled Security object, which is kept in memory only", Flag(None)
    ] = None


class ListClusters(Operation[list[Cluster]], operation="cluster.list", access="read"):
    """List the Dask clusters that are in use, and what each worker was sent."""
