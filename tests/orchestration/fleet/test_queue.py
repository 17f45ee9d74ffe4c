import subprocess
import sys
from pathlib import Path

import yaml

import jupyter_orca as orca
from tests.conversations import scripted_claude as claude
from tests.support import commit, shell_agents, wait_for, write
from tests.support.races import gate, refused

runs = orca.orchestration


def configure(home, **fleet):
    path = home / "config.yaml"
    config = yaml.safe_load(path.read_text()) if path.exists() else {}
    path.write_text(yaml.safe_dump(config | {"fleet": fleet}))


def titles(state):
    return sorted(entry.title for entry in orca.queue.list().entries if entry.state == state)


def reason(title):
    return next((entry.reason for entry in orca.queue.list().entries if entry.title == title), "")


def automation(name, provider):
    orca.automations.create(name, f"Do {name}", provider, "daily", disabled=True)
    return orca.automations.run(name)


def test_races_workers_and_automations_share_the_users_limits(repo, home, tmp_path):
    work = f"{gate(tmp_path / 'go')}; echo $0 >> {tmp_path}/by"
    shell_agents(home, a=work, b=work)
    configure(home, max_agents=3, limits={"a": 1})
    commit(repo, {"orca.yaml": "fleet: {max_agents: 99, limits: {a: 99}}"})
    race = orca.race("Go", agents=["a", "a"], name="race")
    assert any("counts only in your config.yaml" in note for note in race.notes)
    runs.run_create("Many", agents=["a", "b"])
    for number in range(7):
        runs.task_create(f"t{number}")
    wait_for(lambda: len(titles("running")) == 3)
    run = automation("nightly", "b")
    orca.shutdown()
    queue = orca.queue.list()
    assert [entry.agent for entry in queue.entries if entry.state == "running"].count("a") == 1
    assert [(one.name, one.used) for one in queue.limits] == [("This machine", 3), ("a", 1)]
    assert reason(run.name) == "This machine is at its limit of 3."
    assert race["a-2"].detail == reason("race/a-2") == "a is at its limit of 1."
    text = subprocess.check_output(
        [sys.executable, "-m", "jupyter_orca", "queue", "list"], text=True
    )
    assert "Other tasks of its run are ahead of it." in text

    orca.queue.start(next(entry for entry in queue.entries if entry.title == "t6"))
    wait_for(lambda: "t6" in titles("running"))
    saved = (home / "config.yaml").read_text()
    write(home, {"config.yaml": ""})
    assert orca.queue.list().limits[0].limit == 3
    write(home, {"config.yaml": saved})
    configure(home, max_agents="many")
    assert "whole number" in orca.queue.list().notes[0]
    assert orca.queue.list().limits[0].limit == 3
    configure(home, max_agents=5)
    # The race and the automation have fewer places than the run, so one of them is next.
    wait_for(lambda: {"race/a-2", run.name} & {*titles("running")})
    (tmp_path / "go").touch()
    runs.run_wait(timeout=120)
    race.wait(60)
    assert orca.automations.wait(run, timeout=60).status == "completed"
    assert len((tmp_path / "by").read_text().split()) == 10
    with refused("not_found", "isn't waiting"):
        orca.queue.start(run.agent)


def test_agents_take_turns_and_crashes_are_restarted_within_a_bound(repo, home, tmp_path):
    count = f'set -- $1; echo $0 $1 >> {tmp_path}/log; tries=$(grep -c " $1$" {tmp_path}/log)'
    script = f"{count}; case $1 in flaky) [ $tries = 2 ];; broken) kill -9 $$;; esac"
    shell_agents(home, a=script, b=script)
    configure(home, agents=["a", "b"], restarts=1)
    runs.run_create("Turns", auto=True, max_parallel=1)
    for name in ("one", "flaky", "broken", "four"):
        runs.task_create(name)
    runs.run_wait(timeout=120)
    statuses = [task.status for task in runs.task_list()]
    assert statuses == ["completed", "completed", "failed", "completed"]
    log = sorted((tmp_path / "log").read_text().splitlines())
    assert log == ["a broken", "a broken", "a one", "b flaky", "b flaky", "b four"]


def test_unanswered_questions_do_not_stop_other_work(repo, home):
    dialog = "printf '\\033]7501;state=blocked:kind=question:msg=V2hpY2g/\\007'; read answer"
    shell_agents(home, a=dialog, b="orca orchestration ask --question Which", quick="true")
    configure(home, max_agents=2)
    done = orca.race("Go", agents=["quick"], name="done")
    done.wait(60)
    runs.run_create("Asks", agents=["b"])
    runs.task_create("Ask")
    wait_for(lambda: titles("running") == ["Ask"])
    race = orca.race("Go", agents=["a", "a", "a"], name="race")
    full = "This machine is at its limit of 2, with 2 waiting for an answer."
    wait_for(lambda: race["a-2"].detail == full)
    done["quick"].send("More")
    wait_for(lambda: (done["quick"].status, done["quick"].detail) == ("queued", full))

    configure(home, max_agents=2, idle_seconds=1)
    done.wait(60)
    wait_for(lambda: titles("lending") == ["Ask", "race/a", "race/a-2"])
    assert (titles("waiting"), race["a-3"].detail) == (["race/a-3"], full)
    orca.shutdown(terminals=True)  # or the waiting worker would start another engine


