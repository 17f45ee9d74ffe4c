"""A lane or a check may run the very notebook that started its race. That must start no other."""

import os

from jupyter_orca.api.home import LANE_VARIABLE

INSIDE_LANE = "This runs inside a race's lane or check, where race calls do nothing."


def inside_lane() -> bool:
    return bool(os.environ.get(LANE_VARIABLE))
