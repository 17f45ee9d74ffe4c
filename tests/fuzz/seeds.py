"""Seeded trials. `FUZZ=100 pytest tests/fuzz --timeout=0` tries 100 times as many seeds."""

import copy
import os
import random

TIMES = int(os.environ.get("FUZZ", 1))
TEXTS = [
    "",
    " ",
    "x",
    "-x",
    "..",
    "a\nb",
    "\0",
    "\x1b[2J",
    "数据",
    "\ud83d",
    "%s{0}[(*\\",
    "x" * 300,
]
NUMBERS = [0, 1, -1, 2, 7, 2**31, 2**63, -(2**70), 10**400, 0.5, 1e308]
JUNK = [*TEXTS, *NUMBERS, None, True, [], {}, [[]], [None], ["x", 1], {"x": {}}, [{}]]


def for_each_seed(count, trial):
    for seed in range(count * TIMES):
        try:
            trial(random.Random(seed))
        except Exception as error:
            error.add_note(f"The seed was {seed}.")
            raise


def cut(chance, data):
    edges = sorted(chance.randint(0, len(data)) for _ in range(chance.choice([1, 3, 30])))
    return [data[start:end] for start, end in zip([0, *edges], [*edges, None], strict=True)]


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _places(value[key])


def with_junk(chance, value):
    """A copy of a JSON object in which a few parts are missing, misplaced or of another type."""
    value = copy.deepcopy(value)
    for _ in range(chance.choice([1, 1, 2, 4])):
        if places := list(_places(value)):
            (parent, key), (other, name) = chance.choices(places, k=2)
            if chance.random() < 0.2:
                del parent[key]
            else:
                parent[key] = copy.deepcopy(chance.choice([other[name], *chance.sample(JUNK, 3)]))
    return value


def with_noise(chance, data):
    at = chance.randint(0, len(data))
    noise = chance.choice([b"", chance.randbytes(2), b"NaN", b"1e999", b"[" * 2000, data[:40]])
    return data[:at] + noise + data[at + chance.choice([0, 1, 10, len(data)]) :]
