"""Where notifications go."""

from jupyter_orca.config.sections import Section


class NotificationsSection(Section, frozen=True):
    pass
