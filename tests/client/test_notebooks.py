"""The magic and the scoreboard in a real kernel, without a browser."""

import os

import nbformat
import pytest
from nbclient import NotebookClient
from nbconvert import HTMLExporter

import jupyter_orca as orca
from jupyter_orca.api.home import LANE_VARIABLE
from tests.client.scripted import add_agents

RACE_CELL = "%%race --agent good bad --check 'python evaluate.py' --minimize rmse\nLower it"


def execute(*sources, **options):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    return NotebookClient(notebook, store_widget_state=False, timeout=60, **options).execute()


def shown(cell):
    return "".join(out.get("text") or out["data"].get("text/html", "") for out in cell.outputs)


@pytest.fixture(autouse=True)
def release(home, repo):
    return add_agents(home)


@pytest.mark.parametrize("loader", ["import jupyter_orca", "%load_ext jupyter_orca"])
def test_the_magic_binds_the_race_and_expands_nothing(loader):
    prompt = "Cost in $name is {name}\n\n  !ls -l?"
    cells = execute(
        f"{loader}\nname = 'expanded'",
        f"%%race --agent echo --env 'GREETING=$name {{lane}}' --wait\n{prompt}\n",
        "print(race.task)",
        "print(open(race['echo'].path + '/greeting.txt').read())",
    ).cells
    assert [shown(cell) for cell in cells[2:]] == [f"{prompt}\n", "$name echo\n"]


def test_the_magic_reports_bad_flags_without_a_traceback():
    lines = ["--agnet a", "--check 'open", "--prompt other"]
    magics = (f"%%race {line}\nGo" for line in [*lines, "--help"])
    _, *failed, helped = execute("import jupyter_orca", *magics, allow_errors=True).cells
    causes = ["--agnet", "No closing quotation", "--prompt"]
    for cell, cause in zip(failed, causes, strict=True):
        (line,) = cell.outputs[0].traceback
        assert cause in line
    assert "--minimize" in shown(helped)
    assert orca.races.list() == []


def test_an_executed_notebook_keeps_the_final_scoreboard():
    notebook = execute("import jupyter_orca", RACE_CELL, "race.wait();", "race.pick(race.best)")
    assert "Picked good" in shown(notebook.cells[1])
    page, _ = HTMLExporter().from_notebook_node(notebook)
    assert "50.0% better" in page
    assert 'alt="rmse over time; lower is better"' in page


def test_a_notebook_is_known_by_its_path(monkeypatch):
    def race_of(path):
        monkeypatch.setenv("JPY_SESSION_NAME", path)
        return shown(execute("import jupyter_orca", RACE_CELL, "print(race.id)").cells[2])

    assert race_of("a.ipynb") == race_of("a.ipynb") != race_of("b.ipynb")


def test_inside_a_lane_the_race_s_own_notebook_runs_through(home, monkeypatch):
    monkeypatch.setenv(LANE_VARIABLE, "good")
    steps = ["await race", "race.results()", "race.best.diff()", "race.pick(race.best)"]
    cells = execute("import jupyter_orca", RACE_CELL, *steps).cells
    assert "race calls do nothing" in shown(cells[1])
    assert os.listdir(home) == ["config.yaml"]


def test_a_scoreboard_revives_an_engine_only_while_its_race_runs(home, release):
    set_up = f"""
import os, time, jupyter_orca as orca
from jupyter_orca.client import connection, live

def until(condition):
    while not condition():
        time.sleep(0.02)

passed, any_running = [], live._any_running
live._any_running = lambda: passed.append(1) or any_running()

def ticks(count):
    passed.clear()
    until(lambda: len(passed) >= count)

race = orca.race("Lower it", "held")
display(race)
board = live._shown[race.id]
until(lambda: board.view["lanes"][0]["status"] == "working")
orca.shutdown()
open({str(release)!r}, "w").close()
"""
    revived = "until(lambda: not any_running()); print(board.view['state'])"
    left_alone = "orca.shutdown(); ticks(4); print(connection._connect())"
    cells = execute(set_up, revived, left_alone).cells
    assert [shown(cell) for cell in cells[1:]] == ["finished\n", "None\n"]
