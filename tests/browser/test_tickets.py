"""The Tickets tab, and links in the forms."""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser.lab import press
from tests.support import shell_agents, wait_for

MARKUP = "<img src=x onerror=alert(1)> in the report"


def test_from_a_ticket_to_a_worktree_and_a_race(forges, lab, jupyter, repo, home):
    hub = forges.github.project(repo)
    hub.boards = {"Sprint 12": ["Todo", "In Progress", "Done"]}
    hub.add_issue("Drop the old schema", column="Done", closed=True)
    hub.add_issue(MARKUP, labels=["bug", "reports"], column="Todo")
    hub.add_issue("The loader skips rows", "Rows with no date\nare lost.", "In Progress", mine=True)
    task = forges.linear.add_issue("Lower the error", "Try trees")
    shell_agents(home, scribe='printf %s "$1" > prompt.txt')
    answers = []
    lab.page.on("response", lambda answer: answers.append(answer))
    lab.open()
    lab.command("Show Tickets")
    tab = lab.page.locator(".jp-orca-tickets")
    rows = tab.get_by_role("listitem")
    expect(rows).to_have_count(2)
    expect(rows.last).to_contain_text(MARKUP)
    press(tab, "The loader skips rows")
    expect(rows.first).to_contain_text("Rows with no date")
    lab.shot("list")

    forges.fail(401)
    press(tab, "Refresh")
    expect(tab.get_by_role("alert")).to_contain_text("gh auth login")
    tab.get_by_label("Search tickets").fill("loader")
    expect(rows).to_have_count(1)
    press(rows, "Worktree")
    expect(lab.dialog.get_by_role("status")).to_contain_text("#3 The loader skips rows")
    lab.shot("new-worktree")
    press(lab.dialog, "Create")
    row = lab.row("3-the-loader-skips-rows")
    expect(row.get_by_role("link", name="#3")).to_have_attribute("href", hub.issues[3].url)
    press(row, "Run agent")
    assert "> Rows with no date" in lab.dialog.get_by_label("Prompt").input_value()
    lab.dialog.locator("[name=agent]").select_option("scribe")
    lab.shot("run-agent")
    press(lab.dialog, "Run")
    written = Path(jupyter.call("worktree.list")[0]["path"], "prompt.txt")
    wait_for(lambda: written.exists() and "> are lost." in written.read_text())

    tab.get_by_label("Search tickets").fill("")
    press(tab, "Board")
    column = tab.get_by_role("region", name="In Progress")
    expect(column).to_contain_text("Worktree 3-the-loader-skips-rows")
    expect(rows).to_have_count(3)
    lab.shot("board")
    lab.use_theme("Dark")
    lab.shot("board-dark")

    tab.get_by_label("Service").select_option("linear")
    tab.get_by_label("in review and done").check()
    wait_for(lambda: jupyter.call("ticket.sources")["progress"])
    press(tab, "Issues")
    forges.fail(503, when=lambda request: request.is_write)
    press(rows, "Race")
    expect(lab.dialog.get_by_role("status")).to_contain_text("ENG-1 Lower the error")
    lab.dialog.get_by_label("scribe").fill("1")
    lab.shot("new-race")
    press(lab.dialog, "Start race")
    expect(lab.panel).to_contain_text("ENG-1 may not have moved")
    lab.shot("not-moved")
    press(lab.panel, "Try again")
    expect(lab.panel).to_contain_text("Lower the error · In Progress")
    assert task.column == "In Progress"

    received = "".join(each.text() for each in answers if "/orca/api/" in each.url)
    assert "Rows with no date" in received
    assert forges.linear.token not in received + lab.page.content() + jupyter.log.read_text()
