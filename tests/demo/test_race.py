import subprocess

import nbformat
from nbclient import NotebookClient

import jupyter_orca as orca
from tests.support import wait_for


def run_all(path):
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook).execute()
    return [cell.outputs for cell in notebook.cells if cell.cell_type == "code"]


def test_run_all_races_once_and_commits_the_winner(demo):
    _, _, [diff], _, real_agents = run_all(demo / "race.ipynb")
    assert "analysis.ipynb" in diff.data["text/html"]
    assert "image/png" in diff.data["text/html"]
    assert real_agents == []

    run_all(demo / "race.ipynb")
    [race] = orca.races.list()
    assert race.picked == "scripted-features"
    assert race.landing.committed
    assert list(race.results()["rmse"].sort_values().index) == [
        "scripted-features",
        "scripted-neighbours",
        "baseline",
        "scripted-memorizer",
    ]
    landed = subprocess.check_output(["git", "show", "--name-only", "--format="], text=True)
    assert landed.split() == ["analysis.ipynb", "model.py"]


def test_the_neighbours_agent_tries_a_typed_number(demo):
    race = orca.race("Improve it", ["scripted-neighbours"], env={"SCRIPTED_AGENT_PACE": "0.4"})
    lane = race["scripted-neighbours"]
    wait_for(lambda: lane.terminal and "type a number" in orca.terminals.read(lane).text)
    orca.terminals.send(lane, "8", enter=True)
    race.wait(timeout=90)
    assert "argsort()[:8]" in lane.diff().files[0].patch
