"""Settle who runs in each lane, before anything is made."""

import re
from collections.abc import Collection
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from jupyter_orca.agents.catalog import Catalog
from jupyter_orca.agents.prompts import checked_prompt
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.races import Entrant
from jupyter_orca.conversations.transcripts import READERS
from jupyter_orca.races.briefing import BRIEFING_ROOM, task_text
from jupyter_orca.races.folders import BASELINE
from jupyter_orca.races.launch.arguments import checked_gpu, require_positive
from jupyter_orca.store.agents import Launch
from jupyter_orca.store.races import LaneRecord, RaceRequest
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.names import checked_name, unique
from jupyter_orca.worktrees.sites import Sites

LANE_LIMIT = 100


class Entry(NamedTuple):
    """A lane that has no worktree or agent yet."""

    lane: LaneRecord
    launch: Launch


def parse_entrant(text: str) -> Entrant:
    """`codex`, or as a command line gives settings: `codex:model=gpt-5,prompt=Trees, not nets`."""
    if not (match := re.fullmatch(r"([^:]+):(\w+=.*)", text, re.DOTALL)):
        return Entrant(agent=text)
    keys = [key for key in Entrant.__annotations__ if key != "agent"]
    settings = dict(part.split("=", 1) for part in re.split(r",(?=\w+=)", match[2]))
    try:
        if unknown := settings.keys() - keys:
            raise ValueError(f"`{min(unknown)}` is none of {', '.join(keys)}")
        return msgspec.convert(settings | {"agent": match[1]}, Entrant, strict=False)
    except (ValueError, msgspec.ValidationError) as error:
        raise OrcaError("invalid_argument", f"In the agent {text[:200]!r}: {error}.") from error


def require_lane_room(count: int) -> None:
    if count > LANE_LIMIT:
        raise OrcaError("too_large", f"A race has at most {LANE_LIMIT} lanes, in all its rounds.")


def require_prompt_room(request: RaceRequest, entry: Entry) -> None:
    text = task_text(request, entry.lane) + entry.lane.inheritance + " " * BRIEFING_ROOM
    checked_prompt(text, entry.launch)


def _lane_names(entrants: list[Entrant], launches: list[Launch]) -> list[str]:
    given = [checked_name(entrant["name"], "A lane") for entrant in entrants if "name" in entrant]
    if BASELINE in given or len(set(given)) < len(given):
        raise OrcaError(
            "invalid_argument", f"Each lane needs a name of its own, and not {BASELINE!r}."
        )
    names: list[str] = []
    for entrant, launch in zip(entrants, launches, strict=True):
        taken = {BASELINE, *given, *names}
        names.append(entrant.get("name", "").strip() or unique(launch.name, taken.__contains__))
    return names


def _entry(
    request: RaceRequest, entrant: Entrant, launch: Launch, name: str, host: str | None
) -> Entry:
    checked_prompt(request.prompt, launch)
    require_positive("threads", entrant.get("threads"))
    if request.token_limit and launch.preset not in READERS:
        raise OrcaError(
            "invalid_argument",
            f"The agent {launch.name} doesn't report its tokens, so `token_limit` could not stop "
            "it. Use `time_limit`.",
        )
    lane = LaneRecord(
        name=name,
        worktree="",
        agent="",
        prompt=checked_prompt(extra, launch) if (extra := entrant.get("prompt")) else "",
        threads=entrant.get("threads"),
        gpu=checked_gpu(entrant["gpu"]) if "gpu" in entrant else None,
        host=host,
        resources=entrant.get("resources", request.resources),
    )
    require_prompt_room(request, entry := Entry(lane, launch))
    return entry


def plan_entries(
    call: Call, catalog: Catalog, sites: Sites, request: RaceRequest, entrants: list[Entrant]
) -> list[Entry]:
    entrants = entrants or [Entrant(agent=catalog.default)]
    require_lane_room(len(entrants))
    named = [one.get("host", request.host) for one in entrants]
    admitted = {name: sites.admit(call, name) for name in {*named, request.check_host}}
    hosts = [admitted[name] for name in named]
    launches = [
        catalog.launch(
            sites.seen_from(call, host),
            one["agent"],
            one.get("trust", request.trust),
            one.get("model"),
            one.get("effort"),
            one.get("account"),
        )
        for one, host in zip(entrants, hosts, strict=True)
    ]
    names = _lane_names(entrants, launches)
    return [_entry(request, *parts) for parts in zip(entrants, launches, names, hosts, strict=True)]


def for_round(
    entries: list[Entry], round: int, parent: str, inheritance: str, taken: Collection[str]
) -> list[Entry]:
    """The same entrants in a later round: `codex` becomes `codex-r2`, and that `codex-r3`."""
    names, later = set(taken), []
    for lane, launch in entries:
        name = unique(f"{lane.name.removesuffix(f'-r{lane.round}')}-r{round}", names.__contains__)
        names.add(name)
        fresh = LaneRecord(name=name, worktree="", agent="", prompt=lane.prompt, gpu=lane.gpu)
        origin = {"round": round, "parent": parent, "inheritance": inheritance}
        fresh = replace(fresh, host=lane.host, resources=lane.resources)
        later.append(Entry(replace(fresh, threads=lane.threads, **origin), launch))
    return later
