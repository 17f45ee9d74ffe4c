"""Sum up repeated runs of a check, and tell a real lead from one within their noise."""

import math
import statistics

from msgspec.structs import replace

from jupyter_orca.store.races import Verdict

# Student's t at 95%, two-sided, from these degrees of freedom on.
CRITICAL_T = {
    1: 12.71,
    1.5: 6.02,
    2: 4.31,
    2.5: 3.58,
    3: 3.19,
    4: 2.78,
    5: 2.58,
    6: 2.45,
    8: 2.31,
    10: 2.23,
    15: 2.14,
    20: 2.09,
    30: 2.05,
    60: 2.01,
}


def combine(runs: list[Verdict]) -> Verdict:
    """Of runs that all passed. A metric counts only if each of them reported it."""
    if len(runs) == 1:
        return runs[0]
    names = [name for name in runs[0].metrics if all(name in run.metrics for run in runs)]
    samples = {name: [run.metrics[name] for run in runs] for name in names}
    return replace(
        runs[-1],
        metrics={name: statistics.mean(values) for name, values in samples.items()},
        spread={name: _deviation(values) for name, values in samples.items()},
        runs=len(runs),
        printed=runs[0].printed if len({run.printed for run in runs}) == 1 else "",
    )


def _deviation(values: list[float]) -> float:
    # Halved, since the spread of two finite numbers need not be finite.
    half = statistics.stdev(value / 2 for value in values)
    return half if math.isinf(2 * half) else 2 * half


def margin(one: Verdict, other: Verdict, metric: str) -> float:
    """How far apart two means may be by chance, by Welch's test."""
    errors = [side.spread.get(metric, 0) / math.sqrt(side.runs) for side in (one, other)]
    if not (error := math.hypot(*errors)):
        return 0
    freedom = 1 / sum(
        (part / error) ** 4 / (side.runs - 1)
        for part, side in zip(errors, (one, other), strict=True)
        if part
    )
    return error * CRITICAL_T[max((n for n in CRITICAL_T if n <= freedom + 1e-9), default=1)]
