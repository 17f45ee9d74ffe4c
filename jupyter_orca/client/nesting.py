"""A lane or a check may run the very notebook that started its race. That must start no other."""

import os
from typing import Any

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import LANE_VARIABLE

INSIDE_LANE = "This runs inside a race's lane or check, where race calls do nothing."
INERT = (
    "This runs inside a lane or a check, or for an agent, where race calls do nothing. "
    "Nor do those for runs and automations. An agent has the `orca` command for work of its own."
)


def inside_lane() -> bool:
    return bool(os.environ.get(LANE_VARIABLE))


def refuse_inside_lane(operation: Operation[Any]) -> None:
    if operation.operation.startswith("race.") and operation.access != "read" and inside_lane():
        raise OrcaError("inside_lane", INSIDE_LANE)
