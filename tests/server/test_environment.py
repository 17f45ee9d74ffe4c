import subprocess
import sys

import jupyter_orca as orca
from tests.support import shell_agents


def test_a_follow_up_from_a_page_keeps_the_users_python_and_variables(
    jupyter, home, tmp_path, monkeypatch
):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "mine"], check=True)
    (next(tmp_path.glob("mine/lib/*/site-packages")) / "only_mine.py").touch()
    seen = tmp_path / "seen"
    shell_agents(home, a=f"python -c 'import only_mine' && echo \"$DATABASE\" >> {seen}")
    monkeypatch.setenv("DATABASE", "staging")
    monkeypatch.setattr(sys, "executable", str(tmp_path / "mine/bin/python"))
    agent = orca.agents.wait(orca.agents.run(orca.worktrees.create("task"), "a", "Go"))
    jupyter.call("agent.send", id=agent.id, text="Again")
    assert orca.agents.wait(agent).status == "done"
    assert seen.read_text() == "staging\nstaging\n"
