"""Build the copy in which a check runs."""

import os
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.git.borrowing import fill_submodules, give_history
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.command import GitFolder
from jupyter_orca.git.configuration import may_convert
from jupyter_orca.git.files import Region, blocking_parent, copy_file, is_within, require_room
from jupyter_orca.git.raw import EXECUTABLE, LINK, REGULAR, Version
from jupyter_orca.git.snapshot import Snapshot, ignored_files
from jupyter_orca.races.scoring.pytest_setup import altered_setup, setup_places, with_users_section
from jupyter_orca.store.races import RaceRecord, Rules
from jupyter_orca.store.records import WorktreeRecord
from jupyter_orca.worktrees.copies import Entry, Meter, clear, clone_file, fingerprint
from jupyter_orca.worktrees.manager import Worktrees
from jupyter_orca.worktrees.provisions.data import place
from jupyter_orca.worktrees.provisions.links import repoint
from jupyter_orca.worktrees.sides import Side

# These change whenever their tool merely looks at the files.
BOOKKEEPING = (".dvc/tmp", ".pytest_cache", ".mypy_cache", ".ruff_cache")


def _fixed(rules: Rules, setup: Iterable[str]) -> Region:
    """What a check never takes from a lane."""
    return Region([*rules.unscored, *rules.provisions.given, *rules.provisions.withheld, *setup])


def built_files(race: RaceRecord, lane: Checkout) -> list[str]:
    """What the agent built, such as a trained model, is part of what is checked."""
    fixed = _fixed(race.rules, setup_places(race.rules))
    return sorted(path for path in ignored_files(lane, fixed) if not is_within(path, BOOKKEEPING))


def built_digest(race: RaceRecord, lane: Checkout) -> str:
    paths = built_files(race, lane)
    return fingerprint(Entry(Path(path), os.lstat(lane.path / path)) for path in paths)


def fill(
    worktrees: Worktrees,
    race: RaceRecord,
    lane: WorktreeRecord | None,
    files: Snapshot,
    frozen: Path | None,
    scratch: Path,
    commit: str,
) -> dict[str, Version]:
    """Without `frozen` the copy is for a courier, who has the data already.

    Then a lane's files that can be taken straight from git are not written, but returned.
    """
    repo, snapshots, rules = Checkout.at(race.repo), worktrees.snapshots, race.rules
    data = Region(rules.provisions.given)
    start, end = Side(snapshots, repo, race.base), Side(snapshots, repo, files)
    fixed = _fixed(rules, setup := altered_setup(rules, start, end))
    everything = end.versions
    own = {path: v for path, v in everything.items() if path not in fixed}
    whole = frozen or not lane or ".gitmodules" in everything
    stored = {}
    if not (whole or may_convert(repo, everything)):
        cleared = Region(filter(None, [rules.metrics_file]))
        stored = {
            path: version
            for path, version in own.items()
            if version.mode in (REGULAR, EXECUTABLE) and not (path in files.raw or path in cleared)
        }
    snapshots.export(repo, files, own.keys() - stored.keys(), scratch)
    links = []
    if lane:
        built = [path for path in built_files(race, worktrees.checkout(lane)) if path not in own]
        links = copy_built(Path(lane.path), built, scratch)
    base = start.versions if rules.protected else {}
    protected = {path: v for path, v in base.items() if path in fixed and path not in data}
    snapshots.export(repo, race.base, protected, scratch)
    for path in setup:
        if (joined := with_users_section(path, start, end)) is not None:
            clear(scratch, path).write_bytes(joined)
    given = rules.provisions if frozen else replace(rules.provisions, data=[], included=[])
    place(given, frozen or scratch, scratch, None)
    links += [path for path, version in (own | protected).items() if version.mode == LINK]
    repoint(scratch, links, rules.provisions, [race.repo, *([lane.path] if lane else [])])
    (scratch / rules.folder).mkdir(parents=True, exist_ok=True)
    if whole:
        give_history(scratch, repo, commit)
        fill_submodules(GitFolder(scratch), Path(race.checkout), None)
    return stored


def copy_built(lane: Path, paths: list[str], scratch: Path) -> list[str]:
    """Returns the links among them."""
    paths = [path for path in paths if not blocking_parent(scratch, path)]
    links = {path for path in paths if (lane / path).is_symlink()}
    meter = Meter(scratch)
    size = sum(meter.cost(lane / path) for path in paths if path not in links)
    advice = "Delete some of them, or give those that are yours as `data`."
    require_room("The lane's ignored files", size, 1, scratch, advice)
    for path in paths:
        if path in links:
            copy_file(lane / path, scratch / path)
        else:
            (scratch / path).parent.mkdir(parents=True, exist_ok=True)
            clone_file(lane / path, scratch / path)
    return sorted(links)
