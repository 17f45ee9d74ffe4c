"""A race as users see it: each lane's status and score, and who is best."""

import os
from typing import Literal

from msgspec.structs import replace

from jupyter_orca.agents.status import UNDER_WAY, agent_view, status_of
from jupyter_orca.api.results.common import Status
from jupyter_orca.api.results.races import Lane, Race, Result, Score
from jupyter_orca.races import ranking
from jupyter_orca.races.scoring.memory import KILLED, MEANWHILE, kill_cause
from jupyter_orca.races.scoring.shortcuts import result_flags
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.races import LaneRecord, RaceRecord, ScoreRecord, Verdict
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.landing.landings import landing_view

UNSETTLED: tuple[Status, ...] = (*UNDER_WAY, "needs_you", "checking", "unreachable", "lost")


def at_rest(lane: LaneRecord, agent: AgentRecord) -> bool:
    return not lane.held and status_of(agent) not in UNSETTLED


def current_score(lane: LaneRecord, agent: AgentRecord) -> ScoreRecord | None:
    """A score lapses as soon as the agent has another prompt."""
    if lane.score and lane.score.turn == agent.turns_ended and at_rest(lane, agent):
        return lane.score
    return None


def awaits_score(lane: LaneRecord, agent: AgentRecord) -> bool:
    if not at_rest(lane, agent):
        return False
    if score := current_score(lane, agent):
        return score.files is None and not score.stopped and score.passed is None
    return status_of(agent) in ("done", "idle") or bool(lane.halted)


def lacks_baseline(race: RaceRecord) -> bool:
    return bool(race.rules.check) and race.baseline is None


def awaits_holdout(race: RaceRecord, score: ScoreRecord | None) -> bool:
    return bool(race.rules.holdout and score and score.passed is not None and not score.holdout)


def spent_tokens(lane: LaneRecord, agent: AgentRecord) -> int | None:
    if not agent.tokens:
        return lane.earlier_tokens or None
    return lane.earlier_tokens + agent.tokens["input"] + agent.tokens["output"]


def scores_of(store: Store, race: RaceRecord) -> ranking.Scores:
    lanes = [(lane, store.agents[lane.agent]) for lane in race.lanes]
    lanes.sort(key=lambda pair: pair[1].turn_ended_at or 0)
    return {lane.name: score for lane, agent in lanes if (score := current_score(lane, agent))}


def is_scored(store: Store, race: RaceRecord) -> bool:
    """Whether every lane and the baseline have what score they will get. Holdouts may be due."""
    lanes = ((lane, store.agents[lane.agent]) for lane in race.lanes)
    return not lacks_baseline(race) and all(
        at_rest(lane, agent) and not awaits_score(lane, agent) for lane, agent in lanes
    )


def plans_rounds(race: RaceRecord) -> bool:
    return race.state == "open" and race.round < race.request.rounds and not race.rounds_ended


def without_holdout(race: RaceRecord) -> RaceRecord:
    """For a caller inside a lane. A race that is final has no agents left to mislead."""
    if not race.rules.holdout:
        return race
    provisions = replace(race.rules.provisions, withheld=[])
    return replace(
        race,
        rules=replace(race.rules, holdout=None, provisions=provisions),
        baseline=race.baseline and replace(race.baseline, holdout=None),
        lanes=[
            replace(lane, score=lane.score and replace(lane.score, holdout=None, flags=[]))
            for lane in race.lanes
        ],
        notes=[],
    )


def _result(race: RaceRecord, status: Status, detail: str, verdict: Verdict | None) -> Result:
    verdict = verdict or Verdict()
    return Result(
        status=status,
        detail=verdict.detail or detail,
        passed=verdict.passed,
        metrics=verdict.metrics,
        score=verdict.metrics.get(race.rules.metric or "") if verdict.passed else None,
        spread=verdict.spread,
        runs=0 if verdict.passed is None else verdict.runs,
        plots=verdict.plots,
    )


def _progress(verdict: Verdict | None) -> Status:
    return "checking" if not verdict else "stopped" if verdict.stopped else "done"


def _score_view(race: RaceRecord, status: Status, detail: str, score: ScoreRecord | None) -> Score:
    holdout = None
    if score and (score.holdout or awaits_holdout(race, score)):
        holdout = _result(race, _progress(score.holdout), "", score.holdout)
    return Score(**_result(race, status, detail, score), holdout=holdout)


def _explanation(lane: LaneRecord, agent: AgentRecord, score: ScoreRecord | None) -> str:
    """Its last words, if it came to the end of its turn."""
    closed_later = agent.outcome == "stopped" and score and not lane.halted
    finished = at_rest(lane, agent) and (agent.outcome == "done" or closed_later)
    return agent.last_message if finished else ""


