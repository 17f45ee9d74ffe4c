"""Taking a race further."""

from jupyter_orca.api.operations import rounds as ops
from jupyter_orca.api.results.races import Race
from jupyter_orca.engine.core import Engine
from jupyter_orca.engine.dispatch import handler
from jupyter_orca.engine.handlers.races import answer, entrants_of, refuse_lanes
from jupyter_orca.worktrees.calls import Call


@handler
def refine(engine: Engine, call: Call, op: ops.RefineRace) -> Race:
    refuse_lanes(call)
    race = engine.races.find(call, op.race)
    for lane in race.lanes if race.state == "open" else []:
        engine.checkpoints.before_turn(lane.worktree)
    notes = engine.races.rounds.refine(call, race.id, op.text, op.lanes, op.key)
    return answer(engine, call, race.id, notes)


@handler
def next_round(engine: Engine, call: Call, op: ops.NextRound) -> Race:
    refuse_lanes(call)
    race, entrants = engine.races.find(call, op.race), entrants_of(op.agents)
    notes = engine.races.rounds.next_round(call, race.id, op.text, entrants, op.lane, op.key)
    return answer(engine, call, race.id, notes)
