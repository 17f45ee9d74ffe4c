"""Submit the comments made in our diff view as a review, once."""

import time

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.pulls import SubmitReview
from jupyter_orca.api.results.reviews import Comment
from jupyter_orca.api.wording import count
from jupyter_orca.integrations.services.forge import Forge
from jupyter_orca.integrations.shipping.checkouts import fetch_base
from jupyter_orca.integrations.shipping.forges import remote_of
from jupyter_orca.integrations.shipping.placing import Placer
from jupyter_orca.integrations.shipping.survey import secrets_of
from jupyter_orca.integrations.shipping.tracking import PullTracker
from jupyter_orca.integrations.shipping.views import label_of
from jupyter_orca.integrations.shipping.work import Work, note
from jupyter_orca.review.comments.delivery import announce
from jupyter_orca.store.pulls import Linked
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call


class Reviewer:
    def __init__(self, store: Store, tracker: PullTracker) -> None:
        self._store = store
        self._tracker = tracker

    def submit(self, call: Call, work: Work, op: SubmitReview, drafts: list[Comment]) -> list[str]:
        """Returns notes for the user."""
        pull = self._tracker.current(call, work)
        forge, body = self._tracker.forge(call, pull), op.body.strip()
        if work.link.reviewing is not None:
            if (missing := self._after_doubt(work, forge, pull, op, drafts)) is None:
                return ["The review had arrived already, and was not submitted again."]
            drafts = missing
        if not (drafts or body or op.verdict == "approve"):
            raise OrcaError("refused", "There is no draft comment. Add one, or give a `body`.")
        placer = self._placer(call, work, forge, pull)
        placed = [(draft, placer.inline(draft)) for draft in drafts]
        inline = [line for _, line in placed if line]
        sections = [placer.section(draft) for draft, line in placed if not line]
        summary = "\n\n---\n\n".join(filter(None, [body, *sections]))
        everything = "\n".join([summary, *(line.body for line in inline)])
        secrets_of(call, work).require_none(everything, "The review")
        note(self._store, work.record.id, reviewing=[draft["id"] for draft in drafts])
        try:
            forge.submit_review(pull.number, pull.head, op.verdict, summary, inline)
        except OrcaError as error:
            if error.code != "interrupted":
                note(self._store, work.record.id, reviewing=None)
            raise
        self._settle(work, drafts, reviewing=None)
        where = f" {len(sections)} went into its summary, for want of a line in the diff."
        return [f"Submitted a review with {count(len(drafts), 'comment')}.{where * bool(sections)}"]

    def _placer(self, call: Call, work: Work, forge: Forge, pull: Linked) -> Placer:
        head = work.git.resolve(pull.head)
        if not head or not work.git.is_ancestor(head, work.head):
            raise OrcaError(
                "stale",
                f"{label_of(pull)} has commits that {work.record.name} lacks, so nothing was "
                f"submitted. Get them with `pull checkout --pull {pull.number}`; your comments "
                "follow their code.",
            )
        remote = remote_of(self._tracker.services(call), work.repo, forge.project)
        base = fetch_base(call, work.repo, remote, pull.base) if remote else work.start
        return Placer(work.git, work.git.merge_base(base, head) or work.start, head)

    def _after_doubt(
        self, work: Work, forge: Forge, pull: Linked, op: SubmitReview, drafts: list[Comment]
    ) -> list[Comment] | None:
        """The drafts that an attempt with an unknown outcome didn't deliver; None if it did."""
        there = [" ".join(comment.body.split()) for comment in forge.review_comments(pull.number)]

        def has_arrived(text: str) -> bool:
            return any(" ".join(text.split()) in body for body in there)

        tried = set(work.link.reviewing or [])
        arrived = [draft for draft in drafts if draft["id"] in tried and has_arrived(draft["text"])]
        missing = [draft for draft in drafts if draft not in arrived]
        has_verdict = op.verdict == "comment" or any(
            r["verdict"] == op.verdict for r in pull.reviews
        )
        if (arrived or op.body.strip()) and not missing and has_verdict and has_arrived(op.body):
            self._settle(work, arrived, reviewing=None)
            return None
        self._settle(work, arrived, reviewing=work.link.reviewing)
        if not op.again:
            raise OrcaError(
                "interrupted",
                f"An earlier attempt was cut short, and {count(len(arrived), 'comment')} arrived. "
                f"Look at {pull.url}, then submit the rest with `again`.",
            )
        return missing

    def _settle(self, work: Work, sent: list[Comment], reviewing: list[str] | None) -> None:
        with self._store.transaction():
            for comment in self._store.comments.select(comment["id"] for comment in sent):
                self._store.comments.update(comment.id, state="sent", sent_at=time.time())
            note(self._store, work.record.id, reviewing=reviewing)
            announce(self._store, work.record.id)
