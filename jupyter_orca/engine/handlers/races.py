"""Races."""

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.home import LANE_VARIABLE
from jupyter_orca.api.operations import races as ops
from jupyter_orca.api.results.common import Nothing, Text
from jupyter_orca.api.results.races import Plot, Race, SentPrompt
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.git.checkout import Checkout
from jupyter_orca.races.folders import BASELINE
from jupyter_orca.races.launch.arguments import MOST
from jupyter_orca.races.launch.entries import parse_entrant
from jupyter_orca.races.lookup import find_lane
from jupyter_orca.remote.dask.links import scheduler_address
from jupyter_orca.store.races import RaceRecord, RaceRequest, is_cluster
from jupyter_orca.worktrees.calls import Call


def refuse_lanes(call: Call) -> None:
    if LANE_VARIABLE in call.env:
        raise OrcaError("inside_lane", "Race calls do nothing inside a lane or a check.")


def race_to_decide(engine: Engine, call: Call, name: str) -> RaceRecord:
    """An agent decides only a race that lands in its own worktree."""
    refuse_lanes(call)
    race = engine.races.find(call, name)
    agent = engine.store.agents.get(call.agent or "")
    if not agent or engine.store.worktrees[agent.worktree].path != race.checkout:
        call.refuse_agents(f"decide the race {race.name}")
    return race


def answer(engine: Engine, call: Call, race: str, notes: list[str]) -> Race:
    view = engine.races.view(race, with_holdout=LANE_VARIABLE not in call.env)
    view["notes"] = notes + view["notes"]
    return view


def entrants_of(agents: list[str | ops.Entrant]) -> list[ops.Entrant]:
    return [parse_entrant(one) if isinstance(one, str) else one for one in agents]


def _checked_one(
    engine: Engine, call: Call, op: ops.ReadCheckLog | ops.ListPlots
) -> tuple[str, str]:
    """The race, and the lane's worktree or the baseline."""
    race = engine.races.find(call, op.race)
    if op.holdout:
        refuse_lanes(call)
        if not race.rules.holdout:
            raise OrcaError("not_found", f"The race {race.name} has no holdout.")
    return race.id, BASELINE if op.lane == BASELINE else find_lane(race, op.lane).worktree


def _texts(given: list[str] | str) -> list[str]:
    texts = [given] if isinstance(given, str) else given
    return list(dict.fromkeys(filter(None, map(str.strip, texts))))


def _hosts(call: Call, op: ops.StartRace) -> tuple[str | None, str | None]:
    """Those of the lanes and of the checks."""
    if not op.cluster:
        if op.cluster_for == "checks":
            raise OrcaError("invalid_argument", "Name the `cluster` that is to run the checks.")
        return op.host, op.check_host
    address, checks_only = scheduler_address(call, op.cluster), op.cluster_for == "checks"
    if op.check_host if checks_only else op.host:
        other = "check_host" if checks_only else "host"
        raise OrcaError("invalid_argument", f"Give `cluster` or `{other}`, and not both.")
    return (op.host, address) if checks_only else (address, op.check_host)


@handler
def start(engine: Engine, call: Call, op: ops.StartRace) -> Race:
    refuse_lanes(call)
    entrants = entrants_of(op.agents)
    # Even if every lane names its own: a later round would get this one.
    if op.trust == "full":
        call.refuse_agents("grant full trust")
    # The checkout where the caller stands, even if it is one of ours: that is what they see.
    folder = call.real_path(op.repo)
    checkout = Checkout.containing(folder)
    host, check_host = _hosts(call, op)
    usual_checks = MOST["max_checks"] if is_cluster(check_host or host) else 1
    request = RaceRequest(
        folder=checkout.relative(folder),
        prompt=op.prompt,
        agents=entrants,
        check=op.check,
        minimize=op.minimize or None,
        maximize=op.maximize or None,
        data=op.data,
        protect=op.protect,
        trust=op.trust,
        allow=op.allow,
        network=op.network,
        check_timeout=op.check_timeout,
        criteria=_texts(op.criteria),
        metrics_file=op.metrics_file or None,
        repeats=op.repeats,
        max_checks=usual_checks if op.max_checks is None else op.max_checks,
        holdout=(op.holdout or "").strip() or None,
        holdout_data=op.holdout_data,
        time_limit=op.time_limit,
        token_limit=op.token_limit,
        max_parallel=op.max_parallel,
        threads=op.threads,
        gpus=list(map(str, op.gpus)),
        context=op.context,
        context_files=[str(call.path(file)) for file in op.context_files],
        strip_outputs=op.strip_outputs,
        rounds=op.rounds,
        tags=_texts(op.tags),
        host=host,
        check_host=check_host,
        cluster_retries=op.cluster_retries,
        resources=op.resources,
    )
    race, notes = engine.tickets.start_race(call, checkout, request, op.env, op.name, op.origin)
    notes += engine.clusters.reconnect(call, race, request)
    return answer(engine, call, race.id, notes)


