"""Repositories that are large in one way each, with a change that an agent makes to them."""

import base64
import json
import random
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.harness import run
from benchmarks.trees import commit_all

Files = Mapping[str, str | bytes]
# The change is: the folder `gone` is deleted, and the files of `work` are written.
WORK = 'rm -rf gone && cp -R "$(git config sweep.work)"/. .'
CHECK = 'echo "{\\"error\\": $(cat error)}"'


class Shape(NamedTuple):
    label: str
    tracked: Files = {}
    work: Files = {}
    # In the user's checkout.
    untracked: Files = {}
    commits: int = 0


def _module(number: int, lines: int = 30) -> str:
    return "".join(f"value_{number}_{line} = {line * number}\n" for line in range(lines))


def _spread(folder: str, count: int, text: Callable[[int], str] = str) -> Files:
    return {f"{folder}/{n // 2500}/{n // 50}/{n}.txt": text(n) for n in range(count)}


def _table(rows: int, columns: int, edited: int = -1) -> str:
    lines = [",".join(["id", *(f"c{column}" for column in range(columns))])]
    for row in range(rows):
        values = (f"{(row * column + (row % 7 == edited)) % 997}.5" for column in range(columns))
        lines.append(",".join([str(row), *values]))
    return "\n".join(lines) + "\n"


def _notebook(cells: int, edited: int = -1) -> str:
    def cell(number: int) -> dict[str, Any]:
        seed = number + cells * (number % 3 == edited)
        plot = {"image/png": base64.b64encode(random.Random(seed).randbytes(3000)).decode()}
        output = {"output_type": "display_data", "data": plot, "metadata": {}}
        fields = {"id": f"c{number}", "cell_type": "code", "metadata": {}, "execution_count": 1}
        return fields | {"source": f"{_module(number, 5)}plot({seed})", "outputs": [output]}

    version = {"nbformat": 4, "nbformat_minor": 5, "metadata": {}}
    return json.dumps({"cells": [cell(number) for number in range(cells)], **version}, indent=1)


def small() -> Shape:
    return Shape("a few files")


def files(size: int) -> Shape:
    return Shape(f"{900 * size:,} tiny files", _spread("data", 900 * size))


def deep(size: int) -> Shape:
    tracked = {f"{n}/{'a/b/' * 15}{n}.py": _module(n) for n in range(3 * size)}
    work = {path: f"{text}edited = 1\n" for path, text in tracked.items()}
    return Shape(f"{len(tracked):,} edited files 30 folders deep", tracked, work)


def history(size: int) -> Shape:
    return Shape(f"{2000 * size:,} commits, a tenth with a tag or branch", commits=2000 * size)


def binaries(size: int) -> Shape:
    def weights(seed: int) -> bytes:
        return random.Random(seed).randbytes(1_200_000 * size)

    tracked = {"kept.bin": weights(1), "model.bin": weights(2)}
    work = {"model.bin": weights(3), "new.bin": weights(4), "cache/run.bin": weights(5)}
    return Shape(f"binaries of {1.2 * size:g} MB", tracked, work, {"mine.bin": weights(6)})


def untracked(size: int) -> Shape:
    count = 50 * size
    work = {**_spread("new", count), **_spread("cache", count)}
    label = f"{count:,} new, ignored and untracked files each"
    return Shape(label, work=work, untracked=_spread("mine", count, lambda n: f"mine {n}"))


def edits(size: int) -> Shape:
    count = 25 * size
    tracked = {**_spread("src", count, _module), **_spread("gone", count, lambda n: _module(~n))}
    work = {
        **_spread("src", count, lambda n: f"{_module(n)}edited = 1\n"),
        **_spread("moved", count, lambda n: f"{_module(~n)}edited = 1\n"),
    }
    return Shape(f"{count:,} edited and {count:,} renamed files", tracked, work)


def tables(size: int) -> Shape:
    sizes = {"wide.csv": (100, 50 * size), "long.csv": (5000 * size, 5)}
    return Shape(
        f"tables of {50 * size:,} columns and of {5000 * size:,} rows",
        {name: _table(*both) for name, both in sizes.items()},
        {name: _table(*both, edited=3) for name, both in sizes.items()},
    )


def notebook(size: int) -> Shape:
    cells = 100 * size
    old, new = ({"long.ipynb": _notebook(cells, edited)} for edited in (-1, 1))
    return Shape(f"a notebook of {cells:,} cells", old, new)


SHAPES = [files, deep, history, binaries, untracked, edits, tables, notebook]


def _write(folder: Path, contents: Files) -> None:
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def build(shape: Shape, repo: Path) -> Path:
    """With a remote, and with a file of each kind that has a view of its own."""

    def common(edited: int) -> Files:
        return {
            "error": f"{5 - edited}\n",
            "model.py": f"{_module(1)}edited = {edited}\n",
            "notes.ipynb": _notebook(6, edited),
            "plot.svg": f'<svg xmlns="http://www.w3.org/2000/svg" width="{9 + edited}"/>',
        }

    _write(repo, {**common(-1), ".gitignore": "cache\n", **shape.tracked})
    _write(work := repo.with_suffix(".work"), {**common(1), "cache/model": "1", **shape.work})
    commit_all(repo)
    if shape.commits:
        _lengthen(repo, shape.commits)
    run("git", "clone", "--quiet", "--bare", repo, remote := repo.with_suffix(".git"))
    run("git", "remote", "add", "origin", remote, cwd=repo)
    run("git", "fetch", "--quiet", cwd=repo)
    run("git", "config", "sweep.work", work, cwd=repo)
    _write(repo, shape.untracked)
    return repo


def _lengthen(repo: Path, commits: int) -> None:
    stream = ["reset refs/heads/main\nfrom refs/heads/main^0\n"]
    for n in range(commits):
        stream.append(
            f"commit refs/heads/main\nmark :{n + 1}\ncommitter A <a@example.invalid> {n} +0000\n"
            f"data 4\nStep\nM 644 inline log/{n % 50}\ndata {len(str(n))}\n{n}\n"
        )
        if not n % 10:
            stream.append(f"reset refs/{'tags' if n % 20 else 'heads'}/r{n}\nfrom :{n + 1}\n")
    given = "".join(stream).encode()
    subprocess.run(["git", "fast-import", "--quiet"], input=given, cwd=repo, check=True)
    run("git", "reset", "--quiet", "--hard", cwd=repo)
    run("git", "pack-refs", "--all", cwd=repo)
