"""What is stored of the places that notifications go to."""

from jupyter_orca.store.records import Record


class ReceiverRecord(Record, frozen=True, kw_only=True):
    name: str
    # An Apprise URL, or with `keys` the endpoint of a Web Push subscription. Both are secrets.
    url: str
    keys: dict[str, str] | None = None
    details: bool = False
    # The last occasion that it was told of, by subject.
    told: dict[str, str] = {}
    problem: str = ""
    sent_at: float | None = None
