import json

import nbformat
import pytest

from jupyter_orca.git.regions import Edited
from jupyter_orca.notebooks.disputes import NotebookConflict
from jupyter_orca.notebooks.document import BrokenNotebook
from jupyter_orca.notebooks.merge import merge_notebooks
from tests.notebooks.builders import cells_of, code, markdown, notebook, sources

A, B, C, D = (code(name, name) for name in "abcd")


def new(texts, side):
    return [code(text, f"{text}{side}") for text in texts]


def merge(base, ours, theirs):
    merged = merge_notebooks(notebook(*base), notebook(*ours), notebook(*theirs))
    assert not list(nbformat.validator.iter_validate(json.loads(merged)))
    return merged


def test_edits_to_different_lines_of_one_cell_merge():
    base, ours, theirs = (
        [code(text.splitlines(keepends=True), "x")] for text in ("a\nb\nc", "a\nB\nc", "a\nb\nc\nd")
    )
    assert cells_of(merge(base, ours, theirs))[0]["source"] == ["a\n", "B\n", "c\n", "d"]


@pytest.mark.parametrize("id", ["x", None])
def test_rewriting_the_same_cell_is_a_conflict_that_shows_both(id):
    base, ours, theirs = ([A, code(source, id)] for source in ("old()", "mine()", "lane()"))
    with pytest.raises(NotebookConflict, match=r"(?s)Cell 2 was changed.*mine\(\).*lane\(\)"):
        merge(base, ours, theirs)


def test_a_conflict_in_a_long_cell_shows_where_it_is():
    base, ours, theirs = ([code("same\n" * 500 + end, "x")] for end in ("old", "mine", "lane"))
    with pytest.raises(NotebookConflict, match=r"(?s)mine.*lane") as conflict:
        merge(base, ours, theirs)
    assert len(str(conflict.value)) < 200


@pytest.mark.parametrize(
    ("ours", "theirs", "cause"),
    [
        ([A, C, D], [A, code("edited", "b"), C, D], "deleted on the other"),
        ([A, code("edited", "b"), C, D], [A, C, D], "deleted on the other"),
        ([A, code("mine", "m"), C, D], [A, code("lane", "l"), C, D], "replaced on both sides"),
        ([A, B, C, D, code("mine", "n")], [A, B, C, D, code("lane", "n")], "added on both sides"),
        ([D, A, B, C], [A, D, B, C], "moved to two places"),
    ],
)
def test_other_disagreements_are_conflicts(ours, theirs, cause):
    with pytest.raises(NotebookConflict, match=cause):
        merge([A, B, C, D], ours, theirs)


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ([A, B, C, code("m", "m")], [A, B, C, code("l", "l")], "abcml"),
        ([A, code("n", "m"), B, C], [A, code("n", "l"), B], "anb"),
        ([A, B, C, *new("mf", 1)], [A, B, C, *new("lf", 2)], "abcmflf"),
        ([A, B, C, *new("fm", 1)], [A, B, C, *new("fl", 2)], "abcfml"),
        ([A, B, C, *new("f", 1)], [A, B, C, *new("lf", 2)], "abclf"),
        ([A, B, C, *new("mf", 1)], [A, B, C, *new("f", 2)], "abcmf"),
        ([A, B, C, *new("mf", 1)], [A, B, C, *new("lfg", 1)], "abcmlfg"),
        ([A, B, code("m", "m"), C], [A, code("l", "l"), C], "almc"),
        ([A, code("m", "m"), C], [A, code("l", "l"), B, C], "almc"),
        ([A, B, code("C", "c")], [C, A, B], "Cab"),
        ([C, A, B], [A, code("B", "b"), C], "caB"),
        ([A, code("b", "b", "just ran"), C], [A, C], "ac"),
    ],
)
def test_cells_keep_their_places(ours, theirs, expected):
    assert "".join(sources(merge([A, B, C], ours, theirs))) == expected


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        (("x", "mine"), ("y", "lane"), "lane"),
        (("y", "base"), ("x", "lane"), "base"),
        (("x", "mine"), ("x", "lane"), "mine"),
        (("x", "base"), ("x", "lane"), "lane"),
    ],
)
def test_outputs_follow_the_source_that_won_and_else_the_side_that_changed_them(
    ours, theirs, expected
):
    our_cell = code(ours[0], "a", ours[1], count=2, execution={"by": "ours"})
    their_cell = code(theirs[0], "a", theirs[1], count=3, execution={"by": "theirs"})
    [cell] = cells_of(merge([code("x", "a", "base", count=1)], [our_cell], [their_cell]))
    assert cell["outputs"][0]["text"] == expected
    assert cell == (their_cell if expected == "lane" else our_cell)


def test_notebook_metadata_never_conflicts():
    merged = merge_notebooks(
        notebook(A, title="old", gone=1),
        notebook(A, title="mine", gone=1),
        notebook(A, title="lane", new=2),
    )
    assert json.loads(merged)["metadata"] == {"title": "mine", "new": 2}


