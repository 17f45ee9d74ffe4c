"""Cells that repeat and resemble each other, and files that are damaged."""

import json
from contextlib import suppress
from itertools import count, pairwise

from jupyter_orca.notebooks.alignment import align
from jupyter_orca.notebooks.diff import diff_cells
from jupyter_orca.notebooks.disputes import NotebookConflict
from jupyter_orca.notebooks.document import BrokenNotebook, parse, skim
from jupyter_orca.notebooks.lineup import Lineup
from jupyter_orca.notebooks.merge import mark_notebooks, merge_notebooks
from jupyter_orca.notebooks.partial import partly_changed
from jupyter_orca.notebooks.spelling import respell
from jupyter_orca.notebooks.stripping import restore_outputs, strip_outputs
from tests.fuzz.seeds import for_each_seed, with_junk, with_noise
from tests.notebooks.builders import code, markdown, notebook, plot, sources

LINES = ["df.head()", "df = load()", "plot(df)", "x = 1", "", "# 数据", "======="]
RICH = json.loads(
    notebook(
        code(["a = 1\n", "b = 2"], "a", printed=["1\n", "2\n"], count=1, tags=["t"]),
        plot("plot()", "b", b"png", 2),
        markdown("![](attachment:p)", "c", attachments={"p": {"image/png": ["cG5n"]}}),
        code("1/0", "d")
        | {"outputs": [{"output_type": "error", "ename": "E", "traceback": ["t"]}]},
        kernelspec={"name": "python3", "language": "python"},
        widgets={"state": {}},
    )
)


def versions(chance):
    """A base and two sides. Only the lines that a side writes are unique."""
    numbers, with_ids = count(), chance.random() < 0.5

    def cell(*own):
        lines = [*chance.choices(LINES, k=chance.randrange(3)), *own]
        return chance.choice([code, code, markdown])("\n".join(lines), f"id{next(numbers)}")

    def edited(side):
        cells = list(base)
        for _ in range(chance.randint(1, 5)):
            line, at = f"{side}_{next(numbers)}", chance.randint(0, len(cells))
            old = cells.pop(at) if at < len(cells) else cell()
            copy = old | {"id": f"id{next(numbers)}"}
            grown = old | {"source": f"{old['source']}\n{line}"}
            changes = [[], [grown], [old, cell(line)], [old, cell()], [old, copy], [copy]]
            cells[at:at] = chance.choice([*changes, [old | {"source": line}]])
            if chance.random() < 0.2 and cells:
                cells.insert(chance.randrange(len(cells)), cells.pop())
        return cells

    def written(cells):
        bare = not with_ids or chance.random() < 0.1
        return notebook(*({k: v for k, v in c.items() if not (bare and k == "id")} for c in cells))

    base = [cell() for _ in range(chance.randrange(8))]
    return list(map(written, (base, edited("ours"), edited("theirs"))))


def own_lines(content, *sides):
    lines = (line for source in sources(content) for line in source.split("\n"))
    return sorted(line for line in lines if line.startswith(sides))


def test_an_alignment_and_its_diff_account_for_every_cell():
    def trial(chance):
        before, after, other = versions(chance)
        old, new = parse(before), parse(after)
        found = align(old.cells, new.cells)
        assert len(set(found.new_index.values())) == len(found.new_index)
        assert set(found.in_place) <= found.new_index.items()
        assert all(i < k and j < m for (i, j), (k, m) in pairwise(found.in_place))
        assert diff_cells(old, parse(before)) == []
        diffs = diff_cells(skim(before), skim(after))
        changed = {diff["old_index"] for diff in diffs}
        rebuilt = [cell.source for index, cell in enumerate(old.cells) if index not in changed]
        for diff in (diff for diff in diffs if diff["new_index"] is not None):
            rebuilt.insert(diff["new_index"], diff["after"])
        assert rebuilt == sources(after)
        whole = partly_changed(before, after, lambda _: True, with_metadata=True)
        assert sources(whole) == sources(after)
        lineup = Lineup(old, {"a": new, "b": parse(other)}, {})
        for cell in lineup.changed_cells():
            assert len(lineup.versions(cell["cell"] - 1, cell["lane"])) == 3

    for_each_seed(400, trial)


def test_a_merge_has_each_line_that_a_side_wrote_exactly_once():
    def trial(chance):
        base, ours, theirs = sides = versions(chance)
        wanted = own_lines(ours, "ours") + own_lines(theirs, "theirs")
        try:
            results = [merge_notebooks(*sides)]
        except NotebookConflict as conflict:
            disputes = len(conflict.disputes)
            results = [mark_notebooks(*sides), merge_notebooks(*sides, ["both"] * disputes)]
            for answer, side, name in (("yours", ours, "ours"), ("theirs", theirs, "theirs")):
                settled = merge_notebooks(base, ours, theirs, [answer] * disputes)
                assert own_lines(settled, name) == own_lines(side, name)
        for merged in results:
            parse(merged)
            assert own_lines(merged, "ours", "theirs") == wanted

    for_each_seed(200, trial)


def damaged(chance):
    content = json.dumps(with_junk(chance, RICH), indent=chance.choice([None, 1])).encode()
    return with_noise(chance, content) if chance.random() < 0.2 else content


def test_a_damaged_notebook_is_read_or_is_called_broken():
    def trial(chance):
        sound = json.dumps(RICH).encode()
        base, one, other = chance.choice([sound, damaged(chance)]), damaged(chance), damaged(chance)

        def lineup():
            lanes = Lineup(skim(base), {"a": skim(one)}, {})
            for cell in lanes.changed_cells():
                lanes.versions(cell["cell"] - 1, cell["lane"])

        for read in (lambda: diff_cells(skim(base), skim(one)), lineup):
            with suppress(BrokenNotebook):
                read()
        for write in (
            lambda: merge_notebooks(base, one, other),
            lambda: mark_notebooks(base, one, other),
            lambda: partly_changed(base, one, lambda _: chance.random() < 0.5, with_metadata=True),
            lambda: restore_outputs(base, strip_outputs(one)),
        ):
            with suppress(BrokenNotebook, NotebookConflict):
                if (written := write()) not in (None, base, one, other):
                    json.loads(written)

    for_each_seed(500, trial)


def test_a_respelled_text_has_the_new_value():
    def trial(chance):
        old, new = with_junk(chance, RICH), with_junk(chance, RICH)
        separators = chance.choice([(",", ":"), (", ", ": "), (" ,", " : ")])
        text = json.dumps(old, indent=chance.choice([None, 0, 1, "\t"]), separators=separators)
        assert json.loads(respell(text, new)) == new
        assert respell(text, old) == text

    for_each_seed(300, trial)
