"""The names that `jupyter_orca` offers: a function per operation, made from its declaration."""

import inspect
import sys
from collections.abc import Callable, Mapping
from typing import Any

from jupyter_orca.api.declaration import Operation
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.operations.clusters import ConnectCluster
from jupyter_orca.api.operations.races import StartRace
from jupyter_orca.api.operations.system import Approve
from jupyter_orca.api.results.common import Outcome
from jupyter_orca.api.results.history import PastRace
from jupyter_orca.api.results.plans import Plan as PlanView
from jupyter_orca.api.results.races import Race as RaceView
from jupyter_orca.api.results.runs import Run as RunView
from jupyter_orca.api.results.system import Approval
from jupyter_orca.api.table import OPERATIONS
from jupyter_orca.client.arguments import part_names, several
from jupyter_orca.client.clusters import cluster_address, way_to
from jupyter_orca.client.context import Parquet, Sample, described
from jupyter_orca.client.entrants import Agent, entrants
from jupyter_orca.client.inert import InertRace, empty_result, say_inert
from jupyter_orca.client.lane import Lane
from jupyter_orca.client.race import Race, change
from jupyter_orca.client.race_table import history_table
from jupyter_orca.client.records import Records, as_object
from jupyter_orca.client.reruns import is_inert, run_once
from jupyter_orca.client.run import Plan, ShownRun, plan_from
from jupyter_orca.client.session import origin, run, say
from jupyter_orca.client.steps import with_key
from jupyter_orca.client.text import render

# A group is reached by its plural, such as `worktrees`, unless it has none.
UNCOUNTABLE = {"orchestration", "queue", "ship", "trash", "usage"}


class Group:
    """The operations on one kind of thing."""

    def __init__(self, name: str) -> None:
        self.__name__ = f"jupyter_orca.{name}"

    def __getattr__(self, name: str) -> Any:
        # `import jupyter_orca.races.x` must still find `x` under the name that this group took.
        if subpackage := sys.modules.get(vars(self).get("__name__", "")):
            return getattr(subpackage, name)
        raise AttributeError(f"{self!r} has no operation {name!r}")

    def __repr__(self) -> str:
        verbs = ", ".join(name for name in vars(self) if not name.startswith("_"))
        return f"<{vars(self).get('__name__')}: {verbs}>"


def _perform(operation: Operation[Any]) -> Any:
    if is_inert(operation):
        return _do_nothing(operation)
    for argument in operation.arguments():
        value = getattr(operation, argument.name)
        if argument.value_type is str:
            setattr(operation, argument.name, _name(argument.name, value))
        elif argument.name == "worktrees":
            setattr(operation, argument.name, [_name("worktree", each) for each in several(value)])
        elif argument.value_type == list[str] and isinstance(value, str):
            setattr(operation, argument.name, [value])
        elif argument.name in ("take", "drop"):
            setattr(operation, argument.name, part_names(value))
    if isinstance(operation, ConnectCluster):
        return as_object(operation.result_type(), run(way_to(operation.cluster)))
    if isinstance(operation, StartRace):
        operation.cluster = cluster_address(operation.cluster)
        operation.agents = entrants(operation.agents)
        operation.origin = operation.origin or origin()
        with described(operation):
            return change(operation)
    operation = with_key(operation)
    if operation.result_type() is RaceView:
        return change(operation)
    if operation.result_type() is PlanView:
        return plan_from(operation)

    result, result_type = run_once(operation), operation.result_type()
    if isinstance(operation, Approve):
        return _show_approvals(result)
    if result_type == list[RaceView]:
        return Records([Race(race["id"]) for race in result], lambda: render(result_type, result))
    if result_type is RunView:
        return ShownRun(as_object(result_type, result))
    if result_type == list[PastRace]:
        return history_table(result)
    if result_type == list[Outcome]:
        for failure in (outcome for outcome in result if not outcome["ok"]):
            say(f"{failure['name']} failed: {failure['message']}")
    return as_object(result_type, result)


