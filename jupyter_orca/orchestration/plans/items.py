"""A plan's tasks: reading them from a file, vetting them, and editing them."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

import msgspec
import yaml
from msgspec.structs import replace

from jupyter_orca.api.errors import OrcaError, invalid
from jupyter_orca.api.operations.plans import EditPlan
from jupyter_orca.api.results.plans import Proposal
from jupyter_orca.api.wording import listed
from jupyter_orca.config.schema import TextLoader, mismatch
from jupyter_orca.orchestration.graph import refuse_cycle
from jupyter_orca.store.plans import Item

MOST_TASKS = 1000
FILE_LIMIT = 2 * 10**6
SPEC_LIMIT = 100_000
TITLE_LIMIT = 200
NAME = re.compile(r"\w[\w.-]{0,59}")


def read_document(path: Path) -> Any:
    """A JSON or YAML file's values."""
    if not path.is_file():
        raise invalid(f"There is no file {path.name} in {path.parent}.")
    if path.stat().st_size > FILE_LIMIT:
        raise OrcaError("too_large", f"{path.name} is larger than {FILE_LIMIT // 10**6} MB.")
    content = path.read_bytes()
    try:
        if path.suffix == ".json":
            return msgspec.json.decode(content.decode("utf-8-sig"))
        return yaml.load(content, TextLoader)
    except (yaml.YAMLError, msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise invalid(f"{path.name} can't be read: {' '.join(str(error).split())}.") from error


def converted(document: Any, kind: Any, what: str) -> Any:
    try:
        return msgspec.convert(document, kind)
    except msgspec.ValidationError as error:
        raise invalid(f"{what}: {mismatch(error)}.") from error


def tasks_in(document: Any) -> Any:
    return document.get("tasks") if isinstance(document, dict) else document


def items_of(proposals: Iterable[Proposal], known: Iterable[Item] = ()) -> list[Item]:
    """A gate or an engine's step among the `known` stays one."""
    kinds = {item.name: item.kind for item in known}
    return vetted(
        Item(
            name=each["name"],
            title=each.get("title", ""),
            spec=each.get("spec", ""),
            needs=each.get("needs", []),
            agent=each.get("agent"),
            kind=kinds.get(each["name"], "agent"),
        )
        for each in proposals
    )


def vetted(given: Iterable[Item]) -> list[Item]:
    items = [
        replace(
            item,
            title=" ".join(item.title.split())[:TITLE_LIMIT] or item.name,
            spec=item.spec.strip(),
            needs=list(dict.fromkeys(item.needs)),
            agent=item.agent or None,
        )
        for item in given
    ]
    if not 0 < len(items) <= MOST_TASKS:
        raise invalid(f"A plan has from 1 to {MOST_TASKS} tasks, not {len(items)}.")
    names = Counter(item.name for item in items)
    for item in items:
        if not NAME.fullmatch(item.name):
            raise invalid(
                f"{item.name[:80]!r} can't name a task. Use up to 60 letters, digits and dashes."
            )
        if names[item.name] > 1:
            raise invalid(f"Two tasks are named {item.name}. Rename one.")
        if not item.spec and item.kind in ("agent", "gate", "ticket"):
            raise invalid(f"The task {item.name} has no `spec`. Say what is to be done.")
        if len(item.spec) > SPEC_LIMIT or "\0" in item.spec:
            raise invalid(f"The `spec` of {item.name} is text of up to {SPEC_LIMIT:,} characters.")
        if unknown := [name for name in item.needs if name not in names]:
            raise invalid(
                f"The task {item.name} needs {unknown[0][:80]!r}, but there is no such task. "
                f"There are: {listed(names, 20)}."
            )
    refuse_cycle({item.name: item.needs for item in items})
    return items


def in_order(items: list[Item]) -> list[Item]:
    """Each after those that it needs."""
    named = {item.name: item for item in items}
    sorter = TopologicalSorter({item.name: [] for item in items})  # so that ties keep their order
    for item in items:
        sorter.add(item.name, *item.needs)
    return [named[name] for name in sorter.static_order()]


def edited(items: list[Item], edit: EditPlan, folder: Path) -> list[Item]:
    fields = {"spec": edit.spec, "title": edit.title, "needs": edit.needs, "agent": edit.agent}
    changes: dict[str, Any] = {key: value for key, value in fields.items() if value is not None}
    ways = [way for way in (edit.task, edit.file, edit.tasks) if way is not None]
    if len(ways) != 1 or (edit.task is None and (changes or edit.remove)):
        raise invalid("Give either `task` with what is to change, or a `file`, or `tasks`.")
    if edit.file is not None:
        path = folder / os.path.expanduser(edit.file)
        return items_of(converted(tasks_in(read_document(path)), list[Proposal], path.name), items)
    if edit.task is None:
        return items_of(edit.tasks or [], items)
    old = next((item for item in items if item.name == edit.task), None)
    if edit.remove:
        return vetted(_without(items, old)) if old else items
    new = replace(old or Item(name=edit.task, title="", spec=""), **changes)
    return vetted([new if item is old else item for item in items] if old else [*items, new])


def _without(items: list[Item], gone: Item) -> Iterable[Item]:
    for item in items:
        if item is not gone:
            needs = [
                n for name in item.needs for n in (gone.needs if name == gone.name else [name])
            ]
            yield replace(item, needs=needs)
