"""Pull requests as users see them."""

from collections.abc import Iterable

from jupyter_orca.api.results.pulls import PullRequest
from jupyter_orca.store.pulls import Linked, PullRecord
from jupyter_orca.store.tables import Store


def label_of(pull: Linked) -> str:
    return f"{'!' if pull.service == 'gitlab' else '#'}{pull.number}"


def pull_view(store: Store, record: PullRecord, notes: Iterable[str] = ()) -> PullRequest:
    pull, worktree = record.pull, store.worktrees.get(record.worktree)
    assert pull
    return PullRequest(
        id=record.id,
        worktree=record.worktree,
        worktree_name=worktree.name if worktree else "",
        number=pull.number,
        label=label_of(pull),
        url=pull.url,
        title=pull.title,
        author=pull.author,
        state=pull.state,
        draft=pull.draft,
        branch=pull.branch,
        base=pull.base,
        head=pull.head,
        checks=pull.checks,
        reviews=pull.reviews,
        comment_count=pull.comments,
        conflicts=pull.conflicts,
        problem=record.problem,
        notes=list(notes),
    )


def pull_views(store: Store, ids: Iterable[str] | None) -> list[PullRequest]:
    return [pull_view(store, record) for record in store.pulls.select(ids) if record.pull]
