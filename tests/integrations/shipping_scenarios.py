"""Shipping from a real SSH host. tests/agents/test_real_clis.py runs this in isolation."""

import jupyter_orca as orca
from tests.integrations.shipping.shipments import add_origin, failure
from tests.remote.ssh_scenarios import add_host, output_of
from tests.support import git
from tests.support import sshd as hosts

sshd = hosts.sshd


def test_a_hosts_work_is_pushed_from_here_and_no_token_goes_there(sshd, repo, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "a-token-of-mine")
    bare = add_origin(repo)
    add_host(sshd)
    far = orca.worktrees.create("far", host="box")
    work = "echo 1 > a.py; git add a.py; git commit -qm There; echo 2 > b.py; env"
    variables = output_of(far, work)
    assert "WHERE=far" in variables and "GH_TOKEN" not in variables

    orca.ship.push("far", message="Here")
    assert git(bare, "log", "--format=%s", "main..far").split() == ["Here", "There"]
    assert output_of(far, "git log -1 --format=%s; git status --short").split() == ["Here"]

    sshd.power_off()
    refused = failure(orca.ship.push, "far")
    assert refused.code == "unreachable" and "box" in refused.message
