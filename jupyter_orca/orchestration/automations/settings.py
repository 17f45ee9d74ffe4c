"""Apply the arguments of `create` or `edit` to an automation, and refuse what doesn't fit."""

import time
from typing import Any

from msgspec.structs import asdict, replace

from jupyter_orca.api.errors import invalid
from jupyter_orca.api.operations.automations import CreateAutomation, EditAutomation
from jupyter_orca.api.results.automations import AutomationKind
from jupyter_orca.orchestration.automations import schedule
from jupyter_orca.store.automations import AutomationRecord, Job, Timing
from jupyter_orca.worktrees.names import checked_name

Arguments = CreateAutomation | EditAutomation
NAME_LIMIT = 60
RANGES = {
    "missed_run_grace_minutes": (0, 31 * 24 * 60),
    "precheck_timeout": (0.1, 600),
    "max_backlog": (1, 10_000),
}
# The settings that only some kinds have.
KINDS_OF: dict[str, tuple[AutomationKind, ...]] = {
    **dict.fromkeys(("provider", "model", "effort", "account"), ("prompt",)),
    **dict.fromkeys(("workspace", "base_branch", "reuse_session"), ("prompt",)),
    **dict.fromkeys(("prompt", "allow", "network", "data"), ("prompt", "race")),
    **dict.fromkeys(("check", "protect"), ("race", "recipe")),
    **dict.fromkeys(("minimize", "maximize"), ("race",)),
    "inputs": ("recipe",),
}
KIND_NAMES = {"prompt": "a single prompt", "race": "a race (`agents`)", "recipe": "a `recipe`"}


def applied(record: AutomationRecord, op: Arguments, env: dict[str, str]) -> AutomationRecord:
    for one, other in [
        ("trigger", "schedule"),
        ("enabled", "disabled"),
        ("reuse_session", "fresh_session"),
        ("minimize", "maximize"),
    ]:
        if getattr(op, one) and getattr(op, other):
            raise invalid(f"Give `{one}` or `{other}`, not both.")
    name = record.name if op.name is None else checked_name(op.name, "An automation")
    if len(name) > NAME_LIMIT:
        raise invalid(f"An automation's name has at most {NAME_LIMIT} characters.")
    enabled = not op.disabled and (record.enabled if op.enabled is None else op.enabled)
    timing = _timing(record.timing, op, env)
    return replace(record, name=name, enabled=enabled, timing=timing, job=_job(record.job, op))


def _given(op: Arguments, kind: type[Timing | Job]) -> dict[str, Any]:
    return {
        key: value
        for key, value in vars(op).items()
        if key in kind.__struct_fields__ and value is not None
    }


def _timing(old: Timing, op: Arguments, env: dict[str, str]) -> Timing:
    given = _given(op, Timing) | ({"trigger": op.schedule} if op.schedule else {})
    trigger = given.get("trigger", old.trigger).strip().lower()
    # A time of day carries over only to a preset that has one.
    daily = {trigger, old.trigger} <= {"daily", "weekdays", "weekly"}
    kept = replace(
        old,
        time=old.time if daily or trigger == old.trigger else "",
        day=old.day if trigger == "weekly" else "",
    )
    timing = replace(kept, **given)
    timing = replace(timing, timezone=timing.timezone or schedule.local_zone(env))
    # An RRULE that is left as it is keeps its start, and so its count and its rhythm.
    return old if timing == old else schedule.settled(timing, time.time())


def _job(old: Job, op: Arguments) -> Job:
    given = _given(op, Job)
    if not (op.reuse_session or op.fresh_session):
        del given["reuse_session"]
    given |= {key: None for key in ("trust", "protect") if given.get(key) == ""}
    if op.minimize or op.maximize:
        given |= {"minimize": op.minimize or "", "maximize": op.maximize or ""}
    if op.workspace_mode == "new-per-run" and op.workspace:
        raise invalid("With a `workspace`, the `workspace_mode` is existing.")
    if op.workspace_mode == "new-per-run" or op.workspace == "":
        given = {"workspace": "", "reuse_session": False} | given
    if old.workspace:
        # An empty list meant nothing there, and would leave out the configured data elsewhere.
        given = {"data": None} | given
    if op.provider is not None and op.provider != old.provider:
        # They belong to the agent that it had.
        given = {"model": "", "effort": "", "account": ""} | given
    job, defaults = replace(old, **given), asdict(Job())
    for key, kinds in KINDS_OF.items():
        if job.kind not in kinds:
            if given.get(key):
                wanted = " or ".join(KIND_NAMES[kind] for kind in kinds)
                raise invalid(f"`{key}` is for {wanted}, and this is {KIND_NAMES[job.kind]}.")
            job = replace(job, **{key: defaults[key]})
    for key, (least, most) in RANGES.items():
        if not least <= getattr(job, key) <= most:
            raise invalid(f"`{key}` must be from {least} to {most}.")
    if not (job.recipe or job.prompt.strip()):
        raise invalid("Give a `prompt` or a `recipe`.")
    if "\0" in job.precheck:
        raise invalid("The precheck has a NUL character, which no command can have.")
    if not job.workspace and (job.reuse_session or op.workspace_mode == "existing"):
        raise invalid("That needs a `workspace`: name the worktree that every run uses.")
    if job.workspace and (job.base_branch or job.data or job.host):
        raise invalid("`base_branch`, `data` and `host` are for new worktrees, not a `workspace`.")
    return job
