"""Ordinary worktrees, and the panel's empty states."""

import re
import shutil
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.lab import ASKING_AGENT, badge, press
from tests.support import git, shell_agents, write


def test_a_worktree_from_creation_to_the_emptied_trash(lab, jupyter, repo, home):
    shell_agents(home, curious=ASKING_AGENT)
    lab.open()
    lab.show_panel()
    expect(lab.panel).to_contain_text("No races yet")
    lab.shot("empty")

    press(lab.panel, "New worktree")
    lab.dialog.get_by_label("Name").fill("Tune it")
    lab.dialog.get_by_label("Start from").fill("nowhere")
    press(lab.dialog, "Create")
    expect(lab.dialog.get_by_role("alert")).to_contain_text("nowhere")
    lab.dialog.get_by_label("Start from").fill("")
    lab.page.keyboard.press("Enter")
    worktree, agent = lab.row("Tune it"), lab.row("curious")

    press(worktree, "Run agent")
    lab.dialog.get_by_role("combobox", name="Agent", exact=True).select_option("curious")
    lab.dialog.get_by_label("Prompt").fill("Lower the error")
    lab.shot("run-agent")
    press(lab.dialog, "Run")
    expect(badge(agent)).to_have_text("Working")
    press(agent, "Terminal")
    expect(lab.screen).to_contain_text("Which error?")
    press(agent, "Stop")
    expect(badge(agent)).to_have_text("Stopped")

    # A follow-up starts the agent again, and the tab follows it to its new terminal.
    press(agent, "Follow up")
    lab.dialog.get_by_label("Prompt").fill("Try again")
    press(lab.dialog, "Send")
    expect(badge(agent)).to_have_text("Working")
    press(agent, "Terminal")
    expect(lab.screen).to_contain_text("Which error?")
    lab.answer("6.0")
    expect(badge(agent)).to_have_text("Done")
    expect(lab.page.locator(".jp-orca-terminal")).to_have_count(1)

    press(worktree, "Diff")
    expect(lab.file("model.py")).to_contain_text("ERROR = 6.0")
    lab.choose(worktree, "New Terminal")
    expect(lab.page.locator(".jp-orca-terminal")).to_have_count(2)
    expect(lab.screen).to_contain_text(re.compile("[$#]"))
    lab.answer("echo by hand > extra.txt; echo $((6 * 7))")
    expect(lab.screen).to_contain_text("42")
    lab.shot("shell")
    press(worktree, "Diff")
    press(lab.diff, "Refresh")
    expect(lab.file("extra.txt")).to_contain_text("by hand")

    press(lab.diff, "Merge")
    lab.shot("merge")
    press(lab.dialog, "Merge")
    expect(lab.toast("main")).to_be_visible()
    assert git(repo, "show", "HEAD:model.py", "HEAD:extra.txt") == "ERROR = 6.0\nby hand"

    folder = Path(jupyter.call("worktree.list")[0]["path"])
    write(folder, {"only-here.txt": "keep me"})
    lab.choose(worktree, "Remove")
    press(lab.dialog, "Remove")
    lab.panel.get_by_text("Trash (1)").click()
    expect(lab.diff).to_contain_text("Tune it is in the trash")
    assert not folder.exists()
    lab.shot("trash")
    press(worktree, "Restore")
    expect(lab.file("only-here.txt")).to_contain_text("keep me")

    lab.choose(worktree, "Remove")
    press(lab.dialog, "Remove")
    lab.panel.get_by_text("Trash (1)").click()
    press(lab.panel, "Empty trash")
    press(lab.dialog, "Empty trash")
    expect(lab.toast("Deleted Tune it")).to_be_visible()
    expect(worktree).to_be_hidden()
    expect(lab.diff).to_contain_text("no longer exists")
    assert jupyter.call("trash.list") == []


def test_the_panel_follows_the_file_browser(lab, repo):
    shutil.rmtree(repo / ".git")
    git(repo, "init", "-q", "inner")
    lab.open()
    lab.show_panel()
    expect(lab.panel).to_contain_text("not in a git repository")
    lab.shot("no-repository")
    lab.command("New Race")
    expect(lab.dialog).to_contain_text("git init")
    press(lab.dialog, "Close")

    lab.page.get_by_role("tab", name="File Browser").click()
    lab.page.locator(".jp-DirListing-item", has_text="inner").dblclick()
    lab.show_panel()
    expect(lab.panel.get_by_role("heading", name="inner")).to_be_visible()

    lab.page.get_by_role("tab", name="File Browser").click()
    lab.page.locator(".jp-BreadCrumbs-home").click()
    lab.show_panel()
    expect(lab.panel).to_contain_text("not in a git repository")
    git(repo, "init", "-q")
    press(lab.panel, "Look again")
    expect(lab.panel.get_by_role("heading", name="repo", exact=True)).to_be_visible()


def test_the_panel_works_by_keyboard(lab, jupyter):
    jupyter.call("worktree.create", name="task")
    lab.open()
    lab.command("Show Races and Worktrees")
    more = lab.row("task").get_by_role("button", name="More actions")
    expect(more).to_be_visible()
    expect(lab.panel).to_be_focused()
    # The toolbar's three, the repository and its menu, New race, New plan and its menu,
    # New worktree, the name, the menu.
    for _ in range(11):
        lab.page.keyboard.press("Tab")
    expect(more).to_be_focused()
    for key in ("Enter", "ArrowUp", "Enter"):
        lab.page.keyboard.press(key)
    expect(lab.dialog).to_contain_text("Remove task?")
    expect(lab.dialog.get_by_role("button", name="Cancel")).to_be_focused()
    lab.page.keyboard.press("Enter")
    expect(more).to_be_focused()
    assert len(jupyter.call("worktree.list")) == 1
