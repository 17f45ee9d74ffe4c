"""The demo's race. The launcher starts it, and the notebook's first cell attaches to it."""

from pathlib import Path

from jupyter_orca.api.operations.races import StartRace

NOTEBOOK = "race.ipynb"
PROMPT = "Lower the validation error in model.py"
AGENTS = ["scripted-features", "scripted-neighbours", "scripted-memorizer"]
CHECK = "python evaluate.py"
METRIC = "rmse"
DATA = "data"


def start_operation(folder: Path, name: str) -> StartRace:
    return StartRace(
        PROMPT,
        agents=[*AGENTS],
        check=CHECK,
        minimize=METRIC,
        data=[DATA],
        name=name,
        repo=str(folder),
        origin=str(folder / NOTEBOOK),
    )
