"""Start an automation's recipe."""

from jupyter_orca.api.operations.plans import RunRecipe
from jupyter_orca.orchestration.plans.manager import Plans
from jupyter_orca.store.automations import AutomationRecord, FiringRecord, Job
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call


def _request(job: Job, firing: FiringRecord | None = None) -> RunRecipe:
    return RunRecipe(
        recipe=job.recipe,
        inputs=job.inputs,
        agents=job.agents,
        check=job.check or None,
        trust=job.trust,
        protect=job.protect,
        host=job.host or None,
        # With these, a second call gives the plan of the first.
        name=firing.name if firing else None,
        origin=firing.id if firing else None,
    )


class Recipes:
    def __init__(self, store: Store, plans: Plans) -> None:
        self._store = store
        self._plans = plans

    def vet(self, call: Call, job: Job) -> None:
        self._plans.vet_recipe(call, _request(job))

    def start(self, call: Call, automation: AutomationRecord, firing: FiringRecord) -> None:
        plan = self._plans.run_recipe(call, _request(automation.job, firing))
        self._store.firings.update(firing.id, status="dispatched", plan=plan.id)
