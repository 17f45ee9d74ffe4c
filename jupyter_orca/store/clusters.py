"""What is stored. These are a file format."""

from jupyter_orca.store.records import Record


class ClusterRecord(Record, frozen=True, kw_only=True):
    pass
