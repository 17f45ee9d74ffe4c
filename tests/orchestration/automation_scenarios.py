"""An automation on a real SSH host. tests/agents/test_real_clis.py runs this in isolation."""

from pathlib import Path

import jupyter_orca as orca
from tests.support import shell_agents, wait_for, write
from tests.support import sshd as hosts
from tests.support.races import gate

sshd = hosts.sshd


def test_an_automation_on_a_host_takes_no_place_here(sshd, repo, home, tmp_path):
    write(home, {"config.yaml": "fleet: {max_agents: 1}"})
    shell_agents(home, here=gate(tmp_path / "never"), there="echo $WHERE | tee where")
    orca.hosts.add("box", ssh_config=str(sshd.config))
    race = orca.race("Hold the place", agents=["here"])
    wait_for(lambda: race["here"].status == "working")
    orca.automations.create("far", "Work", "there", "FREQ=SECONDLY;COUNT=1", host="box")
    [run] = wait_for(lambda: orca.automations.runs("far"))
    run = orca.automations.wait(run, timeout=120)
    assert (run.status, run.output) == ("completed", "far")
    [path] = (one.path for one in orca.worktrees.list() if one.id == run.worktree)
    assert Path(path, "where").read_text() == "far\n"
