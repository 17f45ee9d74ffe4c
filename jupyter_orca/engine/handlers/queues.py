"""The queue."""

from jupyter_orca.api.operations import queues as ops
from jupyter_orca.api.results.queues import QueueStatus
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.worktrees.calls import Call


@handler
def status(engine: Engine, call: Call, op: ops.ListQueue) -> QueueStatus:
    return engine.queue.admission.status()


@handler
def start_now(engine: Engine, call: Call, op: ops.StartNow) -> QueueStatus:
    call.refuse_agents("start work ahead of the queue")
    engine.queue.admission.force(op.id)
    return engine.queue.admission.status()


@handler
def retry(engine: Engine, call: Call, op: ops.RetryAccount) -> QueueStatus:
    call.refuse_agents("lift an account's limit")
    engine.queue.admission.cooldowns.lift(op.account)
    return engine.queue.admission.status()
