"""Recipes for short-lived machines."""

from typing import Annotated

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.config.sections import NUMBER, SharedSection

MOST_MACHINES = 100


class MachineRecipe(SharedSection, frozen=True):
    id: Annotated[str, "What `host start` calls it"]
    create: Annotated[str, "The command that makes a machine"]
    destroy: Annotated[str | None, "The command that ends one; without it none is made"] = None
    name: Annotated[str | None, "Not used"] = None
    description: Annotated[str | None, "Not used"] = None
    max_machines: Annotated[
        str, "How many a full queue may start; with 0, only `host start` does", NUMBER
    ] = "1"
    idle_minutes: Annotated[str, "How long an unused machine stays", NUMBER] = "5"

    @property
    def is_usable(self) -> bool:
        """Without a way to destroy it, a machine would be paid for without end."""
        return (self.destroy or "none").strip() != "none"

    @property
    def most(self) -> int:
        return int(self._number("maxMachines", self.max_machines, MOST_MACHINES))

    @property
    def idle_seconds(self) -> float:
        return 60 * self._number("idleMinutes", self.idle_minutes, 24 * 60)

    def _number(self, key: str, text: str, most: int) -> float:
        if not (text.replace(".", "", 1).isdecimal() and float(text) <= most):
            raise OrcaError(
                "invalid_config",
                f"`{key}` of the recipe {self.id} is a number from 0 to {most}, not {text!r}.",
            )
        return float(text)


def recipe_subject(id: str, most: int | None) -> str:
    """Of its `create` command, or without `most` of its `destroy` command."""
    if most is None:
        return f"the command that destroys a machine of the recipe {id}"
    return f"the command that creates a machine of the recipe {id} (up to {most} for a full queue)"
