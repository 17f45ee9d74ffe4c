"""Notifications for when no tab is open."""

from typing import Annotated

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.results.common import Nothing, Text
from jupyter_orca.api.results.notifications import Receiver

ReceiverId = Annotated[str, "The receiver's id"]
Details = Annotated[bool, "Also send the question, the last message or the result"]


class AddReceiver(Operation[Receiver], operation="notification.add", access="execute"):
    """Send a notification there whenever work needs you or ends."""

    url: Annotated[str, "An Apprise URL, such as ntfys://HOST/TOPIC, slack://… or mailtos://…"]
    details: Details = False


class ListReceivers(Operation[list[Receiver]], operation="notification.list", access="read"):
    """List where notifications go."""


class TryReceiver(Operation[Receiver], operation="notification.test", access="execute"):
    """Send a test notification."""

    id: ReceiverId


class RemoveReceiver(Operation[Nothing], operation="notification.remove", access="write"):
    """Stop sending notifications there."""

    id: ReceiverId


class ShowPushKey(Operation[Text], operation="notification.key", access="execute", internal=True):
    """Give the public key that a browser subscribes to Web Push with."""


class SubscribeToPush(
    Operation[Receiver], operation="notification.subscribe", access="execute", internal=True
):
    """Send notifications to a browser, by Web Push."""

    endpoint: Annotated[str, "The subscription's address"]
    keys: Annotated[dict[str, str], "Its `p256dh` and `auth`"]
    name: Annotated[str, "What to call the device"]
    details: Details = False
