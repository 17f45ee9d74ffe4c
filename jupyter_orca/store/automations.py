"""What is stored. These are a file format."""

from jupyter_orca.store.records import Record


class AutomationRecord(Record, frozen=True, kw_only=True):
    pass


class FiringRecord(Record, frozen=True, kw_only=True):
    pass
