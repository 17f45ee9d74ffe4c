"""Operations that take a race further."""

from typing import Annotated

from jupyter_orca.api.declaration import Flag, Operation
from jupyter_orca.api.operations.common import StepKey
from jupyter_orca.api.operations.races import Entrant, RaceName
from jupyter_orca.api.results.races import Race


class RefineRace(Operation[Race], operation="race.refine", access="execute"):
    """Send each lane its own score and your note. They are scored again when that turn ends."""

    race: RaceName
    text: Annotated[str, "Your note"] = ""
    lanes: Annotated[list[str], "The lanes (default: the latest round's)", Flag("lane")] = []
    key: StepKey = None


class NextRound(Operation[Race], operation="race.next_round", access="execute"):
    """Start new lanes from the best one's files. The baseline stays yours."""

    race: RaceName
    text: Annotated[str, "A note to add to the prompt"] = ""
    agents: Annotated[
        list[str | Entrant], "One agent per new lane (default: the latest round's)", Flag("agent")
    ] = []
    lane: Annotated[str | None, "Start from this lane instead of the best"] = None
    key: StepKey = None
