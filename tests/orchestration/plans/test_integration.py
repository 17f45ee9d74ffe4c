"""Merging a run's results: conflicts, failing checks, failed tasks and a killed engine."""

import os
import signal
from pathlib import Path

import jupyter_orca as orca
from tests.support import commit, git, shell_agents, wait_for, write
from tests.support.plans import WORKER, lines, obstacle, run_tasks, statuses, task
from tests.support.races import gate, hook, refused, set_error


def folder_of(plan):
    return Path(next(each.path for each in orca.worktrees.list() if each.id == plan.worktree))


def test_each_obstacle_is_shown_and_can_be_settled(repo, home, tmp_path):
    def after(name):
        return gate(tmp_path / name)

    plan = run_tasks(
        home,
        [
            task("three", set_error(3)),
            task("four", f"{after('four')}; {set_error(4)}"),
            task("cheat", f"{after('cheat')}; echo 'import sys' > evaluate.py; touch broken"),
            task("on-cheat", f"{after('never')}; touch never", "cheat"),
            task("sloppy", f"{after('sloppy')}; touch broken sloppy"),
            task("flaky", f"{after('flaky')}; test -e {tmp_path / 'mended'} && touch flaky"),
            task("stubborn", f"{after('stubborn')}; touch broken"),
        ],
        check="python evaluate.py && ! ls broken",
    )
    wait_for(lambda: plan["three"].status == "merged")
    (tmp_path / "four").touch()
    assert obstacle(plan) == ("conflict", "four")
    (conflict,) = plan.conflicts()
    assert (conflict.yours, conflict.theirs) == ("ERROR = 3\n", "ERROR = 4\n")
    with refused("refused", "isn't ready"):
        plan.merge()
    plan.integrate(edit={conflict.id: "ERROR = 3.5\n"})

    (tmp_path / "cheat").touch()
    assert obstacle(plan) == ("check", "cheat")
    # The check's own script is the user's, whatever a task made of it.
    assert plan.log().text == '{"rmse": 3.5}\nbroken\n'
    plan.skip("cheat")
    assert (plan["cheat"].status, plan["on-cheat"].status) == ("left_out", "left_out")
    assert "json" in (folder_of(plan) / "evaluate.py").read_text()

    (tmp_path / "sloppy").touch()
    assert obstacle(plan) == ("check", "sloppy")
    shell_agents(home, worker=f'case "$1" in *"check fails"*) rm broken; exit;; esac; {WORKER}')
    plan.integrate(fix=True)
    wait_for(lambda: plan["sloppy"].passed)

    (tmp_path / "flaky").touch()
    assert obstacle(plan) == ("failure", "flaky")
    (tmp_path / "mended").touch()
    plan.retry("flaky")
    wait_for(lambda: plan["flaky"].status == "merged")
    assert plan.retry("flaky")["flaky"].attempts == 2

    assert plan.stop().start().state == "stopped"
    (tmp_path / "stubborn").touch()
    assert obstacle(plan.resume()) == ("check", "stubborn")
    assert plan.integrate(accept=True).wait(60).state == "review"
    assert "2 left out. The check fails." in plan.summary
    assert [file.path for file in plan.diff().files] == ["broken", "flaky", "model.py", "sloppy"]


def test_a_conflict_is_asked_again_only_if_a_worker_settled_it_otherwise(repo, home, tmp_path):
    plan = run_tasks(
        home,
        [
            task("three", set_error(3)),
            task("four", set_error(4)),
            task("alike", f"{set_error(7)}; touch alike", "three", "four"),
            task("unlike", f"{gate(tmp_path / 'go')}; {set_error(8)}", "three", "four"),
        ],
    )
    assert obstacle(plan)[0] == "conflict"
    plan.integrate(edit={plan.conflicts()[0].id: "ERROR = 7\n"})
    wait_for(lambda: plan["alike"].status == "merged")
    (tmp_path / "go").touch()
    assert obstacle(plan) == ("conflict", "unlike") and "settled" in plan.decisions[0].text
    assert plan.integrate(resolve={"model.py": "theirs"}).wait(60).state == "review"
    assert (folder_of(plan) / "model.py").read_text() == "ERROR = 8\n"


def test_a_coordinators_run_is_merged_though_the_engine_dies(repo, home, tmp_path):
    shell_agents(home, worker=WORKER)
    run = orca.orchestration.run_create("Count", agents=["worker"], current_files=True)
    first = orca.orchestration.task_create("echo 1 > n", "one")
    orca.orchestration.task_create("echo 2 >> n; touch passing", "two", deps=[first.id])
    plan = orca.plans.get(run.id).wait(120)
    assert (plan.state, plan.worktree) == ("review", None)

    def pause(name):
        """Only the first time."""
        return (
            f"if mkdir {tmp_path / name} 2>&-; then {gate(tmp_path / name / 'go')}; exit $code; fi"
        )

    hook(repo, "pre-commit", f"code=1; {pause('committing')}")
    hook(repo, "post-commit", f"code=0; {pause('committed')}")
    # It fails from the start, so only the last merge has to pass it.
    plan.integrate(f"if test -e n; then {pause('checking')}; fi; test -e passing")
    for moment in ("committing", "committed", "checking"):
        engine = orca.status().engine_pid
        wait_for((tmp_path / moment).exists)
        os.kill(engine, signal.SIGKILL)
        (tmp_path / moment / "go").touch()
        wait_for(lambda engine=engine: not Path(f"/proc/{engine}/cwd").exists())

    assert plan.wait(120).state == "review"
    assert [(each.status, each.passed) for each in plan] == [("merged", False), ("merged", True)]
    assert git(repo, "log", "--format=%s", plan.branch).split() == ["two", "one", "Start"]
    assert git(folder_of(plan), "status", "--porcelain") == ""
    assert len(lines(home, "started")) == 2

    plan.merge()
    orca.orchestration.task_update(first.id, status="pending", spec="echo 1 > n; touch more")
    wait_for(lambda: (folder_of(plan) / "more").exists())
    assert (plan.wait(60).state, set(statuses(plan).values())) == ("review", {"merged"})
    assert plan.merge().files == ["more"]
    assert (repo / "n").read_text() == "1\n2\n"


def test_what_stays_in_a_workers_worktree_is_named(repo, home):
    commit(repo, {".gitignore": "data/\n*.pkl\n"})
    write(repo, {"data/train.csv": "old", "data/test.csv": "same"})
    tasks = [
        task("prepare", "echo new > data/train.csv; touch m.pkl a.py"),
        task("fit", "touch b.py", "prepare"),
    ]
    plan = run_tasks(home, tasks, data=["data"]).wait(120)
    told = "You lack what it wrote in ignored files and data: data/train.csv, m.pkl. Read those in"
    assert told in "".join(lines(home, "prompts"))
    (note,) = plan.notes
    assert note.startswith("Only the worktree of prepare has data/train.csv, m.pkl")
