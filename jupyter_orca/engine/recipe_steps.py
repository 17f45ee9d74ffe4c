"""The steps of recipes that reach a tracker or a forge, which orchestration knows nothing of."""

import re
from collections.abc import Callable
from typing import Any

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.operations.pulls import CreatePull
from jupyter_orca.integrations.tickets.manager import Tickets
from jupyter_orca.integrations.tickets.quoting import prompt_for, quoted
from jupyter_orca.orchestration.plans.steps import Action, Order
from jupyter_orca.worktrees.calls import Call

REFERENCE = re.compile(r"(?<!`)@(?=\w)|(#|/issues/|GH-)(?=\d)")


def recipe_steps(
    tickets: Tickets, perform: Callable[[Call, Operation[Any]], Any]
) -> dict[str, Action]:
    def ticket(order: Order) -> str:
        details, links = tickets.desk(order.call, None).get(order.spec), tickets.links
        prompt = prompt_for(details)
        if not links.of(order.worktree):
            with links.intended(order.plan.repo, details, prompt, order.plan.name) as link:
                links.bind(link, order.worktree, order.call.env)
        return prompt

    def pull_request(order: Order) -> str:
        title = None if tickets.link_of(order.worktree) else order.plan.name
        # Agents wrote it, so it is to notify nobody and to close no other ticket.
        body = REFERENCE.sub("\\g<0>\u200b", quoted(order.report))
        operation = CreatePull(order.worktree, title=title, body=body, squash=True)
        return str(perform(order.call, operation)["url"])

    return {"ticket": ticket, "pull_request": pull_request}