def test_the_task_that_holds_up_others_goes_first(repo, home, tmp_path):
    shell_agents(home, a=f"set -- $1; echo $1 >> {tmp_path}/log; {gate(tmp_path / 'go')}")
    runs.run_create("Chain", agents=["a"], max_parallel=1)
    for name in ("running", "next", "lone"):
        runs.task_create(name)
    runs.task_create("last", deps=[runs.task_create("awaited").id])
    wait_for(lambda: orca.queue.list().entries[-1].title == "lone")
    (tmp_path / "go").touch()
    runs.run_wait(timeout=60)
    log = (tmp_path / "log").read_text().split()
    assert log.index("awaited") < log.index("lone")


def test_work_that_waits_for_its_own_cannot_block_it(repo, home):
    delegate = (
        "orca orchestration run-create --objective Sub --agent leaf"
        " && orca orchestration task-create --spec Leaf && orca orchestration run-wait"
    )
    race = "orca race start --prompt Go --agent leaf --wait"
    shell_agents(
        home,
        leaf="touch leaf",
        middle=delegate,
        top=f"{delegate.replace('leaf', 'middle')} && {race}",
    )
    configure(home, max_agents=1, agents=["leaf", "middle"])
    run = orca.automations.wait(automation("nested", "top"), timeout=150)
    assert run.status == "completed", run
    assert sorted(agent.name for agent in orca.agents.list()) == ["leaf", "leaf", "middle", "top"]


def test_a_limit_is_waited_out_or_routed_round_as_the_user_allows(repo, home):
    claude.install(home)
    shell_agents(home, other='printf %s "$1" > briefing')
    commit(repo, {"orca.yaml": "fleet: {spare_agents: [other]}"})
    spare = Path(orca.accounts.add("claude", "spare").folder)
    write(Path.home(), {".claude/spent": ""})
    first = automation("first", "claude")
    wait_for(lambda: "claude/default has reached its usage limit, and resets" in reason(first.name))
    race = orca.race("Go", agents=["claude"])
    wait_for(lambda: "usage limit" in race["claude"].detail)
    race.stop()
    orca.shutdown()
    assert (titles("waiting"), len(claude.launches())) == ([first.name], 1)

    (Path.home() / ".claude/spent").unlink()
    orca.queue.retry("claude/default")
    assert orca.automations.wait(first, timeout=60).status == "completed"

    write(Path.home(), {".claude/spent": ""})
    configure(home, spare_accounts={"claude-code": ["spare"]}, idle_seconds=1)
    second = orca.automations.wait(automation("second", "claude"), timeout=60)
    assert (second.status, claude.launches()[-1]["argv"][0]) == ("completed", "--resume")
    assert claude.launches()[-1]["env"]["CLAUDE_CONFIG_DIR"] == str(spare)
    # Idle, it is stopped, and can be resumed.
    wait_for(lambda: next(a for a in orca.agents.list() if a.id == second.agent).can_resume)

    write(spare, {"spent": ""})
    configure(home, spare_accounts={"claude": ["spare"]}, spare_agents=["aider", "other"])
    runs.run_create("Moved", agents=["claude"])
    task = runs.task_create("Count the rows")
    runs.run_wait(timeout=60)
    assert runs.task_show(task).status == "completed"
    moved = orca.agents.list()[-1]
    [path] = (one.path for one in orca.worktrees.list() if one.id == moved.worktree)
    assert (moved.name, "Count the rows" in Path(path, "briefing").read_text()) == ("other", True)


def test_work_does_not_move_to_an_agent_whose_settings_were_written_for_it(repo, home):
    claude.install(home)
    limited = "printf '\\033]7501;state=error:kind=rate_limit:msg=TGltaXQ=\\007'; exit 1"
    shell_agents(home, a=f"mkdir -p .claude; echo {{}} > .claude/settings.json; {limited}")
    configure(home, spare_agents=["claude"])
    run = automation("planted", "a")
    wait_for(lambda: "can't move to claude: .claude/settings.json changed" in reason(run.name))
    assert "a/default has reached its usage limit, and is tried again" in reason(run.name)
    orca.agents.stop(run.agent)
    assert orca.automations.wait(run, timeout=60).status == "stopped"
    assert (orca.queue.list().entries, (Path.home() / "launches").exists()) == ([], False)
