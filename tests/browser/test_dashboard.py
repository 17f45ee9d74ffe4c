"""The dashboard, its keys and its notifications, with scripted agents."""

import json
import os
import re
import sys
import time
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.lab import REPORTING, badge, press, write_settings
from tests.support import commit, git, shell_agents, wait_for, write
from tests.support.races import SCORED, gate

HOSTILE = "<img src=x onerror=window.ran=1> rm -r build"
# Headless Chromium has no desktop, and its page always has the focus.
DESKTOP = """
window.shown = [];
window.Notification = class {
  static permission = 'default';
  static async requestPermission() {
    return (this.permission = navigator.userActivation.isActive ? 'granted' : 'denied');
  }
  constructor(title, options) { Object.assign(this, { title }, options); shown.push(this); }
  close() { this.closed = true; }
};
document.hasFocus = () => !window.away;
"""


def run(jupyter, name, agent, prompt="Go", **where):
    jupyter.call("worktree.create", name=name, **where)
    return jupyter.call("agent.run", worktree=name, agent=agent, prompt=prompt, **where)["id"]


def status(jupyter, agent):
    return next(each for each in jupyter.call("agent.list") if each["id"] == agent)["status"]


def titles(lab, column):
    return lab.column(column).get_by_role("heading", level=3)


def asking(answers):
    """It asks for leave to do its prompt, notes each answer and prompt, and stays."""
    return f"""{REPORTING} ask permission "$1"; echo "$1: $answer" >> {answers}; say done Finished
    while read -r line; do say working; echo "$line" >> {answers}; say done "Did $line"; done"""


def test_agents_of_all_repositories_are_answered_in_place(lab, jupyter, home, tmp_path):
    other, answers, page = tmp_path / "other", tmp_path / "answers", lab.page
    git(tmp_path, "init", "-q", "other")
    commit(other, {"a.txt": ""})
    shell_agents(
        home,
        asker=asking(answers),
        curious=f"{REPORTING} {gate(tmp_path / 'wonder')}; ask question 'Which depth?'; "
        'say done "Chose $answer"; exec cat',
        crasher="echo 'Out of memory'; exit 3",
    )
    run(jupyter, "tune", "curious", "Tune the depth of the trees")
    for name, prompt in (("one", HOSTILE), ("two", "pip install xgboost"), ("three", "make data")):
        agent = run(jupyter, name, "asker", prompt, repo=str(other) if name == "two" else None)
        jupyter.call("agent.wait", id=agent)
    jupyter.call("agent.wait", id=run(jupyter, "big", "crasher", "Train on all rows"))
    lab.open()
    counts = page.get_by_title("Show the agent dashboard")
    expect(counts).to_have_text("4 need you 1 working")
    counts.click()
    waiting = ["asker in one", "asker in two", "asker in three", "crasher in big"]
    expect(titles(lab, "Needs You")).to_have_text(waiting)
    one, two, three, crashed = map(lab.card, waiting)
    expect(one.locator(".jp-orca-question")).to_have_text(HOSTILE)
    expect(two).to_contain_text("other")
    expect(crashed).to_contain_text("Out of memory")
    lab.show_panel()
    expect(lab.row("one").get_by_role("img", name="Unread")).to_be_visible()
    lab.shot("waiting")

    # The next card does not slide under the pointer, so a second click approves nothing.
    approve = one.get_by_role("button", name="Approve")
    expect(approve).to_be_enabled()  # or Playwright scrolls while it tries again
    place = two.bounding_box()
    spot = approve.bounding_box()
    approve.click()
    expect(badge(lab.card("asker in one", "Done"))).to_have_text("Done")
    assert two.bounding_box() == place
    page.mouse.click(spot["x"] + 5, spot["y"] + 5)
    lab.shot("held")
    page.mouse.move(0, 0)
    expect(lab.column("Needs You").get_by_role("article")).to_have_count(3)

    # In the panel, buttons that slide under a resting pointer wait before they take a click.
    approve = lab.row("three").get_by_role("button", name="Approve")
    spot = approve.bounding_box()
    page.mouse.move(spot["x"] + 5, spot["y"] + 45)
    expect(approve).to_be_enabled()
    approve.evaluate("it => (it.parentNode.style.paddingTop = '40px')")
    page.mouse.down()
    page.mouse.up()
    approve.evaluate("it => it.parentNode.removeAttribute('style')")

    # The focus does not pass to the next card by itself.
    page.keyboard.press("/")
    lab.dashboard.get_by_label("Filter agents").fill("XGBOOST other")
    expect(lab.dashboard.get_by_role("article")).to_have_count(1)
    lab.dashboard.get_by_label("Filter agents").fill("")
    page.keyboard.press("ArrowDown")
    expect(two).to_be_focused()
    expect(two.get_by_role("button", name="Deny")).to_be_enabled()
    page.keyboard.press("d")
    expect(lab.card("asker in two moved to Done")).to_be_focused()
    page.keyboard.press("a")
    page.keyboard.press("ArrowDown")
    expect(three).to_be_focused()
    assert answers.read_text().splitlines() == [f"{HOSTILE}: y", "pip install xgboost: n"]

    # A prompt in the making follows its card, and does not become the answer to a new question.
    page.keyboard.press("ArrowRight")
    page.keyboard.type("rLater")
    (tmp_path / "wonder").touch()
    curious = lab.card("curious in tune", "Needs You")
    expect(curious.get_by_label("Your next prompt")).to_have_value("Later")
    expect(curious.get_by_label("Your next prompt")).to_be_focused()
    lab.use_theme("Dark")
    lab.shot("dark")
    expect(lab.row("curious").get_by_role("button", name="Answer…")).to_be_visible()
    press(curious, "Cancel")
    press(curious, "Reply")
    curious.get_by_label("Your answer").fill("Seven")
    page.keyboard.press("Enter")
    expect(lab.card("curious in tune", "Done")).to_contain_text("Chose Seven")
    press(one, "Reply")
    page.keyboard.type("tidy up\n")
    expect(one).to_contain_text("Did tidy up")
    # Otherwise a letter that is typed next would answer the card's next request.
    expect(lab.dashboard.locator(".jp-orca-board")).to_be_focused()

    press(crashed, "Dismiss")
    expect(badge(lab.card("crasher in big", "Idle"))).to_have_text("Failed")
    expect(counts).to_have_text("1 needs you 3 unread")
    press(lab.dashboard, "Mark all read")
    expect(lab.dashboard.get_by_role("img", name="Unread")).to_have_count(0)
    one.press("u")
    expect(one.get_by_role("img", name="Unread")).to_be_visible()
    one.press("Enter")
    expect(lab.screen).to_contain_text("tidy up")
    expect(counts).to_have_text("1 needs you")
    lab.reload("orca-dashboard")
    expect(titles(lab, "Needs You")).to_have_text(["asker in three"])
    assert page.evaluate("window.ran") is None


