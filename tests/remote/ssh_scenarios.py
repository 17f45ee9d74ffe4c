"""Work on a real SSH host. tests/agents/test_real_clis.py runs these in isolation."""

import json
import os
import signal
import sys
import sysconfig
import venv
from pathlib import Path

import yaml

import jupyter_orca as orca
from tests.support import commit, git, shell_agents, wait_for, write
from tests.support import sshd as hosts
from tests.support.jupyter import DIRECT
from tests.support.plans import WORKER
from tests.support.races import SCORED, gate, refused, run_race, set_error
from tests.support.runs import install_worker, reaches
from tests.support.sshd import ADDRESS, HOME, new_key

EVALUATE = """\
import json, os
from model import ERROR
assert os.environ["WHERE"] == "far" and "SECRET" not in os.environ
print(json.dumps({"rmse": ERROR + float(open("data/offset").read())}))
"""
sshd = hosts.sshd


def add_host(sshd, name="box"):
    return orca.hosts.add(name, ssh_config=str(sshd.config))


def lanes(race):
    return {lane.name: lane for lane in orca.races.show(race.id).lanes}


def statuses(race):
    return {lane.status for lane in lanes(race).values()}


def kill_engine():
    os.kill(orca.status().engine_pid, signal.SIGKILL)


def output_of(worktree, command):
    terminal = orca.terminals.create(worktree.id, command=command)
    orca.terminals.wait(terminal.id, timeout=60)
    return orca.terminals.read(terminal.id).text


def test_a_race_outlives_a_cut_link_and_its_winner_lands(sshd, repo, home, monkeypatch):
    monkeypatch.setenv("SECRET", "mine")
    ignored = {".gitignore": "data/\nmodels/\n.env\n", ".worktreeinclude": ".env\n"}
    commit(repo, {"evaluate.py": EVALUATE, **ignored})
    write(repo, {"data/offset": "0.5", ".env": "KEY=mine", "notes.txt": "uncommitted"})

    def script(error):
        return f"""
            echo "on $WHERE, $GIVEN, ${{SECRET:-no secret}}, $(cat notes.txt), $(ls .env 2>&-)."
            seq 1 500; {gate(f"{HOME}/cut")}; seq 501 3000
            {set_error(error)}; mkdir models; head -c 9000000 /dev/urandom > models/m.bin
            touch {HOME}/ended-{error}"""

    shell_agents(home, good=script(3), poor=script(7), endless="echo 500; sleep 1000")
    assert add_host(sshd).state == "connected"
    race = orca.race(
        "Lower it",
        agents=["good", "poor"],
        host="box",
        data=["data"],
        env={"GIVEN": "{lane}"},
        **SCORED,
    )
    terminal = wait_for(lambda: lanes(race)["good"].terminal)
    for name in ("good", "poor"):
        orca.terminals.wait(wait_for(lambda: lanes(race)[name].terminal), text="500", timeout=60)  # noqa: B023

    endless = orca.agents.run(orca.worktrees.create("own", host="box").id, "endless", "Go")
    orca.terminals.wait(endless.terminal, text="500", timeout=60)

    sshd.cut_link()
    (sshd.home / "cut").touch()
    wait_for(lambda: len(list(sshd.home.glob("ended-*"))) == 2)
    wait_for(lambda: statuses(race) == {"unreachable"})
    assert orca.agents.stop(endless.id).status == "unreachable"
    kill_engine()
    assert statuses(race) == {"unreachable"}
    assert orca.races.show(race.id).state == "running"
    with refused("refused", "unreachable"):
        race.pick("good")
    with refused("unreachable", "can't be reached"):
        orca.worktrees.create("elsewhere", host="box")

    sshd.restore_link()
    assert orca.agents.wait(endless.id, timeout=60).status == "stopped"
    orca.worktrees.remove("own")
    race.wait(90)
    shown = orca.races.show(race.id)
    assert [(lane.status, lane.score, lane.host) for lane in shown.lanes] == [
        ("done", 3.5, "box"),
        ("done", 7.5, "box"),
    ]
    assert (shown.baseline.score, shown.best.name) == (10.5, "good")
    first, *numbers = orca.terminals.read(terminal, limit=5000).text.splitlines()
    assert first == "on far, good, no secret, uncommitted, ."
    assert numbers == [str(number) for number in range(1, 3001)]
    model = next(path for path in sshd.worktrees() if "good" in path.name) / "models/m.bin"
    trained = model.read_bytes()

    race.pick("good")
    orca.races.collect(race.id)
    assert git(repo, "show", "HEAD:model.py") == "ERROR = 3"
    assert (repo / "models/m.bin").read_bytes() == trained
    assert git(repo, "status", "--short") == "?? notes.txt"
    assert sshd.worktrees() == []


