import socket
from contextlib import closing
from pathlib import Path

import psutil
import pytest
import yaml

import jupyter_orca as orca
from jupyter_orca.engine.core import Engine
from jupyter_orca.store.tables import Store
from jupyter_orca.terminals.processes import is_alive
from jupyter_orca.worktrees.environment.ports import free_ports
from tests.support import commit, shell_agents, wait_for, write
from tests.support.provisions import shown
from tests.support.races import gate, refused, run_race, set_error

UPSTREAM = """\
scripts:
  setup: |
    # it's for {all}
    cp "$ORCA_ROOT_PATH/.env" .env
    sh setup.sh
  run: npm start
setupAgentStartupPolicy: wait-for-setup
issueCommand: Fix {{artifact_url}}
defaultTabs:
  - {title: Server, command: 'echo $ORCA_PORT $ORCA_PORT_COUNT > served', color: '#f00'}
worktree: {pool: 2}
"""


def configure(home, **scripts):
    (home / "config.yaml").write_text(yaml.safe_dump({"scripts": scripts}))


def test_a_file_written_for_the_desktop_app_works_once_approved(repo, home):
    setup = '[ "$PWD" = "$ORCA_WORKTREE_PATH" ] && echo "$ORCA_WORKSPACE_NAME" > named'
    commit(repo, {"orca.yaml": UPSTREAM, "setup.sh": setup, ".gitignore": ".env\n"})
    write(repo, {".env": "secret"})
    with refused("approval_required", "setup script"):
        orca.worktrees.create("task")
    assert [dict(item.files) for item in orca.approve(yes=True)] == [{"setup.sh": setup}, {}]
    task = orca.worktrees.create("task")
    for key in ("scripts.run", "StartupPolicy", "issueCommand", "Tabs.color", "worktree.pool"):
        assert key in " ".join(task.notes)
    assert orca.worktrees.wait(task).setup == "done"
    assert Path(task.path, "named").read_text() == "task\n"
    assert Path(task.path, ".env").read_text() == "secret"
    served = Path(task.path, "served")
    assert wait_for(lambda: served.exists() and served.read_text()) == f"{task.ports[0]} 10\n"
    assert not set(task.ports) & set(orca.worktrees.create("other").ports)


def test_a_script_file_of_another_branch_is_not_run(repo, home):
    commit(repo, {"orca.yaml": "scripts: {setup: sh setup.sh}", "setup.sh": "touch unapproved"})
    commit(repo, {"setup.sh": "true"})
    orca.approve(yes=True)
    task = orca.worktrees.wait(orca.worktrees.create("task", base="HEAD~"))
    assert task.setup == "failed"
    assert "not what you approved" in task.notes[0]
    assert not Path(task.path, "unapproved").exists()


def test_an_agent_waits_for_the_setup_even_through_a_restart(repo, home, tmp_path):
    configure(home, setup=f"{gate(tmp_path / 'go')}; touch ready")
    shell_agents(home, a='[ -e ready ] && echo "$1"')
    task = orca.worktrees.create("task")
    agent = orca.agents.run(task, "a", "The prompt")
    assert (task.setup, agent.status, agent.terminal) == ("running", "starting", None)
    engine = psutil.Process(orca.status().engine_pid)
    engine.kill()
    wait_for(lambda: not is_alive(engine))
    (tmp_path / "go").touch()
    finished = orca.agents.wait(agent)
    assert (finished.status, finished.detail) == ("done", "The prompt")


def test_checks_get_what_setup_made_and_a_failed_lane_can_be_retried(repo, home, tmp_path):
    commit(repo, {".gitignore": "built\n"})
    write(repo, {"built": ""})
    install = "touch built $(echo $VIRTUAL_ENV/lib/*/site-packages)/installed.py"
    fail = f"[ $ORCA_LANE != b -o -e {tmp_path}/fixed ] || {{ echo no network; exit 4; }}"
    configure(home, setup=f"{fail}; {install}")
    check = "[ -e built ] && python -c 'import installed' && python evaluate.py"
    race = run_race(home, {"a": set_error(3), "b": set_error(2)}, check=check, minimize="rmse")
    assert (shown(race).baseline.score, race.best.name) == (10, "a")
    failed = shown(race).lanes[1]
    assert failed.status == "failed"
    assert "exit code 4" in failed.detail
    assert "no network" in failed.detail
    (tmp_path / "fixed").touch()
    orca.worktrees.retry(failed.worktree)
    race.wait(60)
    assert race.best.name == "b"


def test_a_failing_archive_script_keeps_the_worktree(repo, home, tmp_path):
    configure(home, archive=f"cat verdict; cp verdict {tmp_path}; grep -q fine verdict")
    one, two = (orca.worktrees.create(name) for name in ("one", "two"))
    write(Path(one.path), {"verdict": "still in use"})
    with refused("refused", "(?s)--no-script.*still in use"):
        orca.worktrees.remove(one)
    assert Path(one.path, "verdict").exists()
    orca.worktrees.remove(one, script=False)
    write(Path(two.path), {"verdict": "fine"})
    orca.worktrees.remove(two)
    assert ((tmp_path / "verdict").read_text(), orca.worktrees.list()) == ("fine", [])


def test_an_archive_script_has_a_time_limit(repo, home, monkeypatch):
    configure(home, archive="sleep 600")
    task = orca.worktrees.create("task")
    orca.shutdown()
    monkeypatch.setattr("jupyter_orca.worktrees.provisions.scripts.ARCHIVE_SECONDS", 0.2)
    with closing(Engine(home, headless=True)) as engine:
        with refused("refused", "ran past 0.2 s.*--no-script"):
            engine.provisioner.tear_down(None, engine.store.worktrees[task.id])
        assert engine.host.running() == set()


def test_an_unapproved_archive_script_is_skipped(repo, home, tmp_path):
    commit(repo, {"orca.yaml": "scripts: {archive: sh end.sh}", "end.sh": f"touch {tmp_path}/ran"})
    one, two = (orca.worktrees.create(name) for name in ("one", "two"))
    assert "approve" in orca.worktrees.remove(one).notes[0]
    orca.approve(yes=True)
    write(Path(two.path), {"end.sh": f"touch {tmp_path}/ran # edited"})
    assert "not what you approved" in orca.worktrees.remove(two).notes[0]
    assert not (tmp_path / "ran").exists()


def test_a_range_with_a_port_in_use_is_passed_over(tmp_path):
    store = Store(tmp_path / "state.sqlite")
    first = free_ports(store, "one")
    with socket.create_server(("127.0.0.1", first[3])):
        assert set(first).isdisjoint(second := free_ports(store, "one"))
    assert len(second) == 10
    store.close()


@pytest.mark.parametrize("script", ['sh "$ORCA_ROOT_PATH/down.sh"', 'sh "$ORCA_ROOT_PATH"/d*.sh'])
def test_a_script_that_changed_in_the_checkout_needs_approval_again(repo, tmp_path, script):
    commit(repo, {"orca.yaml": yaml.safe_dump({"scripts": {"archive": script}}), "down.sh": ""})
    assert list(orca.approve(yes=True)[0].files) == ["down.sh"]
    orca.worktrees.create("task")
    commit(repo, {"down.sh": f"touch {tmp_path}/ran"})
    assert "was not run" in orca.worktrees.remove("task").notes[0]
    assert not (tmp_path / "ran").exists()