def test_each_event_is_told_once_and_a_key_goes_to_each_agent(lab, jupyter, home, tmp_path):
    answers, burst, page = tmp_path / "answers", tmp_path / "burst", lab.page
    shell_agents(home, asker=asking(answers), late=f"{gate(burst)}\n{asking(answers)}")
    keys = [{"command": "orca:next-agent", "keys": ["Ctrl K"], "selector": "body"}]
    settings = {"@jupyterlab/shortcuts-extension/shortcuts": {"shortcuts": keys}}
    write_settings(Path.home(), settings | {"jupyter-orca/dashboard": {"notifyWhenDone": False}})
    page.add_init_script(DESKTOP)
    jupyter.call("agent.wait", id=run(jupyter, "old", "asker", "Old news"))
    late = [run(jupyter, f"w{n}", "late", f"Step {n}") for n in range(3)]
    lab.open()
    counts = page.get_by_title("Show the agent dashboard")
    page.locator(".jp-LauncherCard", has_text="Agent Dashboard").click()
    press(lab.dashboard, "Notify on the desktop")
    expect(lab.dashboard.get_by_role("button", name="Notify on the desktop")).to_have_count(0)
    page.evaluate("window.away = true")

    new = run(jupyter, "new", "asker", HOSTILE)
    expect(lab.toast("")).to_have_text([re.compile(f"asker in new needs you{HOSTILE}")])
    assert page.evaluate("shown.map(it => [it.title, it.body])") == [
        ["asker in new needs you", HOSTILE]
    ]
    lab.shot("toast")
    page.evaluate("shown[0].onclick()")
    expect(lab.card("asker in new")).to_be_focused()

    # Later news gets a notification of its own, and each is taken back by itself.
    page.evaluate("now = performance.now.bind(performance); performance.now = () => now() + 1e4")
    newer = run(jupyter, "newer", "asker")
    page.wait_for_function("shown.length === 2")
    press(lab.card("asker in new"), "Approve")
    page.wait_for_function("shown[0].closed && !shown[1].closed")
    jupyter.call("agent.stop", id=newer)
    wait_for(lambda: status(jupyter, new) == "done")
    expect(lab.toast("")).to_have_count(0)

    burst.touch()
    expect(lab.toast("")).to_have_text([re.compile("3 agents need you")])
    assert len(set(page.evaluate("shown.slice(2).map(it => it.tag)"))) == 1

    # The key is not typed into the terminal, also when it is one that a terminal would take.
    page.evaluate("window.away = false")
    page.keyboard.press("Alt+Shift+J")
    expect(lab.screen).to_contain_text("Old news")
    expect(lab.terminal.locator("textarea")).to_be_focused()
    order = sorted(jupyter.call("agent.list"), key=lambda agent: agent["since"])
    waiting = [agent for agent in order if agent["id"] in late]
    for key, agent in zip(("Alt+Shift+J", "Control+K"), waiting, strict=False):
        page.keyboard.press(key)
        expect(lab.screen).to_contain_text(agent["task"])
        expect(lab.terminal.locator("textarea")).to_be_focused()
    lab.answer("yes")
    expect(counts).to_contain_text("3 need you")
    assert f"{agent['task']}: yes" in answers.read_text()
    page.keyboard.press("Control+K")
    expect(lab.screen).to_contain_text("Old news")
    lab.answer("no")
    wait_for(lambda: "Old news: no\n" in answers.read_text())

    # Nothing is told again after a reload, and the setting takes toasts away.
    setting = {"raw": json.dumps({"notifications": False})}
    assert jupyter.request("PUT", "lab/api/settings/jupyter-orca:dashboard", setting)[0] == 204
    lab.reload()
    page.evaluate("window.away = true; Notification.permission = 'granted'")
    expect(counts).to_contain_text("2 need you")
    jupyter.call("agent.send", id=new, text="more")
    page.wait_for_function("shown.length")
    assert page.evaluate("shown.map(it => it.title)") == ["asker in new has finished"]
    expect(lab.toast("")).to_have_count(0)


