"""Where two trees differ, and what they hold there."""

from jupyter_orca.git.command import GitFolder
from jupyter_orca.git.raw import Version

ABSENT = "000000"


def changed_versions(
    git: GitFolder, old: str, new: str
) -> dict[str, tuple[Version | None, Version | None]]:
    """Its time goes by the size of the change, not by that of the trees."""
    options = "--raw", "--no-abbrev", "--ignore-submodules=none"
    fields = git.fields("diff-tree", "-r", "-z", *options, old, new, "--")
    changes = {}
    for header, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, _ = header.removeprefix(":").split()
        changes[path] = (
            None if old_mode == ABSENT else Version(old_mode, old_id),
            None if new_mode == ABSENT else Version(new_mode, new_id),
        )
    return changes


def differing(git: GitFolder, tree: str, other: str) -> set[str]:
    return set(git.fields("diff-tree", "-r", "-z", "--name-only", tree, other))
