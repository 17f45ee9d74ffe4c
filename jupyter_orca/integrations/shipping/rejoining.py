"""Join later work to a base that has squashed the earlier, so that it makes a change of its own."""

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import listed
from jupyter_orca.git import authoring
from jupyter_orca.git.differences import differing
from jupyter_orca.git.merge import carry
from jupyter_orca.git.snapshot import Snapshot
from jupyter_orca.integrations.shipping.checkouts import fetch_base
from jupyter_orca.integrations.shipping.destination import base_remote
from jupyter_orca.integrations.shipping.views import label_of
from jupyter_orca.integrations.shipping.work import Work
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call, Editors


def rejoin(
    store: Store, editors: Editors, call: Call, work: Work, remote: str, head: str
) -> tuple[str, list[str]]:
    """The commit to push, and notes. It is a merge, so nothing is rewritten or forced."""
    git, pull = work.git, work.link.pull
    if not pull or pull.state != "merged" or work.replayed:
        return head, []
    merged = git.resolve(pull.head)
    if not merged or merged == head or not git.is_ancestor(merged, head):
        return head, []
    remote = base_remote(work.repo, remote)
    try:
        base = fetch_base(call, work.repo, remote, pull.base)
        if git.is_ancestor(merged, base):
            return head, []
        if git.merge_base(head, base) != git.merge_base(merged, base):
            return head, []  # it has taken the base in since
        files, conflicts = carry(git, Snapshot(git.tree(head)), merged, base)
        if conflicts:
            raise OrcaError("conflict", f"It conflicts with {pull.base} in {listed(conflicts)}.")
        message = f"Merge {pull.base}, which has {label_of(pull)}"
        joined = authoring.advance_by_merge(git, files.tree, (head, base), message, call.env)
    except OrcaError as error:
        return head, [
            f"The branch still has the commits of {label_of(pull)}. To leave them out, run "
            f"`git rebase --onto {remote}/{pull.base} {merged[:12]}` in the worktree. {error}"
        ]
    if not work.record.base_files:
        store.worktrees.update(work.record.id, base_commit=base)
    editors.reload([git.path / path for path in differing(git, head, joined)])
    return joined, [f"{pull.base} was merged in, so the branch differs only by the later work."]
