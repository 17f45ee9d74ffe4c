"""Read a check's verdict from its exit code, and from its last line or its metrics file."""

import json
import math
import re
from pathlib import Path

from jupyter_orca.store.races import Verdict

TAIL_BYTES = 10**6
COLOURS = re.compile(r"\x1b\[[0-9;]*m")


def tail(path: Path) -> str:
    if not path.exists():
        return ""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - TAIL_BYTES))
        return COLOURS.sub("", file.read().decode(errors="replace"))


def last_line(text: str) -> str:
    # A progress bar ends its line with a carriage return.
    return re.split(r"[\r\n]", text.strip())[-1].strip()


def _decoded(report: str | bytes) -> object:
    try:
        return json.loads(report, parse_int=float)
    except (ValueError, RecursionError):
        return None


def _misread(line: str, file: Path | None, metric: str) -> str:
    example = json.dumps({metric: 0.5})
    if not file:
        advice = ". Print the dict with json.dumps" if line.startswith("{'") else ""
        return f"must end with a line of JSON like {example}, but ended with {line[:200]!r}{advice}"
    if not file.is_file():
        return f"did not write {file.name}. A file from before the check never counts"
    if file.stat().st_size > TAIL_BYTES:
        return f"wrote more than 1 MB to {file.name}"
    cause = "no object"
    try:
        json.loads(file.read_bytes())
    except (ValueError, RecursionError) as error:
        cause = f"no JSON ({error})"
    return f"must write JSON like {example}, but {file.name} holds {cause}"


def judge(
    what: str, code: int, stdout: str, stderr: str, metric: str | None, file: Path | None
) -> Verdict:
    """With a `file`, what was printed doesn't count."""
    line = last_line(stdout)
    readable = file and file.is_file() and file.stat().st_size <= TAIL_BYTES
    reported = _decoded(file.read_bytes() if file and readable else "" if file else line)
    values = reported if isinstance(reported, dict) else {}
    # R's jsonlite writes a number as a list of one.
    values = {k: v[0] if isinstance(v, list) and len(v) == 1 else v for k, v in values.items()}
    metrics = {k: v for k, v in values.items() if isinstance(v, float) and math.isfinite(v)}
    if code:
        cause = f"failed with exit code {code}. {(last_line(stderr) or line)[:300]}".strip()
    elif metric is None or metric in metrics:
        return Verdict(passed=True, metrics=metrics)
    elif metric in values:
        cause = f"reported {metric} as {json.dumps(values[metric])[:100]}, not as a finite number."
    elif isinstance(reported, dict):
        cause = f"reported no {metric}, only: {', '.join(values)[:300] or 'nothing'}."
    else:
        cause = f"{_misread(line, file, metric)}."
    return Verdict(passed=False, metrics=metrics, detail=f"{what} {cause}")
