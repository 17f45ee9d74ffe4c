"""Who is ahead, by how much more than chance, and how to say so."""

from typing import Literal

from jupyter_orca.api.wording import listed
from jupyter_orca.races.scoring.noise import margin
from jupyter_orca.store.races import RaceRecord, Rules, ScoreRecord, Verdict

Comparison = Literal["better", "tie", "worse"]
# The lanes' current scores by name, in the order in which they finished.
Scores = dict[str, ScoreRecord]


def cost(rules: Rules, verdict: Verdict) -> float:
    if not verdict.passed:
        return float("inf")
    value = verdict.metrics.get(rules.metric or "", 0)
    return -value if rules.goal == "maximize" else value


def compare(rules: Rules, one: Verdict | None, other: Verdict | None) -> Comparison | None:
    if not (one and other) or one.passed is None or other.passed is None:
        return None
    ours, theirs = cost(rules, one), cost(rules, other)
    if ours == theirs or abs(ours - theirs) <= margin(one, other, rules.metric or ""):
        return "tie"
    return "better" if ours < theirs else "worse"


def against_baseline(race: RaceRecord, score: ScoreRecord | None) -> Comparison | None:
    verdict = compare(race.rules, score, race.baseline)
    # A lane that changed nothing can differ from the baseline only by noise.
    return "tie" if score and verdict == "better" and not score.changed else verdict


def _contenders(race: RaceRecord, scores: Scores) -> list[str]:
    """A lane whose files an earlier round had already can differ from them only by noise."""
    rounds = {lane.name: lane.round for lane in race.lanes}
    first: dict[str | None, int] = {}
    for name in sorted(scores, key=rounds.__getitem__):
        if scores[name].passed:
            first.setdefault(scores[name].digest, rounds[name])
    return [
        name
        for name, score in scores.items()
        if score.changed and first.get(score.digest) == rounds[name]
    ]


def best_of(race: RaceRecord, scores: Scores) -> str | None:
    names = _contenders(race, scores)
    better = [name for name in names if against_baseline(race, scores[name]) == "better"]
    return min(better, key=lambda name: cost(race.rules, scores[name]), default=None)


def tied_with(race: RaceRecord, scores: Scores, best: str | None) -> list[str]:
    if best is None or not race.rules.metric:
        return []
    others = (name for name in _contenders(race, scores) if name != best)
    return [name for name in others if compare(race.rules, scores[name], scores[best]) == "tie"]


def figure(rules: Rules, verdict: Verdict) -> str:
    metric = rules.metric or ""
    spread = f" ± {verdict.spread[metric]:.2g}" if verdict.spread.get(metric) else ""
    return f"{verdict.metrics[metric]:g}{spread}"


def _no_winner(race: RaceRecord, baseline: Verdict, scores: Scores) -> str:
    if not baseline.passed:
        return "No lane passed the check."
    if not race.rules.metric:
        return "The unchanged files pass the check too, so it names no best lane."
    close = [
        name
        for name, score in scores.items()
        if score.changed and cost(race.rules, score) < cost(race.rules, baseline)
    ]
    tie = f" The lead of {listed(close)} is within the noise, so that is a tie." if close else ""
    return f"No lane beat the baseline.{tie}"


def _on_holdout(race: RaceRecord, scores: Scores, best: str) -> str:
    rules, own, base = race.rules, scores[best].holdout, race.baseline and race.baseline.holdout
    if not own:
        return ""
    if own.passed is None:
        return " It has no result on the holdout."
    if not own.passed:
        text = "It fails the holdout, so it may be overfitted."
    elif not rules.metric:
        text = "It passes the holdout."
    elif not (base and base.passed):
        text = f"On the holdout it scores {figure(rules, own)}; the baseline has no score there."
    else:
        text = f"On the holdout it scores {figure(rules, own)}, against {figure(rules, base)}"
        holds = compare(rules, own, base) == "better"
        text += "." if holds else ": its lead does not hold, so it may be overfitted."
    ahead = {
        name: cost(rules, score.holdout)
        for name, score in scores.items()
        if score.changed and score.holdout and compare(rules, score.holdout, own) == "better"
    }
    if ahead:
        text += f" {min(ahead, key=ahead.__getitem__)} does best there."
    return f" {text}"


def outcome(race: RaceRecord, scores: Scores) -> str:
    rules, baseline, best = race.rules, race.baseline, best_of(race, scores)
    if not rules.check:
        return "No check was given, so compare the diffs and pick a lane."
    if baseline is None or baseline.passed is None:
        return "The baseline was not scored, so no lane can be called best."
    if best is None:
        return _no_winner(race, baseline, scores)
    if not rules.metric:
        text = f"{best} was first to pass the check, which the unchanged files fail."
        return text + _on_holdout(race, scores, best)
    against = (
        f"{figure(rules, baseline)} for the baseline" if baseline.passed else "a failed baseline"
    )
    text = f"{best} is best: {rules.metric} {figure(rules, scores[best])}, against {against}."
    if tied := tied_with(race, scores, best):
        noise = ", within the noise" if scores[best].runs > 1 else ""
        text += f" It is in a tie with {listed(tied)}{noise}."
    return text + _on_holdout(race, scores, best)