def test_guesses_stalls_and_lanes(lab, jupyter, home):
    program = Path(__file__).parents[1] / "agents/silent_tui.py"
    command = ["env", "GREETING=Do you trust this folder? [y/N]", sys.executable, str(program)]
    silent = {"name": "silent", "preset": "goose", "command": command}
    write(home, {"config.yaml": json.dumps({"agents": [silent]})})
    shell_agents(
        home,
        hung="echo $1; [ $1 = Again ] || exec sleep 600",
        setter='echo "ERROR = ${1%% *}" > model.py',
    )
    run(jupyter, "quiet", "silent")
    run(jupyter, "slow", "hung", "Begin")
    race = jupyter.call("race.start", name="r", prompt="7 it is", agents=["setter"], **SCORED)
    lab.open()
    lab.command("Agent Dashboard")

    guessed = lab.card("silent in quiet", "Needs You")
    expect(badge(guessed)).to_have_text("Needs you (guess)")
    expect(guessed).to_contain_text("Answer this in its terminal")
    expect(guessed.get_by_role("button", name="Approve")).to_have_count(0)
    lane = lab.card("r/setter", "Done")
    press(lane, "Reply")
    lab.page.keyboard.type("3 is better\n")
    wait_for(lambda: jupyter.call("race.show", race=race["id"])["lanes"][0]["score"] == 3)

    expect(lab.card("hung in slow", "Working").locator(".jp-mod-doing")).to_have_text("Begin")
    agents = {agent["name"]: agent for agent in jupyter.call("agent.list")}
    for log in (home / "terminals" / agents["hung"]["terminal"]).glob("output.*"):
        os.utime(log, (0, time.time() - 3600))
    expect(badge(lab.card("hung in slow", "Needs You"))).to_have_text("Stalled")
    lab.shot("stalled")
    press(lab.card("hung in slow"), "Resume")
    lab.dialog.get_by_label("Prompt").fill("Again")
    press(lab.dialog, "Start again")
    expect(lab.card("hung in slow", "Done")).to_contain_text("Again")

    jupyter.call("terminal.send", terminal=agents["silent"]["terminal"], text="y", enter=True)
    expect(badge(lab.card("silent in quiet", "Working"))).to_have_text("Working (guess)")
    folders = {each["name"]: each["path"] for each in jupyter.call("worktree.list")}
    Path(folders["quiet"], "finish").touch()
    expect(badge(lab.card("silent in quiet", "Done"))).to_have_text("Done (guess)")
    lab.choose(lab.card("silent in quiet"), "Stop Agent")
    press(lab.card("silent in quiet", "Idle"), "Resume")
    expect(guessed).to_contain_text("Do you trust")
