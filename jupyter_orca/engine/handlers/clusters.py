"""Dask clusters."""

from concurrent.futures import ThreadPoolExecutor

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations import clusters as ops
from jupyter_orca.api.results.clusters import Cluster
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.remote.dask.links import scheduler_address
from jupyter_orca.worktrees.calls import Call

AT_ONCE = 16


@handler
def connect(engine: Engine, call: Call, op: ops.ConnectCluster) -> Cluster:
    call.refuse_agents("connect to a cluster")
    address, links = scheduler_address(call, op.cluster), engine.clusters.links
    links.introduce(call, address, op.security)
    links.require_contact(address)
    if not (view := engine.clusters.view(address)):
        raise OrcaError("unavailable", "The link to the cluster has ended. Try again.")
    return view


@handler
def list_clusters(engine: Engine, call: Call, op: ops.ListClusters) -> list[Cluster]:
    # Each one that is gone takes seconds to find so.
    with ThreadPoolExecutor(AT_ONCE) as pool:
        return list(filter(None, pool.map(engine.clusters.view, engine.clusters.links.addresses())))
