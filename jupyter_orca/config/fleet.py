"""The limits of the queue."""

from jupyter_orca.config.sections import Section


class FleetSection(Section, frozen=True):
    pass
