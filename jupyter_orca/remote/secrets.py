"""What a machine doesn't get of a lane that it only checks."""

from jupyter_orca.api.wording import listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.worktrees.provisions.ignored import ignored_secrets
from jupyter_orca.worktrees.sites import Sites


def kept_from_check(sites: Sites, lane: WorktreeRecord) -> list[str]:
    """Its files with secrets, such as a setup script's copy of `.env`. The user is told."""
    if secrets := ignored_secrets(Checkout.at(lane.path), lane.provisions.left_out):
        sites.note(
            lane.id,
            f"Not sent with its check, since they may hold secrets: {listed(secrets)}. "
            "Give those that it needs as `data`.",
        )
    return secrets
