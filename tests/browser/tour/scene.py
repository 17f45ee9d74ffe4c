"""A repository in the middle of a busy day, so that every view has something to show."""

import base64
import io
import math
from pathlib import Path

from PIL import Image, ImageDraw

import jupyter_orca as orca
from tests.browser.lab import REPORTING, display, notebook
from tests.conversations import scripted_claude as claude
from tests.support import commit, shell_agents, wait_for, write
from tests.support.plans import done, propose, task
from tests.support.races import SCORED

RACE_CELL = 'import jupyter_orca as orca\norca.races.get("demand")'
PAGE = """<title>Weekly demand</title><meta name="viewport" content="width=device-width">
<h1>Weekly demand</h1><p>Orders rose by 4.7% in the north, and fell in the other regions.</p>"""
REPLY = "I tried **three** models:\n\n| model | rmse |\n|---|---|\n| `ridge` | 4.1 |"
HOST = {"destination": "me@gpu.invalid", "python": None, "recipe": None, "detail": ""}
HOSTS = [
    HOST | {"id": "host_1", "name": "gpu-box", "state": "connected"},
    HOST | {"id": "host_2", "name": "spare", "state": "unreachable", "detail": "It timed out."},
]


def plot(waves):
    image, png = Image.new("RGB", (360, 140), "white"), io.BytesIO()
    points = [(x, 70 + 55 * math.sin(x * waves / 60)) for x in range(360)]
    ImageDraw.Draw(image).line(points, "teal", 2)
    image.save(png, "PNG")
    return png.getvalue()


def project(error):
    """The files that lanes and worktrees change."""
    figure = display({"image/png": base64.b64encode(plot(error)).decode()})
    fit = f'# Weeks before 2020 are too sparse\nmodel = fit(sales, depth={error}, loss="huber")'
    return {
        "model.py": f'"""Forecasts weekly demand."""\n\n# On the last quarter\nERROR = {error}\n',
        "notebooks/01 explore.ipynb": notebook("sales = load()", (fit, [figure])),
        "reference/regions.csv": f"region,weight\nnorth,0.{error}\nsouth,0.5\nZürich,0.1\n",
        "figures/residuals.png": plot(error),
    }


def start_repository(repo, home, scratch):
    for error in (3, 6):
        write(scratch / f"error-{error}", project(error))
    commit(repo, project(9) | {"race.ipynb": notebook(RACE_CELL), "report.html": PAGE})
    shell_agents(
        home,
        trees=f"{REPORTING} cp -R {scratch}/error-3/. .; say done 'Used boosted trees'",
        linear=f"cp -R {scratch}/error-6/. .",
        careful=f"{REPORTING} ask permission 'Run pip install lightgbm?'",
        broken="echo 'MemoryError: 12 GB are not enough'; exit 3",
    )
    claude.install(home)


def work_for_a_day(repo, home, hub):
    """Returns the ids that views are opened by."""
    orca.race("Try a seasonal term", agents=["linear"], name="seasons", **SCORED).wait()
    orca.races.get("seasons").discard()
    lanes = ["trees", "linear", "careful", "broken"]
    race = orca.race("Lower the error of the weekly forecast", lanes, name="demand", **SCORED)

    hub.boards = {"Sprint 12": ["Todo", "Done"]}
    hub.add_issue("The loader skips rows with no date", labels=["bug"], column="Todo")
    tune = orca.worktrees.create("tune-the-forecast")
    agent = orca.agents.wait(orca.agents.run(tune, "claude", "Tune the forecast"))
    call = claude.tool_call("pytest -q", "1 failed", True)
    claude.append(claude.transcripts()[0], *call, claude.reply(REPLY))
    write(Path(tune.path), project(4))
    pull = orca.pulls.create(tune, title="Tune the forecast", message="Tune the forecast")
    hub.set_check(pull.number, "tests", "failed", "FAILED test_floor")
    hub.add_review(pull.number, "request_changes", "", [("model.py", 4, "Why four?")])
    write(Path(tune.path), project(5) | {"keys.py": f"TOKEN = 'ghp_{'a1B2' * 9}'\n"})
    orca.comments.add(worktree=tune, path="model.py", line=4, text="Is this on the *holdout*?")

    tasks = [
        task("load", done("Loaded 52 weeks"), title="Load the orders"),
        task("ask", "orca orchestration ask --question 'Which region?' --options a,b", "load"),
        task("chart", "true", "ask", title="Draw the chart"),
    ]
    propose(home, tasks)
    plan = orca.plan("Chart the demand by region", ["worker"], planner="planner")
    plan.wait()
    plan.start()
    automation = orca.automations.create("Nightly check", "Count rows", "linear", "daily")
    orca.automations.run(automation)
    orca.accounts.add(agent="claude", name="spare")
    plan.wait()
    wait_for(lambda: race.best and race["linear"].passed and race["careful"].status == "needs_you")
    commit(repo, project(8) | {"orca.yaml": "scripts: {archive: ./teardown.sh}\n"})
    return {
        "race": race.id,
        "lane": race["trees"].worktree,
        "asker": race["careful"].agent,
        "worktree": tune.id,
        "agent": agent.id,
        "plan": plan.id,
    }