def _do_nothing(operation: Operation[Any]) -> Any:
    if operation.result_type() is not RaceView:
        return empty_result(operation)
    say_inert()
    return InertRace(metric=vars(operation).get("minimize") or vars(operation).get("maximize"))


def _name(argument: str, value: Any) -> Any:
    """What the engine calls a thing that was passed as its record or object."""
    if isinstance(value, list | tuple):
        return [_name(argument, each) for each in value]
    if isinstance(value, Race | Plan):
        return value.id
    if isinstance(value, Lane):
        field = {"lane": "name", "id": "agent", "terminal": "terminal"}.get(argument)
        return getattr(value, field or "worktree")
    if isinstance(value, Mapping):
        # An agent's record also stands for its worktree and its terminal.
        if argument in ("worktree", "terminal") and argument in value:
            return value[argument]
        return value.get("path" if argument in ("repo", "path") else "id", value)
    return value


def _show_approvals(approvals: list[Approval]) -> Records:
    waiting = sum(not approval["approved"] for approval in approvals)
    if approvals:
        say(render(list[Approval], approvals))
    else:
        say("Nothing in this repository needs approval.")
    if waiting:
        say("\nTo let this run with your rights, call `approve(yes=True)`.")
    records = as_object(list[Approval], approvals)
    return Records(records, lambda: f"{len(approvals) - waiting} of {len(approvals)} approved")


def _function(declaration: type[Operation[Any]], name: str) -> Callable[..., Any]:
    def function(*values: Any, **named: Any) -> Any:
        return _perform(declaration(*values, **named))

    arguments = declaration.arguments()
    parameters = [
        inspect.Parameter(
            argument.name,
            inspect.Parameter.POSITIONAL_OR_KEYWORD,
            default=inspect.Parameter.empty if argument.required else argument.default,
            annotation=argument.type,
        )
        for argument in arguments
    ]
    lines = [declaration.__doc__ or ""]
    if arguments:
        lines += ["", "Parameters", "----------"]
        lines += [f"{argument.name}\n    {argument.help}." for argument in arguments]
    function.__doc__ = "\n".join(lines)
    function.__name__ = function.__qualname__ = name
    function.__module__ = "jupyter_orca"
    vars(function)["__signature__"] = inspect.Signature(parameters)
    return function


def _names() -> dict[str, Any]:
    names: dict[str, Any] = {
        kind.__name__: kind for kind in (Agent, Lane, OrcaError, Parquet, Plan, Race, Sample)
    }
    for name, declaration in OPERATIONS.items():
        if declaration.internal:
            continue
        group, _, verb = name.replace("-", "_").rpartition(".")
        if not group:
            names[verb] = _function(declaration, verb)
            continue
        if group not in UNCOUNTABLE:
            group = group.removesuffix("s") + "s"
        setattr(names.setdefault(group, Group(group)), verb, _function(declaration, verb))
    names["races"].get = _function(OPERATIONS["race.show"], "get")
    names["races"].get.__doc__ = "Find a race again by its name or id."
    names["race"] = _function(StartRace, "race")
    names["race"].__doc__ += (
        "\n\nReturns\n-------\nRace\n    At once. The same call again returns the same race."
        "\n\nNotes\n-----\n`agents` may be a dict from lane names to agents or `Agent` objects."
        "\n`context` is a dict of variables, which are described without their values, unless"
        " given as `Sample(value)` or `Parquet(table)`. An exception gives its traceback."
    )
    names["plans"].get = _function(OPERATIONS["plan.show"], "get")
    names["plans"].get.__doc__ = "Find a plan again by its name or id, or any run by its id."
    names["plan"] = _function(OPERATIONS["plan.create"], "plan")
    names[
        "plan"
    ].__doc__ += (
        "\n\nReturns\n-------\nPlan\n    At once. The same call again returns the same plan."
    )
    return names


NAMES = _names()
