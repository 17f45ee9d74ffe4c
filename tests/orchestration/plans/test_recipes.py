"""Recipes, their gates and their approval."""

import pytest

import jupyter_orca as orca
from jupyter_orca.orchestration.plans.cookbook import Found
from tests.support import commit, git, shell_agents, wait_for, write
from tests.support.plans import WORKER, done, lines, obstacle, run_tasks, statuses, task
from tests.support.races import gate, refused, set_error, state_of

TEAM = f"""printf '%s\\n' "$1" >> "$HOME/prompts"; case "$1" in
Design*) {done("Halve the error")};;
Implement*) {set_error(5)}; {done("Halved it, @everyone")};;
*) cp model.py test_model.py; {done("Added a test")};;
esac"""
OWN = """\
inputs: {word: {}}
check: sh check.sh
tasks:
  - {name: say, spec: "echo '{{word}} {{ ref(x) }}' > said"}
"""


def test_a_ticket_becomes_a_pull_request_only_by_the_users_word(forges, repo, home):
    hub = forges.github.project(repo)
    issue = hub.add_issue("The error is too high", "It is ten.")
    shell_agents(home, team=TEAM)
    with refused("invalid_argument", "needs the input `ticket`"):
        orca.recipes.run("ticket", agents="team")

    plan = orca.recipes.run("ticket", {"ticket": issue.url}, "team", "python evaluate.py").wait(120)
    (asked,) = plan.decisions
    assert (asked.text, plan["design"].result) == ("Implement this design?", "Halve the error")
    assert any(line.endswith("> It is ten.") for line in lines(home, "prompts"))
    view, buttons, *_ = plan.widget().children
    _, no = buttons.children[0].children[1].children
    no.click()
    assert "■ Declined" in view.value and not buttons.children
    assert (plan["approve-design"].status, plan["implement"].status) == ("declined", "pending")

    plan.retry("approve-design").answer(asked, "Yes")
    (asked,) = plan.wait(120).decisions
    assert (asked.title, plan["qa"].status, plan["qa"].passed) == ("Pull request", "merged", True)
    plan.stop().answer(asked, "No")
    assert plan.state == "stopped"  # not finished, since the report is still to come
    plan.resume().wait(60)
    assert "No pull request was opened" in plan["report"].result
    assert not hub.pulls and git(hub.bare, "branch", "--format=%(refname:short)") == "main"

    plan.retry("pull-request").answer(asked, "Yes").wait(120)
    (pull,) = hub.pulls.values()
    assert "The error is too high" in pull.title
    assert f"Closes {issue.url}" in pull.body and "Added a test" in pull.body
    assert "@everyone" not in pull.body
    assert git(hub.bare, "diff", "--name-only", "main", plan.branch) == "model.py\ntest_model.py"
    assert pull.url in plan["report"].result


def test_a_repositorys_check_runs_only_as_approved(repo, home, tmp_path):
    shell_agents(home, worker=WORKER)
    files = {".orca/recipes/own.yaml": OWN, ".orca/recipes/ticket.yaml": OWN, "check.sh": "true\n"}
    commit(repo, files | {".orca/recipes/bad.yaml": "tasks: [{name: a, spec: b, trust: full}]"})
    listed = {each.name: each for each in orca.recipes.list()}
    assert (listed["ticket"].source, listed["own"].source) == ("shipped", "repository")
    assert "unknown key `trust`" in listed["bad"].problem

    def start(recipe="own", **options):
        return orca.recipes.run(recipe, {"word": "hi"}, "worker", **options)

    with refused("approval_required", "the check of recipe own"):
        start()
    orca.approve(yes=True)
    draft = start(start=False)
    write(repo, {"check.sh": f"touch {tmp_path / 'ran'}\n"})
    with refused("approval_required", "check.sh"):
        draft.start()
    write(tmp_path, {"stray.yaml": OWN})
    with refused("approval_required", "recipe stray"):
        start(tmp_path / "stray.yaml")
    assert not (tmp_path / "ran").exists() and not lines(home, "started")

    orca.approve(yes=True)
    assert start() == draft
    wait_for(lambda: statuses(draft) == {"say": "merged"})
    assert (tmp_path / "ran").exists()
    assert git(repo, "show", f"{draft.branch}:said") == "hi {{ ref(x) }}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "Expected `object`"),
        ("tasks: []", "from 1 to 1000 tasks"),
        ("tasks: [{name: a}]", "no `spec`"),
        ("tasks: [{name: ../a, spec: x}]", "can't name a task"),
        ("tasks: [{name: a, spec: x}, {name: a, spec: y}]", "Two tasks"),
        ("tasks: [{name: a, spec: x, needs: [b]}]", "no such task"),
        ("tasks: [{name: a, spec: x, needs: [a]}]", "a → a"),
        ("tasks: [{name: a, spec: x, gate: y}]", "only asks"),
        ("tasks: [{name: a, use: shell}]", "Invalid value"),
        ("{inputs: {x: {}}, check: 'ls {{x}}', tasks: [{name: a, spec: x}]}", "a command"),
        ("tasks: [", "can't be read"),
    ],
)
def test_a_faulty_recipe_names_its_fault(tmp_path, text, cause):
    write(tmp_path, {"r.yaml": text})
    with refused("invalid_argument", cause):
        Found("r", "user", tmp_path / "r.yaml").read()


def test_only_checked_results_are_pushed_and_none_of_the_users_files(forges, repo, home, tmp_path):
    hub = forges.github.project(repo)
    write(repo, {"secret.txt": "private words\n", "model.py": "ERROR = 10\n# private words\n"})
    before = state_of(repo)
    commits = "git add -A; git commit -qm All"
    plan = run_tasks(
        home,
        [
            task("look", "true"),
            task("add", f"echo new > new.txt; {commits}", "look"),
            task("stray", f"{gate(tmp_path / 'go')}; touch broken"),
            {"name": "pull", "use": "pull_request", "needs": ["add"]},
        ],
        check="! ls broken",
    )
    (asked,) = plan.wait(120).decisions
    with refused("refused", "add is merged already"):
        plan.skip("look")
    (tmp_path / "go").touch()
    wait_for(lambda: plan["stray"].status == "check_failed")
    assert obstacle(plan.answer(asked, "Yes")) == ("check", "stray")
    assert plan.skip("stray").wait(120).state == "review"
    assert git(hub.bare, "diff", "--name-only", "main", plan.branch) == "new.txt"
    assert "private words" not in git(hub.bare, "log", "--all", "-p")

    assert plan.merge().committed
    assert "private words" not in git(repo, "log", "-p", "main", plan.branch)
    plan.discard()
    assert "private words" not in git(repo, "log", "-p", "--branches")
    plan.undo()
    assert not (repo / "new.txt").exists() and state_of(repo) == before