def lane_view(store: Store, race: RaceRecord, lane: LaneRecord) -> Lane:
    record = store.agents[lane.agent]
    agent, score = agent_view(record), current_score(lane, record)
    status, detail = agent["status"], agent["detail"]
    flags = (score.flags if score else []) + result_flags(race.baseline, score)
    if lane.held:
        status, detail = "queued", record.queue_reason
    elif awaits_score(lane, record):
        status = "checking"
    elif score and score.stopped:
        status = "stopped"
    elif score and status == "stopped" and not lane.halted:
        status = "done"  # it was closed after it had finished
    if status == "checking" and record.absence:
        status, detail = record.absence.status, record.absence.detail
    if status == "failed" and record.exit_code == KILLED:
        detail = f"The agent {kill_cause(lane.memory_ran_out)}"
    elif lane.memory_ran_out:
        flags = [*flags, MEANWHILE]
    if lane.halted and at_rest(lane, record):
        detail, flags = lane.halted, [lane.halted, *flags]
    return Lane(
        **_score_view(race, status, detail, score),
        name=lane.name,
        path=store.worktrees[lane.worktree].path,
        worktree=lane.worktree,
        agent=lane.agent,
        agent_name=agent["name"],
        host=lane.host,
        terminal=agent["terminal"],
        started_at=agent["started_at"],
        ended_at=record.turn_ended_at if at_rest(lane, record) else None,
        flags=flags,
        model=record.launch.model,
        effort=record.launch.effort,
        account=record.launch.account,
        round=lane.round,
        parent=lane.parent,
        verdict=ranking.against_baseline(race, score),
        explanation=_explanation(lane, record, score),
        seconds=lane.seconds,
        working_since=lane.stint.started_at if lane.stint else None,
        tokens=spent_tokens(lane, record),
        digest=score.digest if score else None,
        history=lane.history,
        question=agent["question"] if status == "needs_you" else None,
    )


def _under_way(race: RaceRecord, baseline: Score | None, lanes: list[Lane]) -> str:
    """What is still going on, if anything."""
    busy = [lane for lane in lanes if lane["status"] in UNSETTLED]
    scores = [*lanes, *([baseline] if baseline else [])]
    holding = any(one["holdout"] and one["holdout"]["status"] == "checking" for one in scores)
    checking = baseline and baseline["status"] == "checking"
    if not (busy or holding or checking or plans_rounds(race)):
        return ""
    text = f"{len(lanes) - len(busy)} of {len(lanes)} lanes finished."
    if race.round <= race.request.rounds > 1:
        text = f"Round {race.round} of at most {race.request.rounds}: {text}"
    if asking := [lane["name"] for lane in busy if lane["status"] == "needs_you"]:
        text += f" Waiting for your answer: {', '.join(asking)}."
    return f"{text} The holdout is running." if holding and not busy else text


def race_view(store: Store, race: RaceRecord) -> Race:
    if race.final:
        return race.final.copy()
    lanes = [lane_view(store, race, lane) for lane in race.lanes]
    baseline = _score_view(race, _progress(race.baseline), "", race.baseline)
    scores, checked = scores_of(store, race), bool(race.rules.check)
    best = ranking.best_of(race, scores)
    landing = store.landings.get((race.landing if race.picked else race.reversal) or "")
    landing = landing if landing and landing.state == "done" else None
    state: Literal["running", "finished", "picked", "discarded"]
    if race.state in ("picked", "undoing"):
        state, summary = "picked", f"Picked {race.picked}. {landing.message if landing else ''}"
    elif race.state == "discarded":
        state, summary = "discarded", "Discarded. Undo brings the lanes back."
    elif summary := _under_way(race, baseline if checked else None, lanes):
        state = "running"
    else:
        state, summary = "finished", f"{ranking.outcome(race, scores)} {race.rounds_ended}".strip()
        if landing:
            summary = f"Undone. {landing.message} {summary}"
    if race.state == "open" and not baseline["passed"] and baseline["detail"]:
        summary += f" Baseline: {baseline['detail']}"
    picked, landed = state == "picked", landing.paths if landing else []
    return Race(
        id=race.id,
        name=race.name,
        repo=race.repo,
        prompt=race.request.prompt,
        state=state,
        check=race.rules.check,
        metric=race.rules.metric,
        goal=race.rules.goal,
        protected=race.rules.protected,
        baseline=baseline if checked else None,
        lanes=lanes,
        best=best,
        picked=race.picked if picked else None,
        landing=landing_view(landing) if landing and picked else None,
        artefacts=list(race.artefacts)[:20] if picked else [],
        summary=summary.strip(),
        notes=race.notes,
        created_at=race.created_at,
        checkout=race.checkout,
        tags=race.request.tags,
        criteria=race.request.criteria,
        repeats=race.request.repeats,
        tied=ranking.tied_with(race, scores, best),
        holdout=race.rules.holdout,
        withheld=race.rules.provisions.withheld,
        round=race.round,
        rounds=race.request.rounds,
        packages=race.packages if picked else [],
        install_commands=race.install_commands if picked else [],
        modules=[os.path.join(race.checkout, path) for path in landed if path.endswith(".py")],
    )