@handler
def again(engine: Engine, call: Call, op: ops.RaceAgain) -> Race:
    refuse_lanes(call)
    earlier = engine.races.find(call, op.race)
    race, notes = engine.starter.again(call, earlier, op.name, op.key)
    engine.tickets.inherit(earlier.id, race.id)
    return answer(engine, call, race.id, notes)


@handler
def list_races(engine: Engine, call: Call, op: ops.ListRaces) -> list[Race]:
    scope = engine.worktrees.scope(call, op.repo)
    races = engine.store.races.all()
    return [answer(engine, call, race.id, []) for race in races if scope in (None, race.repo)]


@handler
def show(engine: Engine, call: Call, op: ops.ShowRace) -> Race:
    engine.races.refresh(race := engine.races.find(call, op.race))
    return answer(engine, call, race.id, [])


@handler
def wait(engine: Engine, call: Call, op: ops.WaitForRace) -> Race:
    engine.races.wait(call, race := engine.races.find(call, op.race), op.timeout)
    return answer(engine, call, race.id, [])


@handler
def send(engine: Engine, call: Call, op: ops.SendToLane) -> Race:
    refuse_lanes(call)
    race = engine.races.find(call, op.race)
    if race.state == "open":
        engine.checkpoints.before_turn(find_lane(race, op.lane).worktree)
    notes = engine.races.rounds.send(call, race.id, op.lane, op.text, op.key)
    return answer(engine, call, race.id, notes)


@handler
def check_log(engine: Engine, call: Call, op: ops.ReadCheckLog) -> Text:
    return Text(text=engine.checks.log(*_checked_one(engine, call, op), op.holdout))


@handler
def plots(engine: Engine, call: Call, op: ops.ListPlots) -> list[Plot]:
    return engine.checks.plots(*_checked_one(engine, call, op), op.holdout)


@handler
def prompts(engine: Engine, call: Call, op: ops.ListPrompts) -> list[SentPrompt]:
    race = engine.races.find(call, op.race)
    names = [op.lane] if op.lane else [lane.name for lane in race.lanes]
    return engine.referee.dispatcher.prompts(race, names)


@handler
def pick(engine: Engine, call: Call, op: ops.PickLane) -> Race:
    race = race_to_decide(engine, call, op.race)
    return answer(engine, call, race.id, engine.races.pick(call, race, op))


@handler
def collect(engine: Engine, call: Call, op: ops.CollectArtefacts) -> Race:
    race = race_to_decide(engine, call, op.race)
    return answer(engine, call, race.id, engine.races.collect(call, race))


@handler
def undo(engine: Engine, call: Call, op: ops.UndoRace) -> Race:
    race = race_to_decide(engine, call, op.race)
    return answer(engine, call, race.id, engine.races.undo(call, race))


@handler
def stop(engine: Engine, call: Call, op: ops.StopRace) -> Race:
    race = engine.races.find(call, op.race)
    engine.races.stop(race, op.lane)
    return answer(engine, call, race.id, [])


@handler
def discard(engine: Engine, call: Call, op: ops.DiscardRace) -> Race:
    race = race_to_decide(engine, call, op.race)
    return answer(engine, call, race.id, engine.races.discard(call, race))


@handler
def delete(engine: Engine, call: Call, op: ops.DeleteRace) -> Nothing:
    refuse_lanes(call)
    call.refuse_agents("delete a race")
    engine.races.delete(engine.races.find(call, op.race))
    return Nothing()
