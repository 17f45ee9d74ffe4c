"""Open a pull request, and never a second one for the same branch."""

from contextlib import suppress
from typing import NamedTuple

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.integrations.services.forge import Pull
from jupyter_orca.integrations.shipping.destination import Destination
from jupyter_orca.integrations.shipping.forges import Route, home_of, route_from
from jupyter_orca.integrations.shipping.tracking import PullTracker
from jupyter_orca.integrations.shipping.work import Work, note
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call

TITLE_LIMIT = 255
BODY_LIMIT = 60_000


class Description(NamedTuple):
    title: str
    body: str
    draft: bool


def checked(description: Description) -> Description:
    title = " ".join(description.title.split())
    if not 0 < len(title) <= TITLE_LIMIT:
        raise OrcaError("invalid_argument", f"A title has 1 to {TITLE_LIMIT} characters.")
    if len(description.body) > BODY_LIMIT:
        raise OrcaError("too_large", f"A description has at most {BODY_LIMIT:,} characters.")
    return description._replace(title=title)


class Opening:
    """Made before the push, so that a missing tool or login stops it with nothing half done."""

    def __init__(
        self, store: Store, tracker: PullTracker, call: Call, work: Work, to: Destination
    ) -> None:
        self._store, self._tracker, self._call, self._work, self._to = (
            store,
            tracker,
            call,
            work,
            to,
        )
        try:
            self._route = self._find_route()
            self._pulls = self._earlier()
            self._base = to.base or self._route.forge.conventions().default_branch
        except OrcaError as error:
            advice = "Nothing was committed or pushed; `ship push` needs only git."
            raise OrcaError(error.code, f"{error} {advice}") from error
        if self._base == to.branch and not self._route.fork:
            raise OrcaError(
                "invalid_argument",
                f"A pull request can't go from {to.branch} to itself. Name another `branch`.",
            )

    def _find_route(self) -> Route:
        services, work = self._tracker.services(self._call), self._work
        route = route_from(services, work.repo, self._to.remote)
        if (pull := work.link.pull) and work.link.fetched:
            head = route.fork or route.forge.project.path
            return Route(services.forge(home_of(pull)), None if head == pull.project else head)
        return route

    def _earlier(self) -> list[Pull]:
        pulls = self._route.forge.list_pulls(state=None, branch=self._to.branch)
        return [pull for pull in pulls if self._route.is_from(pull, self._to.branch)]

    def _serving(self, head: str) -> Pull | None:
        """An open one, or one that has merged this very commit since an opening was cut short."""
        merged = (p for p in self._pulls if p.state == "merged" and head.startswith(p.head))
        return next((pull for pull in self._pulls if pull.state == "open"), next(merged, None))

    def open(self, head: str, description: Description) -> bool:
        """Returns whether it is new."""
        worktree, forge = self._work.record.id, self._route.forge
        if known := self._serving(head):
            self._tracker.link(self._call, worktree, forge.project, known)
            return False
        self._call.progress(f"Opening the pull request on {forge.project.host}")
        note(self._store, worktree, opening=True)
        pull: Pull | None
        try:
            pull = forge.open_pull(
                branch=self._to.branch,
                base=self._base,
                title=description.title,
                body=description.body,
                draft=description.draft,
                fork=self._route.fork,
            )
        except OrcaError as error:
            # It may have arrived though the answer didn't, or an earlier attempt did just now.
            with suppress(OrcaError):
                self._pulls = self._earlier()
            if not (pull := self._serving(head)):
                note(self._store, worktree, opening=error.code == "interrupted")
                advice = "Repeating this is safe: it looks for the pull request first."
                raise OrcaError(
                    error.code, f"{self._to.branch} was pushed. {error} {advice}"
                ) from error
        self._tracker.link(self._call, worktree, forge.project, pull)
        return True
