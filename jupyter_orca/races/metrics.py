"""Read a check's verdict from its exit code and the last line that it printed."""

import json
import math
import re
from pathlib import Path
from typing import NamedTuple

TAIL_BYTES = 10**6
COLOURS = re.compile(r"\x1b\[[0-9;]*m")


class Verdict(NamedTuple):
    passed: bool
    metrics: dict[str, float]
    detail: str


def tail(path: Path) -> str:
    if not path.exists():
        return ""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - TAIL_BYTES))
        return COLOURS.sub("", file.read().decode(errors="replace"))


def last_line(text: str) -> str:
    # A progress bar ends its line with a carriage return.
    return re.split(r"[\r\n]", text.strip())[-1].strip()


def judge(code: int, stdout: str, stderr: str, metric: str | None) -> Verdict:
    line = last_line(stdout)
    try:
        reported = json.loads(line, parse_int=float)
    except (ValueError, RecursionError):
        reported = None
    values = reported if isinstance(reported, dict) else {}
    metrics = {k: v for k, v in values.items() if isinstance(v, float) and math.isfinite(v)}
    if code:
        cause = (last_line(stderr) or line)[:300]
        return Verdict(False, metrics, f"The check failed with exit code {code}. {cause}".strip())
    if metric is None or metric in metrics:
        return Verdict(True, metrics, "")
    if metric in values:
        cause = f"reported {metric} as {json.dumps(values[metric])[:100]}, not as a finite number"
    elif isinstance(reported, dict):
        cause = f"reported no {metric}, only: {', '.join(values)[:300] or 'nothing'}"
    else:
        cause = (
            f'must end with a line of JSON like {{"{metric}": 0.5}}, but ended with {line[:200]!r}'
        )
    return Verdict(False, metrics, f"The check {cause}.")