def test_a_lane_runs_its_own_code_ahead_of_a_clone_on_the_host(sshd, repo, home, monkeypatch):
    project = "[project]\nname = 'shop'\nversion = '{}'\n"
    evaluate = "import json, shop, tools; print(json.dumps({'rmse': shop.ERROR + tools.BIAS}))"
    files = {"src/shop.py": "ERROR = 10", "lib/tools.py": "BIAS = 0.5", "evaluate.py": evaluate}
    commit(repo, files | {"pyproject.toml": project.format(2), "labels.csv": "SECRET"})
    # The user's Python finds `lib`. The host's has an older clone, installed editable.
    monkeypatch.setenv("PYTHONPATH", str(repo / "lib"))
    write(sshd.home, {"shop/src/shop.py": "ERROR = 99", "shop/pyproject.toml": project.format(1)})
    venv.create(sshd.home / "env", symlinks=True)
    origin = json.dumps({"url": f"file://{HOME}/shop", "dir_info": {"editable": True}})
    ours = f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})\n"
    write(
        next(sshd.home.glob("env/lib/*/site-packages")),
        {"shop.pth": f"{HOME}/shop/src\n{ours}", "shop-1.dist-info/direct_url.json": origin},
    )
    orca.hosts.add("box", ssh_config=str(sshd.config), python=f"{HOME}/env/bin/python")

    script = "echo 'ERROR = 3' > src/shop.py; git log --all -p | grep SECRET; python evaluate.py"
    write(repo, {"rows.csv": "1"})
    script += "; echo 2 > rows.csv"
    held = {
        "data": ["rows.csv"],
        "holdout": "grep -q SECRET labels.csv && python evaluate.py",
        "host": "box",
    }
    race = run_race(home, script, **SCORED, **held)
    lane = race["a"]
    assert (race.baseline.score, lane.score, lane.holdout.score) == (10.5, 3.5, 3.5)
    assert orca.terminals.read(lane.terminal).text == '{"rmse": 3.5}'
    race.pick(lane)
    assert (repo / "rows.csv").read_text() == "1"


