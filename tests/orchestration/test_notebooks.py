"""A notebook that starts work may be run again, by the user or by an agent."""

import nbformat
from nbclient import NotebookClient

import jupyter_orca as orca
from tests.support import commit, shell_agents

CELL = """\
import jupyter_orca as orca
o = orca.orchestration
o.run_create("Audit")
tasks = [o.task_create("Look") for _ in range(2)]
for task in tasks:
    o.worker_start(task, "paid")
o.run_wait()
print(tasks[0].id)
"""
RACE = 'orca.race("Lower it", agents=["paid"]).wait()'


def notebook(*sources):
    return nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))


def test_a_run_is_paid_for_once(repo, home, tmp_path):
    shell_agents(home, paid=f"echo >> {tmp_path}/paid")
    NotebookClient(notebook(CELL), timeout=60).execute()
    orca.orchestration.run_create("Another, which is now the current one")
    (again,) = NotebookClient(notebook(CELL), timeout=60).execute().cells
    assert "Attached" in again.outputs[0].text
    assert (tmp_path / "paid").read_text() == "\n\n"
    assert [run.counts.get("completed", 0) for run in orca.orchestration.run_list()] == [0, 2]


def test_an_agent_that_runs_the_notebook_starts_nothing(repo, home, tmp_path):
    commit(repo, {"study.ipynb": nbformat.writes(notebook(CELL, RACE))})
    shell_agents(home, paid=f"touch {tmp_path}/paid", refresh="orca-notebook study.ipynb")
    orca.automations.create("nightly", "Refresh it", "refresh", "daily", disabled=True)
    run = orca.automations.wait(orca.automations.run("nightly"), timeout=60)
    assert run.status == "completed", run.output
    assert (orca.races.list(), orca.orchestration.run_list()) == ([], [])
    assert not (tmp_path / "paid").exists()
