"""Operations on the queue that lanes, workers and automations share."""

from typing import Annotated

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.results.queues import QueueStatus


class ListQueue(Operation[QueueStatus], operation="queue.list", access="read"):
    """Show what runs, what waits and why, in all repositories."""


class StartNow(Operation[QueueStatus], operation="queue.start", access="execute"):
    """Start something that waits at once, whatever the limits."""

    id: Annotated[str, "Its id, as `queue list` shows it"]


class RetryAccount(Operation[QueueStatus], operation="queue.retry", access="execute"):
    """Use an account that reached its limit again now, as after buying more."""

    account: Annotated[str, "The account, such as claude/default"]
