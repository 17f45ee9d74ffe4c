"""From a pasted issue link to a merged pull request, and a lane's way there."""

import re
from pathlib import Path

from playwright.sync_api import expect

import jupyter_orca as orca
from tests.browser.lab import IN_FRONT, badge, display, notebook, press
from tests.integrations.shipping.shipments import TOKEN, everything_in
from tests.support import commit, git, shell_agents, write
from tests.support.races import SCORED, run_race, set_error

FIXER = r"""
case "$1" in
  *"Write a git commit message"*) echo "Halve the error";;
  *"> FAILED test_floor"*) echo "FLOOR = 1" >> model.py;;
  *"Say why"*) echo "# Measured on the holdout" >> model.py;;
  *"> The error is too high"*) echo "ERROR = 5.0" > model.py;;
  *) exit 1;;
esac
"""
MARKUP = "<img src=x onerror=document.title='ran'> Please add a floor."


def view(lab):
    """The tab in front, once it has loaded."""
    tab = lab.page.locator(f".jp-orca-tab{IN_FRONT}", has=lab.page.locator(".jp-orca-ship"))
    expect(tab.locator(".jp-orca-ship")).to_have_attribute("aria-busy", "false")
    return tab


def test_from_an_issue_link_to_the_merge_and_clean_up(forges, lab, repo, home):
    hub = forges.github.project(repo)
    issue = hub.add_issue("The error is too high", "It should be half of that.")
    shell_agents(home, fixer=FIXER)
    lab.page.clock.install()
    lab.open()
    lab.show_panel()
    lab.widen_sidebar(330)

    press(lab.panel, "New worktree")
    lab.dialog.get_by_label("Name").fill(issue.url)
    press(lab.dialog, "Create")
    name = "1-the-error-is-too-high"
    worktree, agent = lab.row(name), lab.row("fixer")
    press(worktree, "Run agent")
    lab.dialog.get_by_role("combobox", name="Agent", exact=True).select_option("fixer")
    press(lab.dialog, "Run")
    expect(badge(agent)).to_have_text("Done")

    def comment(text):
        press(worktree, "Diff")
        lab.file("model.py").get_by_text("ERROR = 5.0").click()
        lab.page.keyboard.press("c")
        lab.page.keyboard.type(text)
        press(lab.file("model.py"), "Save comment")

    comment("Say why")
    press(lab.diff, "Send 1 comment")
    expect(lab.file("model.py")).to_contain_text("Measured on the holdout")
    expect(badge(agent)).to_have_text("Done")

    press(worktree, "Ship")
    expect(view(lab).get_by_label("Title")).to_have_value("The error is too high")
    press(view(lab), "Have the agent draft it")
    expect(view(lab).get_by_label("Commit message")).to_have_value("Halve the error")
    lab.shot("shipment")
    press(view(lab), "Open pull request")
    line = worktree.get_by_role("group", name="Pull request #2")
    expect(line).to_contain_text("Open")
    pull = hub.pulls[2]
    assert (pull.branch, pull.body) == (name, f"Closes {issue.url}")
    assert git(hub.bare, "log", "-1", "--format=%s", name) == "Halve the error"

    hub.set_check(2, "lint", "passed")
    hub.set_check(2, "tests", "failed", "collected 3 items\nFAILED test_floor - no FLOOR\n")
    hub.add_review(2, "request_changes", "", [("model.py", 1, MARKUP)])
    expect(lab.tab("pull request")).to_be_visible()
    press(view(lab), "Refresh")
    expect(line).to_contain_text("1 check failed")
    expect(view(lab).get_by_role("article")).to_contain_text(MARKUP)
    lab.shot("failing")
    press(view(lab).get_by_role("listitem").filter(has_text="tests"), "Log")
    expect(lab.dialog).to_contain_text("FAILED test_floor")
    press(lab.dialog, "Close")
    press(line, "Send failed checks")
    press(worktree, "Diff")
    expect(lab.file("model.py")).to_contain_text("FLOOR = 1")
    expect(badge(agent)).to_have_text("Done")
    press(worktree, "Ship")
    press(view(lab), "Commit and push to #2")
    expect(lab.toast("Pushed")).to_be_visible()
    assert "FLOOR = 1" in git(hub.bare, "show", f"{pull.head}:model.py")

    comment("Five is what we measured")
    press(lab.diff, "Submit review")
    press(lab.dialog, "Submit")
    expect(lab.toast("Submitted a review with 1 comment")).to_be_visible()
    assert (pull.comments[-1].body, pull.comments[-1].line) == ("Five is what we measured", 1)

    # While nobody looks, the page asks for nothing; then the news arrives by itself.
    for tab in ("pull request", "diff"):
        lab.tab(tab).locator(".lm-TabBar-tabCloseIcon").click()
    lab.page.get_by_role("tab", name="Races and Worktrees").click()
    expect(lab.panel).to_be_hidden()
    lab.page.clock.run_for(1000)
    asked, served = [], len(forges.requests)
    lab.page.on("request", lambda request: "/pull." in request.url and asked.append(request.url))
    hub.set_check(2, "tests", "passed")
    hub.add_review(2, "approve")
    lab.page.clock.fast_forward("02:00")
    assert (asked, len(forges.requests)) == ([], served)
    with lab.page.expect_request(re.compile(r"/pull\.watch")):
        lab.show_panel()
    press(line, "#2")
    expect(line).to_contain_text("1 check passed")
    lab.use_theme("Dark")
    lab.shot("green")

    press(line, "Merge #2")
    expect(lab.dialog).to_contain_text(pull.head[:8])
    lab.dialog.get_by_label("How").select_option("squash")
    press(lab.dialog, "Merge")
    expect(line).to_contain_text("Merged")
    assert git(hub.bare, "rev-list", "--count", "main") == "2"
    lab.shot("merged")
    press(line, "Clean up")
    press(lab.dialog, "Clean up")
    expect(lab.toast("is in the trash")).not_to_contain_text("unmerged")
    assert git(repo, "branch", "--format=%(refname:short)") == "main"
    assert [each.name for each in orca.trash.list()] == [name]
    assert lab.page.title() != "ran"


