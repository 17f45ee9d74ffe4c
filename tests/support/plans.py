"""Plans whose planner and workers are shell scripts."""

import json

import yaml

import jupyter_orca as orca
from tests.support import shell_agents, write

# A task's spec is a line of shell. Each start is noted, with the prompt.
WORKER = """printf '%s\\n' "$1" >> "$HOME/prompts"; line=$(printf '%s\\n' "$1" | head -n 1)
printf '%s\\n' "$line" >> "$HOME/started"; eval "$line" """
PLANNER = 'printf "%s\\n\\f" "$1" >> "$HOME/asked"; cp "$HOME/proposal" orca-plan.json'


def task(name, spec, *needs, **more):
    return {"name": name, "spec": spec, "needs": list(needs), **more}


def done(report):
    return f"orca orchestration send --type worker_done --outcome succeeded --subject '{report}'"


def propose(home, tasks, **more):
    shell_agents(home, planner=PLANNER, worker=WORKER)
    write(home.parent, {"user/proposal": json.dumps({"tasks": tasks, **more})})


def lines(home, name):
    path = home.parent / "user" / name
    return path.read_text().splitlines() if path.exists() else []


def run_tasks(home, tasks, **options):
    """A plan of these tasks, from a recipe of the user's."""
    shell_agents(home, worker=WORKER)
    write(home, {"recipes/mine.yaml": yaml.safe_dump({"description": "Do it", "tasks": tasks})})
    return orca.recipes.run("mine", agents=["worker"], **options)


def statuses(plan):
    return {each.name: each.status for each in plan.tasks}


def obstacle(plan):
    (decision,) = plan.wait(120).decisions
    return decision.kind, decision.title
