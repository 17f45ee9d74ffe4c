"""What is stored. These are a file format."""

from jupyter_orca.store.records import Record


class RunRecord(Record, frozen=True, kw_only=True):
    pass


class TaskRecord(Record, frozen=True, kw_only=True):
    pass


class DispatchRecord(Record, frozen=True, kw_only=True):
    pass


class MessageRecord(Record, frozen=True, kw_only=True):
    pass


class GateRecord(Record, frozen=True, kw_only=True):
    pass