def test_the_widgets_of_both_sides_cells_are_kept():
    kind = "application/vnd.jupyter.widget-state+json"

    def showing(source, model):
        data = {"application/vnd.jupyter.widget-view+json": {"model_id": model}}
        return code(source, source[0]) | {
            "outputs": [{"output_type": "display_data", "data": data}]
        }

    def side(*shown):
        state = {model: {} for _, model in shown}
        return notebook(*(showing(*each) for each in shown), widgets={kind: {"state": state}})

    sides = side(("a", "old")), side(("a # why", "old"), ("b", "mine")), side(("a", "rerun"))
    state = json.loads(merge_notebooks(*sides))["metadata"]["widgets"][kind]["state"]
    assert state.keys() >= {"old", "mine"}


def test_tags_from_both_sides_are_kept():
    sides = ([code("x", "a", tags=tags)] for tags in (["old"], ["old", "mine"], ["lane"]))
    assert cells_of(merge(*sides))[0]["metadata"] == {"tags": ["mine", "lane"]}


def test_attachments_merge_by_name():
    def picture(**names):
        return [markdown("x", "a", attachments={n: {"image/png": d} for n, d in names.items()})]

    assert cells_of(merge(picture(), picture(a="A"), picture(b="B"))) == picture(a="A", b="B")
    with pytest.raises(NotebookConflict):
        merge(picture(), picture(a="A"), picture(a="B"))


def test_an_edited_conflict_keeps_the_images_of_both_sides():
    sides = (
        notebook(markdown(name, "m", attachments={f"{name}.png": {"image/png": name}}))
        for name in ("base", "ours", "theirs")
    )
    (cell,) = cells_of(merge_notebooks(*sides, [Edited("both")]))
    assert sorted(cell["attachments"]) == ["ours.png", "theirs.png"]


def test_a_cell_turned_into_text_loses_its_outputs():
    merged = merge([code("x", "a")], [code("x", "a", "ran", count=1)], [markdown("x", "a")])
    assert cells_of(merged) == [markdown("x", "a")]


def test_their_cells_are_fitted_to_our_format():
    handwritten = {"cell_type": "code", "source": "new"}
    assert "id" in cells_of(merge([A], [A, B], [handwritten, A]))[0]
    assert "id" not in cells_of(merge([code("a")], [code("a"), code("b")], [C, A]))[0]


def test_a_file_that_both_sides_made_has_the_cells_of_both():
    assert sources(merge_notebooks(b"", notebook(A, B), notebook(A, C))) == ["a", "b", "c"]


@pytest.mark.parametrize("theirs", [b"{", notebook(A, A)])
def test_a_broken_notebook_does_not_land_even_on_an_untouched_file(theirs):
    with pytest.raises(BrokenNotebook):
        merge_notebooks(notebook(A), notebook(A), theirs)


def test_without_ids_a_cell_with_nothing_left_of_the_old_one_outlives_its_deletion():
    base, rewritten = [code("old text"), code("end")], [code("quite new"), code("end")]
    assert sources(merge(base, rewritten, base[1:])) == ["quite new", "end"]
    with pytest.raises(NotebookConflict, match="deleted on the other"):
        merge(base, [code("old but otherwise new"), code("end")], base[1:])


def test_a_dispute_over_several_cells_or_a_place_is_settled_once():
    base = notebook(A, B, C, D)
    mine, lane = notebook(A, code("m", "m"), D), notebook(A, code("l", "l"), code("k", "k"), D)
    for answer, expected in (("yours", "amd"), ("theirs", "alkd"), ("both", "amlkd")):
        assert "".join(sources(merge_notebooks(base, mine, lane, [answer]))) == expected
    mine, lane = notebook(code("D", "d"), A, B, C), notebook(A, D, B, C)
    assert "".join(sources(merge_notebooks(base, mine, lane, ["theirs"]))) == "aDbc"


HANDWRITTEN = r"""{"nbformat" : 4, "nbformat_minor": 2,
  "metadata": {"scale": 1.50E3, "name": "caf\u00E9 é"},
  "cells": [
    {
      "source": ["a \u003c b\n", "\n", "old"],
      "cell_type": "code", "metadata": {}, "execution_count": null,
      "outputs": [{"output_type": "stream", "name": "stdout", "text": ["<\/b>"]}]
    },
    {"cell_type": "markdown", "metadata": {}, "source": "base"}
  ]
}"""


def test_only_the_changed_line_is_spelled_anew():
    ours = HANDWRITTEN.replace('"base"', '"mine"').encode()
    theirs = json.dumps(json.loads(HANDWRITTEN.replace('"old"', '"new"'))).encode()
    assert merge_notebooks(HANDWRITTEN.encode(), ours, theirs) == ours.replace(b'"old"', b'"new"')


def test_notebooks_of_format_3_merge():
    def old(*inputs):
        cells = [nbformat.v3.new_code_cell(source) for source in inputs]
        worksheet = nbformat.v3.new_worksheet(cells=cells)
        return nbformat.writes(nbformat.v3.new_notebook(worksheets=[worksheet]), 3).encode()

    merged = merge_notebooks(old("a = 1", "b = 1"), old("a = 2", "b = 1"), old("a = 1", "b = 2"))
    assert sources(merged) == ["a = 2", "b = 2"]
    assert not list(nbformat.validator.iter_validate(json.loads(merged)))
