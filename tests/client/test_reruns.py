"""Running a notebook again, outside races."""

from concurrent.futures import ThreadPoolExecutor

import jupyter_orca as orca
from tests.client.test_notebooks import execute, shown
from tests.support import shell_agents

CELLS = [
    "import jupyter_orca as orca",
    "worktree = orca.worktrees.create('loader')",
    "agent = orca.agents.wait(orca.agents.run(worktree, 'a', 'Fix it'))",
    "for _ in range(2):\n    orca.agents.wait(orca.agents.send(agent, 'More'))",
    "orca.automations.wait(orca.automations.run('nightly'))",
]


def test_running_all_again_makes_and_pays_for_nothing(home, repo, tmp_path):
    turns = tmp_path / "turns"
    shell_agents(home, a=f'echo "$1" >> {turns}')
    orca.automations.create("nightly", "Look", trigger="weekly", day="Sunday", provider="a")

    execute(*CELLS)
    names = [worktree.name for worktree in orca.worktrees.list()]
    again = execute(*CELLS).cells
    for cell in again[1:]:
        assert "nothing new was started" in shown(cell), cell.source
    assert turns.read_text().split() == ["Fix", "it", "More", "More", "Look"]
    assert [worktree.name for worktree in orca.worktrees.list()] == names

    orca.worktrees.remove("loader")
    execute(*CELLS[:3], CELLS[4].replace("'nightly'", "'nightly', key='Monday'"))
    assert turns.read_text().split()[5:] == ["Fix", "it", "Look"]


def test_an_agent_that_failed_is_started_again(home, repo, tmp_path):
    turns = tmp_path / "turns"
    shell_agents(home, a=f"echo >> {turns}; exit 1")
    execute(*CELLS[:3])
    execute(*CELLS[:3])
    assert (turns.read_text(), len(orca.worktrees.list())) == ("\n\n", 1)


def test_exactly_the_prompts_that_failed_are_sent_again(home, repo, tmp_path):
    turns, failing = tmp_path / "turns", tmp_path / "failing"
    shell_agents(home, a=f'echo "$1" >> {turns}; ! grep -q "$1" {failing}')

    def run_all(fails):
        failing.write_text(fails)
        turns.write_text("")
        worktree = orca.worktrees.create("loader", key="today")
        agent = orca.agents.wait(orca.agents.run(worktree, "a", "A", key="today"))
        for text in "BC":
            orca.agents.wait(orca.agents.send(agent, text, key="today"))
        return "".join(turns.read_text().split())

    assert [run_all(fails) for fails in ("ABC", "BC", "D", "D")] == ["ABC", "ABC", "BC", ""]
    assert orca.agents.wait(orca.agents.send(orca.agents.list()[-1], "D")).status == "failed"
    assert run_all("") == ""


def test_a_repeat_waits_for_the_call_that_is_still_under_way(home, repo):
    orca.worktrees.list()
    with ThreadPoolExecutor() as pool:
        made = pool.map(lambda _: orca.worktrees.create("loader", key="today").id, range(4))
    assert set(made) == {worktree.id for worktree in orca.worktrees.list()}
    assert len(orca.worktrees.list()) == 1