def test_a_lane_shows_what_it_would_publish(forges, lab, repo, home, tmp_path):
    commit(repo, {"report.ipynb": notebook("df.head()")})
    hub = forges.gitlab.project(repo)
    write(repo, {"notes.md": "private\n", "helper.py": "private helper\n"})
    write(tmp_path, {"run.ipynb": notebook(("df.tail()", [display({"text/plain": "private"})]))})
    script = f"""{set_error(2)}; cp {tmp_path}/run.ipynb report.ipynb; echo more >> helper.py
        echo "TOKEN = '{TOKEN}'" > client.py; echo scratch > scratch.txt"""
    run_race(home, {"tuner": script}, name="tune", **SCORED)
    lab.open()
    lab.show_panel()
    lab.choose(lab.row("tuner"), "Ship")
    unexpected = view(lab).get_by_role("region", name="You may not expect")
    expect(unexpected.get_by_role("listitem")).to_contain_text(
        ["client.py holds a GitHub token", "helper.py builds on", "notes.md", "report.ipynb"]
    )
    view(lab).get_by_label("scratch.txt").uncheck()
    view(lab).get_by_label("Include helper.py as it is").check()
    button = view(lab).get_by_role("button", name="Open pull request")
    expect(button).to_have_attribute("aria-disabled", "true")
    lab.shot("light")
    lab.use_theme("Dark")
    view(lab).get_by_label("Publish what is marked").check()
    lab.shot("dark")
    button.click()
    expect(lab.row("tuner").get_by_role("group", name="Pull request !1")).to_contain_text("Open")
    assert "### Scoreboard" in hub.pulls[1].body
    changed = git(hub.bare, "diff", "--name-only", "main", "tune/tuner").split()
    assert changed == ["helper.py", "model.py", "report.ipynb"]
    assert everything_in(hub.bare).count("private") == 1


def test_what_is_kept_from_a_push_outlasts_a_reload(lab, jupyter, repo):
    task = Path(jupyter.call("worktree.create", name="task")["path"])
    write(task, {"model.py": "ERROR = 1\n", "notes.txt": "Not for others\n"})
    lab.open()
    lab.show_panel()
    press(lab.row("task"), "Ship")
    view(lab).get_by_label("notes.txt").uncheck()
    view(lab).get_by_label("Commit message").fill("In my own words")
    lab.reload("orca-ship:")
    expect(view(lab).get_by_label("notes.txt")).not_to_be_checked()
    lab.shot("reloaded")
    press(view(lab), "Commit only")
    expect(lab.toast("Committed")).to_be_visible()
    assert git(task, "show", "--name-only", "--format=%s") == "In my own words\n\nmodel.py"
