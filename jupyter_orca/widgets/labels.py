"""The words, glyphs and numbers that the CLI and the scoreboard both show."""

import time

from jupyter_orca.api.results.common import Status
from jupyter_orca.api.results.races import Lane, Race, Result

GLYPHS: dict[Status, str] = {
    "queued": "…",
    "starting": "◌",
    "working": "●",
    "needs_you": "?",
    "checking": "●",
    "done": "✓",
    "failed": "✗",
    "rate_limited": "!",
    "idle": "○",
    "stopped": "■",
    "unreachable": "⌁",
    "lost": "↻",
}
# Controls that move the cursor, start an escape sequence or reorder the text around them.
_CONTROLS = (*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_SPELLED = {code: ascii(chr(code))[1:-1] for code in _CONTROLS if chr(code) not in "\n\t"}


def harmless(text: str) -> str:
    """The text with its control characters spelled out, except for newlines and tabs."""
    return text.translate(_SPELLED)


def status_word(status: Status) -> str:
    return status.replace("_", " ")


def clock(seconds: float) -> str:
    minutes, seconds = divmod(max(int(seconds), 0), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def elapsed(lane: Lane) -> str:
    """Its turns, without the time between them."""
    since = lane["working_since"]
    return clock(lane["seconds"] + (time.time() - since if since else 0))


def check_status(baseline: Result) -> Status:
    return "failed" if baseline["passed"] is False else baseline["status"]


def tokens(lane: Lane) -> str:
    return f"{lane['tokens']:,}" if lane["tokens"] else ""


def settings(lane: Lane) -> list[str]:
    """How a lane was started, as far as its name doesn't tell."""
    agent = "" if lane["name"].startswith(lane["agent_name"]) else lane["agent_name"]
    told = (
        agent,
        lane["model"],
        lane["effort"] and f"{lane['effort']} effort",
        lane["account"] and f"account {lane['account']}",
        lane["parent"] and f"round {lane['round']}, from {lane['parent']}",
    )
    return list(filter(None, told))


def detail(lane: Lane) -> str:
    """What it is doing or what went wrong, unless that only repeats its explanation."""
    said = " ".join(lane["detail"].split()).strip("…")
    return "" if said in " ".join(lane["explanation"].split()) else lane["detail"]


def failed(result: Result) -> bool:
    return result["passed"] is False or result["status"] == "failed"


def round_of(race: Race) -> str:
    if race["rounds"] >= max(race["round"], 2):
        return f"round {race['round']} of {race['rounds']}"
    return f"round {race['round']}" if race["round"] > 1 else ""


def number(value: float) -> str:
    return f"{value:,.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.5g}"


def score_heading(race: Race) -> str:
    if race["metric"]:
        return f"{race['metric']} {'↓' if race['goal'] == 'minimize' else '↑'}"
    return "check" if race["check"] else ""


def score(entry: Result) -> str:
    if entry["passed"] is False:
        return "check failed"
    if entry["score"] is not None:
        return number(entry["score"])
    return "passed" if entry["passed"] else ""


def spread(race: Race, result: Result, metric: str | None = None) -> str:
    value = result["spread"].get(metric or race["metric"] or "")
    return f"± {value:.2g}" if value is not None and result["passed"] else ""


def other_metrics(race: Race, result: Result) -> list[str]:
    return [
        f"{name} {number(value)} {spread(race, result, name)}".strip()
        for name, value in result["metrics"].items()
        if name != race["metric"]
    ]


def _distance(race: Race, baseline: Result | None, result: Result | None) -> tuple[str, str]:
    before, after = (
        each["score"] if each and each["passed"] else None for each in (baseline, result)
    )
    if before is None or after is None:
        return "", ""
    difference = after - before
    if difference == 0:
        return "", "same"
    verdict = "better" if (difference < 0) == (race["goal"] == "minimize") else "worse"
    share = abs(difference / before) if before else 0
    return f"{share:.1%}" if 0.001 <= share < 10 else f"{abs(difference):.3g}", verdict


def change(race: Race, lane: Lane) -> tuple[str, str]:
    """A lane's score against the baseline's: its distance, and a word for it."""
    distance, verdict = _distance(race, race["baseline"], lane)
    return (
        ("", "tie with baseline") if distance and lane["verdict"] == "tie" else (distance, verdict)
    )


def holdout_change(race: Race, lane: Lane) -> tuple[str, str]:
    """Over several runs it says only which way the mean lies: that may be noise."""
    distance, verdict = _distance(
        race, race["baseline"] and race["baseline"]["holdout"], lane["holdout"]
    )
    if distance and race["repeats"] > 1:
        return distance, "lower" if (verdict == "better") == (
            race["goal"] == "minimize"
        ) else "higher"
    return distance, verdict


def mark(race: Race, lane: Lane) -> str:
    if lane["name"] == race["picked"]:
        return "picked"
    if lane["name"] == race["best"]:
        return "best"
    return "tied" if lane["name"] in race["tied"] else ""
