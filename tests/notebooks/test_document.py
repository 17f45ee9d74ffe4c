import codecs
import json
import subprocess
import sys

import pytest

from jupyter_orca.notebooks.document import BrokenNotebook, parse
from tests.notebooks.builders import code, notebook


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "broken JSON"),
        (notebook(code("x"))[:-9], "broken JSON"),
        (b'{"cells": "\xff"}', "broken JSON"),
        pytest.param(b"[" * 100_000, "broken JSON", id="deep"),
        (b"[]", "not a notebook"),
        (b'{"nbformat": 4}', "not a notebook.*cells"),
        (b'{"nbformat": 3, "worksheets": 7}', "not a notebook"),
        (b'{"nbformat": 5, "cells": []}', "its format is 5"),
        (notebook(code(["x", 1])), r"not a notebook.*cells\[0\].source"),
        (notebook(code("x", "a"), code("y", "a")), "duplicate cell ids: 'a'"),
    ],
)
def test_a_broken_notebook_names_its_cause(content, cause):
    with pytest.raises(BrokenNotebook, match=cause):
        parse(content)


def test_a_byte_order_mark_and_crlf_are_read():
    content = codecs.BOM_UTF8 + notebook(code(["é\n", "b"])).replace(b"\n", b"\r\n")
    assert parse(content).cells[0].source == "é\nb"


@pytest.mark.parametrize(
    ("metadata", "language"),
    [
        ({"language_info": {"name": "R"}}, "r"),
        ({"kernelspec": {"language": "julia"}}, "julia"),
        ({"kernelspec": None}, "python"),
    ],
)
def test_the_language_comes_from_the_metadata(metadata, language):
    assert parse(notebook(**metadata)).language == language


def test_format_3_is_upgraded_the_same_way_every_time():
    output = {"output_type": "pyout", "prompt_number": 1, "text": ["2"], "metadata": {}}
    cell = {"cell_type": "code", "input": ["1 + 1"], "language": "python", "outputs": [output]}
    stored = {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": [cell]}]}
    content = json.dumps(stored).encode()
    [upgraded] = parse(content).cells
    assert (upgraded.source, upgraded.outputs[0]["data"]) == ("1 + 1", {"text/plain": "2"})
    assert parse(content).stored == parse(content).stored


def test_nbformat_is_not_imported_for_current_notebooks():
    script = (
        "import sys, jupyter_orca.notebooks.merge as merge;"
        f"merge.parse({notebook(code('x'))!r}); print('nbformat' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script]) == b"False\n"