def test_a_worktree_behind_a_jump_host_is_mirrored_both_ways(sshd, repo, home):
    for name in ("-oProxyCommand=touch pwned", "a b", "local"):
        with refused("invalid_argument", "destination|taken"):
            add_host(sshd, name)
    add_host(sshd, "inner")
    assert "port 2222" in sshd.log.read_text() and "from 127.0.0.1" in sshd.log.read_text()
    tree = orca.worktrees.create("far away", host="inner")
    folder = Path(tree.path)

    write(folder, {"from here.txt": "here\n"})
    assert (
        output_of(tree, "cat from*; echo 1 > 数据.py; git add -A; git commit -qm There") == "here"
    )
    assert git(folder, "log", "-1", "--format=%s by %an") == "There by Far"
    assert git(folder, "status", "--short") == ""
    commit(folder, {"b.py": "2\n"}, "Here")
    assert output_of(tree, "git status --short; git --no-pager log -1 --format=%s") == "Here"

    [there] = sshd.worktrees()
    write(folder, {"model.py": "ERROR = 1\n"})
    write(there, {"model.py": "ERROR = 2\n"})
    (there / "b.py").unlink()
    changed = {file.path for file in orca.diff(tree.id).files}
    [copy] = folder.glob("model.here-*.py")
    assert changed == {"from here.txt", "数据.py", "model.py", copy.name}
    assert (copy.read_text(), (folder / "model.py").read_text()) == ("ERROR = 1\n", "ERROR = 2\n")

    server = orca.terminals.create(tree.id, command="python -m http.server -b 127.0.0.1 8123")
    [port] = wait_for(lambda: orca.worktrees.ports(tree.id))
    assert port.port != 8123
    assert DIRECT.open(f"{port.url}model.py").read() == b"ERROR = 2\n"

    # What it asks reaches this engine, with a sandbox's rights.
    ask = "read prompt; orca worktree ports; orca terminal create -w x; echo $prompt > said"
    config = {
        "agents": [{"name": "asker", "command": ["sh", "-c", ask.replace("-w", "--worktree")]}]
    }
    (home / "config.yaml").write_text(yaml.safe_dump(config))
    agent = orca.agents.wait(orca.agents.run(tree.id, agent="asker", prompt="typed").id, timeout=60)
    assert (agent.status, (folder / "said").read_text()) == ("done", "typed\n")
    said = orca.terminals.read(agent.terminal).text
    assert str(port.port) in said and "not available inside an agent's sandbox" in said

    install_worker(home)
    orca.orchestration.run_create("Work there")
    task = orca.orchestration.task_create("echo $WHERE > where; report")
    worker = orca.orchestration.worker_start(task, "worker", host="inner")
    reaches(task, "completed")
    assert Path(worker["path"], "where").read_text() == "far\n"
    orca.worktrees.remove(worker["path"])

    # A restart of the host ends its terminals. It comes back with another key.
    (there / "late.bin").write_bytes(b"only there")
    sshd.power_off()
    old_key = (sshd.folder / "host_key").read_bytes()
    new_key(sshd.folder / "host_key")
    sshd.start()
    (there / "later.bin").write_bytes(b"only there")
    logins = sshd.log.read_text().count("Accepted publickey")
    wait_for(lambda: orca.hosts.list()[0].state == "unreachable")
    with refused("unauthorized", "host key of inner has changed"):
        orca.hosts.connect("inner")
    with refused("unauthorized", "host key of box has changed"):
        add_host(sshd, "box")
    with refused("unreachable", "was kept, since work may exist only on inner"):
        orca.worktrees.remove(tree.id)
    assert sshd.log.read_text().count("Accepted publickey") == logins

    sshd.power_off()
    (sshd.folder / "host_key").write_bytes(old_key)
    (sshd.folder / "host_key.pub").unlink()
    sshd.start()
    orca.hosts.connect("inner")
    wait_for(lambda: not orca.terminals.read(server.id).running)
    orca.worktrees.remove(tree.id)
    assert sshd.worktrees() == []
    orca.worktrees.restore(tree.id)
    assert (folder / "later.bin").read_bytes() == b"only there"

    orca.hosts.remove("inner")
    assert list(sshd.home.glob(".jupyter-orca/*")) == []
    with refused("not_found", "There is no host 'inner'"):
        orca.terminals.create(tree.id, command="true")
    orca.worktrees.move(tree.id, "local")
    assert output_of(tree, "echo ${WHERE:-near}") == "near"


def test_plans_and_automations_run_wholly_on_their_host(sshd, repo, home):
    add_host(sshd)
    commit(repo, {".gitignore": "data/"})
    write(repo, {"data/offset": "0.5", "notes.txt": "uncommitted"})
    spec = "echo $WHERE > where; git add -A; git commit -qm All"
    proposal = json.dumps({"tasks": [{"name": "one", "spec": spec}]})
    planner = f"[ $WHERE = far ] && echo '{proposal}' > orca-plan.json"
    shell_agents(home, planner=planner, worker=WORKER, nightly="echo $WHERE > where")
    check = "echo checked $WHERE $(cat data/offset)"
    options = {"agents": ["worker"], "check": check, "data": ["data"], "host": "box"}
    plan = orca.plan("Say where", planner="planner", **options).wait(90)
    plan.start()
    assert plan.wait(90)["one"].passed
    assert plan.log().text == "checked far 0.5\n"
    plan.merge()
    assert git(repo, "log", "--branches", "--", "notes.txt") == ""
    assert (repo / "where").read_text() == "far\n"

    orca.automations.create("nightly", "Go", "nightly", "0 0 1 1 *", host="box")
    run = orca.automations.wait(orca.automations.run("nightly"), timeout=60)
    [tree] = [one for one in orca.worktrees.list() if one.id == run.worktree]
    assert (run.status, tree.host) == ("completed", "box")
    assert Path(tree.path, "where").read_text() == "far\n"
    sshd.power_off()
    wait_for(lambda: orca.hosts.list()[0].state == "unreachable")
    run = orca.automations.wait(orca.automations.run("nightly"), timeout=60)
    assert (run.status, run.agent) == ("skipped_unavailable", None)


