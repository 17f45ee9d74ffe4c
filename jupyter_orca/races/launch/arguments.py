"""Vet a race's plain arguments, and tell one call from another."""

import hashlib
import json
import math
import os
import re

import msgspec
from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.store.races import RaceRequest, is_cluster
from jupyter_orca.worktrees.environment.environments import Overrides

MOST = {"repeats": 1000, "max_checks": 100, "rounds": 100}
MOST_RETRIES = 10


def digest(*values: object) -> str:
    text = json.dumps(msgspec.to_builtins(values), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def arguments_digest(request: RaceRequest, env: Overrides) -> str:
    """Context counts by its names: what a kernel says of its variables differs with each run."""
    names = [os.path.basename(path) for path in request.context_files]
    context = dict.fromkeys(request.context, "")
    # Nor does a cluster keep its address when its cell is run again.
    hosts = {key: "cluster" for key in ("host", "check_host") if is_cluster(getattr(request, key))}
    return digest(replace(request, context=context, context_files=names, **hosts), env)


def require_positive(name: str, value: float | None) -> None:
    most = MOST.get(name, math.inf)
    if value is not None and not 0 < value <= most:
        expected = f"from 1 to {most}" if name in MOST else "a positive number"
        raise OrcaError("invalid_argument", f"`{name}` is {expected}, not {value}.")


def checked_gpu(gpu: str | int) -> str:
    if not re.fullmatch(r"\w[\w/-]*(,\w[\w/-]*)*", text := str(gpu)):
        raise OrcaError(
            "invalid_argument",
            f"{gpu!r} names no GPU. Give a number or UUID, several like `0,1`, or `none`.",
        )
    return text


def vet(request: RaceRequest) -> None:
    for name in (*MOST, "time_limit", "token_limit", "max_parallel", "threads"):
        require_positive(name, getattr(request, name))
    if not 0 <= (retries := request.cluster_retries or 0) <= MOST_RETRIES:
        message = f"`cluster_retries` is from 0 to {MOST_RETRIES}, not {retries}."
        raise OrcaError("invalid_argument", message)
    for gpu in request.gpus:
        checked_gpu(gpu)
