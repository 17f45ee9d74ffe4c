"""Keep the files of someone else's pull request from running until the user has allowed that."""

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import listed
from jupyter_orca.git.authoring import commit_programs
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.store.pulls import pull_id
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.manager import is_intact


def _refusal(store: Store, record: WorktreeRecord, what: str) -> OrcaError:
    link = store.pulls.get(pull_id(record.id))
    number = link.pull.number if link and link.pull else "NUMBER"
    return OrcaError(
        "refused",
        f"{what} would run on the files of {record.name}, which are someone else's. Read its "
        f"changes, then allow that with `pull checkout --pull {number} --trust`.",
    )


def require_trusted_commit(store: Store, repo: Checkout, record: WorktreeRecord) -> None:
    """Before its files are committed or pushed."""
    if record.provisions.untrusted and (programs := commit_programs(repo)):
        raise _refusal(store, record, listed(programs).capitalize())


def require_trusted_start(store: Store, repo: Checkout, source: Checkout, commit: str) -> None:
    """Before a worktree or a race is made of a commit, or of the files in `source`."""
    for record in store.worktrees.all():
        if record.provisions.untrusted and record.repo == str(repo.path) and is_intact(record):
            # What the user's own checkout has taken in is theirs.
            theirs = commit == Checkout.at(record.path).resolve("HEAD")
            if record.path == str(source.path) or (theirs and not repo.is_ancestor(commit, "HEAD")):
                raise _refusal(store, record, "Hooks, scripts and checks")
