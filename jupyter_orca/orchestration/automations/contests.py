"""Start an automation's race."""

from jupyter_orca.git.checkout import Checkout
from jupyter_orca.races.launch.entries import parse_entrant
from jupyter_orca.races.starting import Starter
from jupyter_orca.store.automations import AutomationRecord, FiringRecord, Job
from jupyter_orca.store.races import RaceRequest
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call

CHECK_SECONDS = 3600


def _request(call: Call, job: Job) -> tuple[Checkout, RaceRequest]:
    checkout = Checkout.containing(call.cwd)
    return checkout, RaceRequest(
        folder=checkout.relative(call.cwd),
        prompt=job.prompt,
        agents=list(map(parse_entrant, job.agents)),
        check=job.check or None,
        minimize=job.minimize or None,
        maximize=job.maximize or None,
        data=job.data,
        protect=job.protect,
        trust=job.trust,
        allow=job.allow,
        network=job.network,
        check_timeout=CHECK_SECONDS,
        host=job.host or None,
    )


class Contests:
    def __init__(self, store: Store, starter: Starter) -> None:
        self._store = store
        self._starter = starter

    def vet(self, call: Call, job: Job) -> None:
        self._starter.rehearse(call, *_request(call, job))

    def start(self, call: Call, automation: AutomationRecord, firing: FiringRecord) -> None:
        # With a name and an origin, a second call attaches to the race of the first.
        race, _ = self._starter.start_or_attach(
            call, *_request(call, automation.job), {}, firing.name, firing.id
        )
        self._store.firings.update(firing.id, status="dispatched", race=race.id)
