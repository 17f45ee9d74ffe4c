"""Find which added file is which deleted one, in time that grows with their number alone."""

import posixpath
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

from jupyter_orca.git.files import is_notebook
from jupyter_orca.notebooks.document import BrokenNotebook, skim
from jupyter_orca.worktrees.memo import Memo
from jupyter_orca.worktrees.sides import Side

EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
# As in git, files that share half of their lines are the same file.
SIMILAR = 0.5
# A file is known by the smallest hashes of its lines, which are a fair sample of them.
SKETCH = 128
# A line that is in more files than this says nothing about which of them is meant.
COMMON = 8
CANDIDATES = 4
Sketch = Sequence[int]
_sketches: Memo[Sketch] = Memo(30_000)


def find_renames(old: Side, new: Side, deleted: list[str], added: list[str]) -> dict[str, str]:
    """The old path of each added file that has one."""
    renames: dict[str, str] = {}

    def unpaired() -> tuple[list[str], list[str]]:
        taken = set(renames.values())
        return [p for p in deleted if p not in taken], [p for p in added if p not in renames]

    for name in (posixpath.basename, is_notebook):
        renames |= _identical(old, new, *unpaired(), name)
    gone, come = unpaired()
    if gone and come:
        renames |= _similar(_sketch_all(old, gone), _sketch_all(new, come))
    return renames


def new_names(old: Side, new: Side) -> dict[str, str]:
    """The new path of each file that was renamed."""
    before, after = old.versions.keys(), new.versions.keys()
    found = find_renames(old, new, sorted(before - after), sorted(after - before))
    return {source: path for path, source in found.items()}


def find_successor(path: str, text: bytes, new: Side, added: list[str]) -> str | None:
    """The added file that a text has become. Of a notebook, the text is its cells' sources."""
    return next(iter(_similar({path: _sketch_text(text)}, _sketch_all(new, added))), None)


def _identical(
    old: Side, new: Side, deleted: list[str], added: list[str], name: Callable[[str], Hashable]
) -> dict[str, str]:
    waiting = defaultdict(list)
    for path in reversed(deleted):
        if (digest := old.versions[path].digest) != EMPTY_BLOB:
            waiting[digest, old.is_link(path), name(path)].append(path)
    return {
        path: sources.pop()
        for path in added
        if (sources := waiting.get((new.versions[path].digest, new.is_link(path), name(path))))
    }


def _sketch_all(side: Side, paths: list[str]) -> dict[str, Sketch]:
    keys = {p: (side.versions[p].digest, is_notebook(p)) for p in paths if not side.is_link(p)}
    known = {path: _sketches.get(key) for path, key in keys.items()}
    missing = [path for path, sketch in known.items() if sketch is None]
    for path, content in zip(missing, side.read_each(missing), strict=True):
        if content is not None:
            known[path] = sketch = _sketch(path, content)
            if side.is_current(path):
                _sketches.put(keys[path], sketch)
    return {path: sketch for path, sketch in known.items() if sketch}


def _sketch(path: str, content: bytes) -> Sketch:
    if is_notebook(path):
        try:
            content = "\n".join(cell.source for cell in skim(content).cells).encode()
        except BrokenNotebook:
            return ()
    return _sketch_text(content)


def _sketch_text(text: bytes) -> Sketch:
    lines = filter(None, map(bytes.strip, text.splitlines()))
    return array("I", sorted(set(map(zlib.crc32, lines)))[:SKETCH])


def _similar(deleted: dict[str, Sketch], added: dict[str, Sketch]) -> dict[str, str]:
    renames: dict[str, str] = {}
    taken = set()
    for *_, source, path in sorted(_candidates(deleted, added)):
        if path not in renames and source not in taken:
            renames[path] = source
            taken.add(source)
    return renames


def _candidates(
    deleted: dict[str, Sketch], added: dict[str, Sketch]
) -> Iterator[tuple[float, bool, str, str]]:
    """Pairs that are similar enough, in a form that sorts the likeliest first."""
    holders: defaultdict[Hashable, list[str]] = defaultdict(list)
    for path, sketch in deleted.items():
        for feature in (*sketch, posixpath.basename(path)):
            holders[feature].append(path)
    for path, sketch in added.items():
        name = posixpath.basename(path)
        votes = Counter(
            source
            for feature in (*sketch, name)
            if len(sources := holders.get(feature, ())) <= COMMON
            for source in sources
        )
        for source, _ in votes.most_common(CANDIDATES):
            share = _share(deleted[source], sketch)
            if share >= SIMILAR and is_notebook(source) == is_notebook(path):
                yield -share, posixpath.basename(source) != name, source, path


def _share(one: Sketch, other: Sketch) -> float:
    # Above the last hash of a full sketch, it isn't known what that file holds.
    known = min((sketch[-1] for sketch in (one, other) if len(sketch) == SKETCH), default=2**32)
    first, second = ({line for line in sketch if line <= known} for sketch in (one, other))
    return len(first & second) / max(len(first), len(second))
