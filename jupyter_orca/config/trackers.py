"""Where tickets come from."""

from jupyter_orca.config.sections import Section


class TrackersSection(Section, frozen=True):
    pass
