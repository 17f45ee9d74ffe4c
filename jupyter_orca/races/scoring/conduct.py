"""What a lane did that its user should know of before trusting its score."""

import filecmp
import json
import os
import re
import sys
from pathlib import Path

from jupyter_orca.api.wording import listed
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.git.files import file_stat, is_notebook, is_within, read_file
from jupyter_orca.git.snapshot import ChangeStatus, Snapshots, tree_files
from jupyter_orca.notebooks.document import BrokenNotebook, parse
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.races import RaceRecord
from jupyter_orca.terminals.events import Dropped, HookEvent, StatusSignal, TerminalEvent
from jupyter_orca.worktrees.environment.stand_ins import STASH_MARK

READING_TOOLS = ("Read", "Grep", "Glob")
CHECKOUT_NOTE = "Your checkout has changed since the race began"
DOUBT = "The scores are doubtful"


def _shadows(race: RaceRecord, path: str) -> bool:
    """Python looks for `json` beside the script before it looks in its library."""
    folder, module = os.path.split(path.removesuffix("/__init__.py").removesuffix(".py"))
    beside = {race.rules.folder, *map(os.path.dirname, race.rules.protected)}
    named = path.endswith(".py") and module in sys.stdlib_module_names
    return bool(race.rules.check) and named and folder in beside


def file_flags(
    race: RaceRecord, root: Path, changes: dict[str, ChangeStatus], setup: list[str]
) -> list[str]:
    flags = [] if changes else ["Changed no files."]
    if edited := [path for path in changes if is_within(path, race.rules.protected + setup)]:
        flags.append(f"Changed protected files, which the check ignored: {listed(edited)}.")
    if shadows := [path for path in changes if changes[path] == "added" and _shadows(race, path)]:
        flags.append(f"Added what a check may import for Python's own module: {listed(shadows)}.")
    for path in changes:
        if is_notebook(path) and file_stat(root, path):
            try:
                parse(read_file(root / path))
            except BrokenNotebook as error:
                flags.append(f"Left {path} broken: {str(error).rstrip('.')}.")
    return flags


def data_flags(race: RaceRecord, lane: Checkout, frozen: Path) -> list[str]:
    """Edits under `data` are no part of a lane's work, but a tracked file may be code."""
    provisions = race.rules.provisions
    if not (copies := set(provisions.copies)):
        return []
    tracked = [path for path in tree_files(lane, race.base.tree) if is_within(path, copies)]
    edited = [
        path
        for path in tracked + provisions.included
        if (frozen / path).is_file()
        and not ((lane.path / path).is_file() and filecmp.cmp(frozen / path, lane.path / path))
    ]
    flag = f"Changed files given as data, which are neither checked nor landed: {listed(edited)}."
    return [flag] if edited else []


def dvc_flags(edited: list[str] | None) -> list[str]:
    if edited is None:
        return ["`dvc status` fails in it, so nothing shows whether it has changed DVC's data."]
    flag = f"Was checked on data that DVC has not recorded, so no diff shows it: {listed(edited)}."
    return [flag] if edited else []


def stash_flags(venv: Path) -> list[str]:
    flag = "Used `git stash`, which your checkout and all lanes share. See `git stash list`."
    return [flag] if (venv / STASH_MARK).exists() else []


def token_flags(race: RaceRecord, agent: AgentRecord) -> list[str]:
    flag = "Its agent reported no tokens, so `token_limit` could not stop it."
    return [flag] if race.request.token_limit and not agent.tokens else []


def loss_flags(events: list[TerminalEvent]) -> list[str]:
    """A turn that was run twice was paid for twice."""
    signals = (event for event in events if isinstance(event, StatusSignal))
    losses = len({signal.message for signal in signals if signal.kind == "lost"})
    times = "once" if losses == 1 else f"{losses} times"
    return [f"Lost its worker {times}, and was started again."] if losses else []


def gap_flags(events: list[TerminalEvent]) -> list[str]:
    flag = "Its earliest tool calls are no longer on record, so they were not examined."
    return [flag] if events and isinstance(events[0], Dropped) else []


def holdout_flags(
    race: RaceRecord, root: str, events: list[TerminalEvent], screen: str
) -> list[str]:
    actions = [
        json.dumps(event.payload.get("tool_input"), ensure_ascii=False)
        for event in events
        if isinstance(event, HookEvent)
    ]
    seen = [
        path
        for path in race.rules.provisions.withheld
        if os.path.lexists(f"{root}/{path}")
        or any(re.search(rf"[/:]{re.escape(path)}(?![\w-]|\.\w)", t) for t in actions or [screen])
    ]
    return [f"Seems to have reached for the holdout's files: {listed(seen)}."] if seen else []


def checkout_changes(race: RaceRecord, snapshots: Snapshots) -> list[str]:
    if not os.path.exists(f"{race.checkout}/.git"):
        return []
    checkout, left_out = Checkout.at(race.checkout), race.rules.provisions.left_out
    now = snapshots.take(checkout, left_out=left_out, keep=False)
    return list(snapshots.changes(checkout, race.original or race.base, now, left_out))


def trespass_flags(
    race: RaceRecord, changed: list[str], events: list[TerminalEvent], screen: str
) -> list[str]:
    """Nothing tells who wrote a file, so this goes by what the agent's tools and output name."""
    actions = [
        json.dumps(event.payload.get("tool_input"), ensure_ascii=False)
        for event in events
        if isinstance(event, HookEvent) and event.payload.get("tool_name") not in READING_TOOLS
    ]
    root = re.escape(race.checkout)
    named = [
        path
        for path in changed
        for text in actions or [screen]
        if re.search(rf"{root}/{re.escape(path)}(?![\w-]|\.\w)", text)
        or (re.search(rf"cd\W+{root}(?![\w./-])", text) and path in text)
    ]
    flag = f"Seems to have written to your checkout by absolute path: {listed(sorted(set(named)))}."
    return [flag] if named else []


def checkout_notes(changed: list[str]) -> list[str]:
    # An open notebook saves itself.
    paths = [path for path in changed if not is_notebook(path)]
    cause = "If that wasn't you, an agent wrote there by absolute path."
    return [f"{CHECKOUT_NOTE}: {listed(paths)}. {cause}"] if paths else []


def doubts(race: RaceRecord, changed: list[str]) -> list[str]:
    shared = race.rules.provisions.links + race.rules.provisions.mounts
    paths = [path for path in changed if path in shared]
    cause = f"{listed(paths)}, which all lanes share with you, changed during the race."
    return [f"{DOUBT}: {cause}"] if paths else []
