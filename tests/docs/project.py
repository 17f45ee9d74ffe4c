"""The repository in which the examples run, its agents, and what each page takes for granted."""

import json
from pathlib import Path

import nbformat
import yaml

import jupyter_orca as orca
from tests.support import commit, git, write
from tests.support.plans import task

CHECK = 'import json\nfrom model import ERROR\nprint(json.dumps({"rmse": ERROR}))\n'
FORM = """<input id="city"><p id="total">7</p>
<button onclick="total.textContent = 'Saved'">Save</button>"""
TASKS = [task("features", "Add the features"), task("models", "Compare models", "features")]
# It stands in for both Claude Code and Codex. $0 is its name and $1 its prompt.
AGENT = rf"""
case "$1" in
*orca-plan.json*) echo '{json.dumps({"tasks": TASKS})}' > orca-plan.json; exit ;;
Install*) printf '\033]7501;state=blocked:kind=permission:msg=TWF5IEk/\007'; read -r answer ;;
esac
if [ -n "$ORCA_LANE" ]; then
  echo "ERROR = ${{#0}}" > model.py
  sed -i.old "s/plot()/plot('$0')/" report.ipynb && rm report.ipynb.old
else
  printf '# By %s\nrows = []\n' "$0" >> load.py
fi
"""


def notebook(*sources):
    return nbformat.writes(
        nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])
    )


def configure(home):
    agents = [
        {"name": name, "command": ["sh", "-c", AGENT, name, "{prompt}", "{model}", "{effort}"]}
        for name in ("claude", "codex")
    ]
    (home / "config.yaml").write_text(yaml.safe_dump({"agents": agents}))


def make_repository(folder):
    folder.mkdir()
    git(folder, "init", "-q")
    files = {
        ".gitignore": "data/\nlookup.csv\n.env\n__pycache__/\n",
        "model.py": "ERROR = 10.0\n",
        "evaluate.py": CHECK,
        "final.py": f"open('data/test.csv')\n{CHECK}",
        "test_model.py": "def test_model():\n    import model\n",
        "load.py": "LIMIT = 100\n",
        "rates.py": "rate = 0.2\n",
        "logo.png": b"\x89PNG\r\n\x1a\n\0",
        "report.ipynb": notebook("import model", "plot()"),
        "report.html": FORM,
    }
    commit(folder, files, "Start")
    ignored = ("data/raw/a.csv", "data/clean/a.csv", "data/test.csv", "lookup.csv", ".env")
    write(folder, dict.fromkeys(ignored, "a,b\n1,2\n"))
    git(folder, "init", "-q", "--bare", f"{folder}.git")
    git(folder, "remote", "add", "origin", f"{folder}.git")
    git(folder, "push", "-q", "origin", "main")


def worktree(name, files):
    write(folder := Path(orca.worktrees.create(name).path), files)
    return folder


def loader():
    return worktree(
        "loader", {"load.py": "LIMIT = 5\nA = 1\nB = 2\n", "report.ipynb": notebook("1", "2")}
    )


def loader_with_agent():
    folder = loader()
    orca.agents.wait(orca.agents.run("loader", "claude", "Skip empty rows"))
    orca.reviews.finish("loader")
    return folder


def tune():
    """A finished race, which the kernel has as `race`."""
    rules = {"check": "python evaluate.py", "minimize": "rmse"}
    orca.race("Lower the error", ["claude", "codex"], name="tune", **rules).wait(60)
    return "race = orca.races.get('tune')"


def several_worktrees():
    worktree("plots", {"plots.py": ""})
    worktree("readme", {"README.md": ""})
    worktree("rates", {"rates.py": "rate = 0.3\n", "logo.png": b"\0theirs"})
    commit(Path(), {"rates.py": "rate = 0.1\n", "logo.png": b"\0yours"})


def tables():
    return "import pandas; customers = sales = stores = pandas.DataFrame({'id': [1, 2]})"


# A step may return code for the kernel.
GIVEN = {
    "agents": [loader],
    "browser": [loader_with_agent],
    "diffs": [loader_with_agent, tune],
    "landing": [loader, several_worktrees, tune],
    "races": [tables],
    "recovery": [loader],
    "review": [loader_with_agent],
    "scoreboard": [tune],
    "shipping": [loader],
    "terminals": [loader],
}
