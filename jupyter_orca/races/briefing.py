"""What an agent is told besides the user's prompt. Nothing here may come from the holdout."""

from pathlib import Path

from jupyter_orca.api.wording import listed
from jupyter_orca.races.launch.context import context_paths
from jupyter_orca.races.ranking import against_baseline, figure
from jupyter_orca.store.races import LaneRecord, RaceRecord, RaceRequest, ScoreRecord

# Room for the briefing when a prompt's length is checked.
BRIEFING_ROOM = 8000
EXPLAIN = "End with a message of at most three sentences that explains what you changed, and why."
COMPARISONS = {
    "better": "That beats the unchanged files.",
    "tie": "That is no real difference from the unchanged files.",
    "worse": "That is worse than the unchanged files.",
}


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def baseline_sentence(race: RaceRecord) -> str:
    baseline, metric = race.baseline, race.rules.metric
    if baseline is None or baseline.passed is None:
        return "The result for the unchanged files is not known."
    if not baseline.passed:
        return f"The unchanged files fail it. {baseline.detail}"
    if metric:
        value = figure(race.rules, baseline) if baseline.spread else baseline.metrics[metric]
        return f"The unchanged files score {metric} = {value}."
    return "The unchanged files pass it."


def _result(race: RaceRecord, score: ScoreRecord | None) -> str:
    """To follow "Your files" or "They"."""
    metric = race.rules.metric
    if not score or score.passed is None:
        return f"have no score. {score.detail if score else ''}".strip()
    if not score.passed:
        return f"fail the check. {score.detail}"
    if not metric:
        return "pass the check."
    others = [f"{name} = {value:g}" for name, value in score.metrics.items() if name != metric]
    besides = f" (and {listed((other[:100] for other in others), 10)})" if others else ""
    verdict = COMPARISONS.get(against_baseline(race, score) or "", "")
    return f"score {metric} = {figure(race.rules, score)}{besides}. {verdict}".strip()


def task_text(request: RaceRequest, lane: LaneRecord) -> str:
    criteria = "".join(f"\n- {criterion}" for criterion in request.criteria)
    context = [f"Context, `{name}`:\n{text}" for name, text in request.context.items()]
    files = ", ".join(context_paths(request))
    return _paragraphs(
        request.prompt,
        lane.prompt,
        criteria and f"Acceptance criteria:{criteria}",
        *context,
        files
        and f"These files came with the task, and are no part of the repository: {files} "
        "(from the repository's root).",
    )


def _check_lines(race: RaceRecord, baseline_file: Path | None) -> list[str]:
    rules = race.rules
    if not rules.check_command:
        return []
    place = f" in {rules.folder}" if rules.folder else ""
    lines = [f"Your files will be judged by this check, which you may run{place}:"]
    lines.append(rules.check_command)
    if rules.metric:
        better = "lower" if rules.goal == "minimize" else "higher"
        reports = f"writes to {rules.metrics_file}" if rules.metrics_file else "prints"
        lines.append(f"It {reports} the metric {rules.metric}; {better} is better.")
    if race.baseline:
        lines.append(baseline_sentence(race))
    elif baseline_file:
        lines.append(f"The result for the unchanged files will soon be in {baseline_file}.")
    if fixed := rules.unscored + rules.provisions.data + rules.provisions.included:
        lines.append(f"The check ignores your changes to: {listed(fixed, 20)}.")
    return lines


def lane_prompt(race: RaceRecord, lane: LaneRecord, baseline_file: Path) -> str:
    request, provisions, lines = race.request, race.rules.provisions, []
    if request.folder:
        lines.append(f"The task was written in the folder {request.folder}.")
    lines += _check_lines(race, None if lane.host else baseline_file)
    if provisions.mounts:
        lines.append(f"Read-only: {listed(provisions.mounts, 20)}.")
    if provisions.links:
        lines.append(f"Shared with the user and other agents: {listed(provisions.links, 20)}.")
    limits = [f"{request.time_limit:g} seconds"] if request.time_limit else []
    limits += [f"{request.token_limit:,} tokens"] if request.token_limit else []
    if limits:
        lines.append(f"You will be stopped after {' or '.join(limits)}; your files count as left.")
    return _paragraphs(task_text(request, lane), "\n".join(lines), lane.inheritance, EXPLAIN)


def refinement(race: RaceRecord, score: ScoreRecord | None, note: str) -> str:
    result = f"Your files {_result(race, score)} {baseline_sentence(race)}"
    return _paragraphs(result if race.rules.check else "", note or "Improve on that.", EXPLAIN)


def inheritance(race: RaceRecord, score: ScoreRecord | None, explanation: str, note: str) -> str:
    lines = ["Your files already hold the work of an earlier round; `git status` shows it."]
    if race.rules.check:
        lines.append(f"They {_result(race, score)}")
    if explanation:
        lines.append(f"Its agent said: {explanation[:2000]}")
    return _paragraphs("\n".join([*lines, "Improve on it."]), note)
