"""Where notifications go."""

from jupyter_orca.api.operations import notifications as ops
from jupyter_orca.api.results.common import Nothing, Text
from jupyter_orca.api.results.notifications import Receiver
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.integrations.notifications.manager import receiver_view
from jupyter_orca.worktrees.calls import Call

CHOOSING = "choose where notifications go"


@handler
def add(engine: Engine, call: Call, op: ops.AddReceiver) -> Receiver:
    call.refuse_agents(CHOOSING)
    return receiver_view(engine.notifications.add_url(op.url.strip(), op.details))


@handler
def subscribe(engine: Engine, call: Call, op: ops.SubscribeToPush) -> Receiver:
    call.refuse_agents(CHOOSING)
    return receiver_view(engine.notifications.subscribe(op.endpoint, op.keys, op.name, op.details))


@handler
def push_key(engine: Engine, call: Call, op: ops.ShowPushKey) -> Text:
    return Text(text=engine.notifications.public_key())


@handler
def list_receivers(engine: Engine, call: Call, op: ops.ListReceivers) -> list[Receiver]:
    return list(map(receiver_view, engine.store.receivers.all()))


@handler
def test(engine: Engine, call: Call, op: ops.TryReceiver) -> Receiver:
    call.refuse_agents("send a notification")
    return receiver_view(engine.notifications.test(op.id))


@handler
def remove(engine: Engine, call: Call, op: ops.RemoveReceiver) -> Nothing:
    call.refuse_agents(CHOOSING)
    engine.store.receivers.delete(engine.store.receivers[op.id].id)
    return Nothing()
