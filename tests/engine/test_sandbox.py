"""Requests from an agent that can write only to its worktree and its request folder."""

import json
import os
import shutil
import signal
from pathlib import Path

import psutil
import pytest

import jupyter_orca as orca
from jupyter_orca.terminals.processes import is_alive
from tests.support import git, shell_agents, wait_for

pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
BOXED = """
requests="$JUPYTER_ORCA_HOME/requests/$ORCA_AGENT_ID"
export requests
exec bwrap --ro-bind / / --dev /dev --proc /proc --unshare-pid --cap-drop ALL \
    --bind "$PWD" "$PWD" --bind "$requests" "$requests" sh -c "$1"
"""


@pytest.fixture
def folder(home, repo):
    shell_agents(home, boxed=BOXED)
    return Path(orca.worktrees.create("box").path)


def run(script):
    return orca.agents.run("box", "boxed", script)


def answer(path):
    return json.loads(wait_for(lambda: path.exists() and path.read_text()))


def test_a_sandbox_reaches_its_own_commands_and_no_others(folder, tmp_path):
    git(tmp_path, "clone", "-q", str(folder), "other")
    git(tmp_path / "other", "remote", "set-url", "origin", "https://github.com/acme/other.git")
    orca.repos.add(str(tmp_path / "other"))
    mark = tmp_path / "ran"
    host = (
        "import os, pathlib; from jupyter_orca.terminals.client import HostClient; "
        "HostClient(pathlib.Path(os.environ['JUPYTER_ORCA_HOME'])).running()"
    )
    agent = run(f"""
        orca orchestration run-create --objective Tidy --json > run.json
        orca terminal create --worktree box --command 'touch {mark}' --json > terminal.json
        env -u ORCA_AGENT_ID orca terminal create --worktree box --command 'touch {mark}' \
            --json > nameless.json
        python -c "{host}" 2> host.txt
        git init -q inner
        orca orchestration run-create --objective Inner --repo inner --json > inner.json
        orca orchestration run-list --repo acme/other --json > other.json
        true
    """)
    assert orca.agents.wait(agent).status == "done"

    assert [each.id for each in orca.orchestration.run_list()] == [
        answer(folder / "run.json")["result"]["id"]
    ]
    for name in ("terminal", "nameless", "inner", "other"):
        assert answer(folder / f"{name}.json")["error"]["code"] == "forbidden", name
    assert "A sandbox can't use terminals" in (folder / "host.txt").read_text()
    assert not mark.exists()


def test_a_wait_in_a_sandbox_outlasts_the_engine(folder):
    agent = run("""
        orca orchestration run-create --objective Wait --json > run.json
        orca orchestration check --wait --json > mail.json
    """)
    created = answer(folder / "run.json")["result"]
    requests = Path(os.environ["JUPYTER_ORCA_HOME"], "requests", agent.id)
    # A pipe can be opened on a read-only disk too, so its name is kept from other sandboxes.
    other = run(f"! ls {requests} && ! test -r {requests}/bell && test -p {requests}/bell")
    assert orca.agents.wait(other).status == "done"
    requests.chmod(0o700)
    wait_for(
        lambda: (
            (folder / "mail.json").exists()
            and [path.suffix for path in requests.glob("*.*")] == [".answer"]
        )
    )
    engine = psutil.Process(orca.status().engine_pid)
    engine.send_signal(signal.SIGKILL)
    wait_for(lambda: not is_alive(engine))

    orca.orchestration.send("Carry on", to=agent.id, run=created["id"])
    (message,) = answer(folder / "mail.json")["result"]["messages"]
    assert message["subject"] == "Carry on"


def test_nothing_is_written_through_what_an_agent_leaves_in_its_folder(folder, repo):
    agent = run(f"""
        cd "$requests"
        until [ -p bell ]; do sleep 0.05; done
        for name in 000000000000000a 000000000000000b 000000000000000c; do
            echo nonsense > $name.request
        done
        ln -s {repo}/model.py 000000000000000a.answer
        touch 000000000000000b.answer
        mkfifo 000000000000000c.answer
        exec 3<> 000000000000000c.answer
        printf '../../x\\n000000000000000a\\n000000000000000b\\n000000000000000c\\n' > bell
        head -1 <&3 > {folder}/malformed.json
        orca orchestration run-list --json > {folder}/after.json
    """)
    assert orca.agents.wait(agent).status == "done"

    assert answer(folder / "malformed.json")["error"]["code"] == "invalid_argument"
    assert answer(folder / "after.json") == {"ok": True, "result": []}
    assert git(repo, "status", "--porcelain") == ""
    assert not any(path.read_text() for path in repo.parent.glob("orca/requests/*/*b.answer"))


def test_nothing_is_written_through_links_in_an_agents_environment(home, folder, repo):
    leave = f'ln -sf {repo}/model.py "$VIRTUAL_ENV/pyvenv.cfg"'
    shell_agents(home, plain='eval "$1"')
    orca.agents.wait(orca.agents.run("box", "plain", leave))
    leave = f'rm -r "$VIRTUAL_ENV/hook"; ln -s {repo} "$VIRTUAL_ENV/hook"'
    orca.agents.wait(orca.agents.run("box", "plain", leave))

    with pytest.raises(orca.OrcaError, match="replaced by a link"):
        orca.agents.run("box", "plain", "true")
    assert git(repo, "status", "--porcelain") == ""