def test_a_full_queue_gets_a_machine_that_is_destroyed_once_fetched(sshd, repo, home, tmp_path):
    target = {"host": ADDRESS, "port": 2222, "hostKey": sshd.host_key, "python": sys.executable}
    result = {"connection": {"target": target | {"configFile": str(sshd.config)}}, "userData": 7}
    (sshd.folder / "known_hosts").unlink()
    calls, booted, finish = tmp_path / "calls", tmp_path / "booted", tmp_path / "finish"
    recipe = {
        "id": "cloud",
        "create": f"echo create $ORCA_VM_INSTANCE_ID >> {calls}; {gate(booted)}; cat result.json",
        "destroy": f"cat > {tmp_path}/payload; echo destroy $ORCA_VM_INSTANCE_ID >> {calls}",
        "idleMinutes": 0.03,
    }
    config = yaml.safe_dump({"environmentRecipes": [recipe]})
    commit(repo, {"orca.yaml": config, "result.json": json.dumps(result)})
    (home / "config.yaml").write_text("fleet: {max_agents: 1}")
    slow = f"touch {tmp_path}/begun; {gate(finish)}; {set_error(5)}"
    shell_agents(home, slow=slow, sent=f"{set_error(2)}; echo $WHERE > where")
    with refused("approval_required", "creates a machine of the recipe cloud"):
        orca.hosts.start("cloud")
    orca.approve(yes=True)

    race = orca.race("Lower it", agents=["slow", "sent"], **SCORED)
    # An agent whose engine dies while starting it fails, and would give up its place.
    wait_for(lambda: calls.exists() and (tmp_path / "begun").exists())
    kill_engine()
    booted.touch()
    # Nothing here calls on an engine meanwhile.
    wait_for(lambda: "destroy" in calls.read_text(), 120)
    assert lanes(race)["sent"].score == 2
    wait_for(lambda: not orca.hosts.list())
    instance = json.loads((tmp_path / "payload").read_text())
    assert instance["recipeResult"]["userData"] == 7
    assert calls.read_text().splitlines() == [
        f"{verb} {instance['instanceId']}" for verb in ("create", "destroy")
    ]
    assert sshd.worktrees() == []
    finish.touch()
    race.wait(60).pick("sent")
    assert (repo / "where").read_text() == "far\n"

    # Work that was asked to run here waits for its place.
    finish.unlink()
    install_worker(home)
    orca.orchestration.run_create("Work here", host="local")
    tasks = [orca.orchestration.task_create(f"{gate(finish)}; report") for _ in range(2)]
    for each in tasks:
        orca.orchestration.worker_start(each, "worker")
    wait_for(lambda: {"working", "queued"} <= {one.status for one in orca.agents.list()})
    finish.touch()
    for each in tasks:
        reaches(each, "completed")
    assert not orca.hosts.list()

    # What a failed `create` may have made is destroyed too.
    commit(repo, {"result.json": "Booting..."})
    orca.approve(yes=True)
    with refused("unavailable", "could not be created. It has to print"):
        orca.hosts.start("cloud")
    assert [line.split()[0] for line in calls.read_text().splitlines()[2:]] == ["create", "destroy"]


def test_a_host_that_only_checks_gets_no_secrets(sshd, repo, home):
    commit(repo, {".gitignore": ".env\n*.pem\nmodel.bin\n"})
    add_host(sshd)
    check = 'test "$WHERE" = far && test -e model.bin && test ! -e .env'
    work = f"{set_error(1)}; touch model.bin key.pem; echo KEY=mine > .env"
    race = run_race(home, work, check=check, check_host="box")
    assert race["a"].passed
    assert not list(sshd.home.rglob(".env"))
    (lane,) = (one for one in orca.worktrees.list() if one.id == race["a"].worktree)
    assert "may hold secrets: .env, key.pem" in " ".join(lane.notes)
    race.pick("a")
    race.collect()
    assert (repo / ".env").read_text() == "KEY=mine\n"
