"""What is stored. These are a file format."""

from jupyter_orca.store.records import Record


class PullRecord(Record, frozen=True, kw_only=True):
    pass
