"""The page outlives a reload and a killed server, and so do the agents."""

from pathlib import Path

from playwright.sync_api import expect

import jupyter_orca as orca
from tests.browser.lab import ASKING_AGENT, badge, press
from tests.support import shell_agents

SCORING = {"check": "python evaluate.py", "minimize": "rmse"}


def watch_an_agent(lab, home, script=ASKING_AGENT):
    shell_agents(home, curious=script)
    lab.server.call("race.start", prompt="Lower it", agents=["curious"], **SCORING)
    lab.open()
    press(lab.row("curious"), "Terminal")


def expect_one_question(lab):
    expect(lab.screen.get_by_text("Which error?")).to_have_count(1)


def test_a_reload_restores_terminals_and_diffs(lab, home):
    watch_an_agent(lab, home)
    expect_one_question(lab)
    press(lab.row("curious"), "Diff")
    expect(lab.diff).to_contain_text("No files have changed")
    lab.page.get_by_role("tab", name="File Browser").click()
    lab.reload("orca-terminal:", "orca-diff:", '"current": "filebrowser"')

    expect(lab.diff).to_contain_text("No files have changed")
    lab.tab("curious · Working").click()
    expect_one_question(lab)
    lab.answer("1.5")
    expect(lab.screen).to_contain_text("Set it to 1.5")
    lab.tab("curious diff").click()
    expect(lab.file("model.py")).to_contain_text("ERROR = 1.5")
    expect(lab.panel).to_be_hidden()  # it opens by itself only once


def test_the_page_recovers_from_a_killed_server(lab, jupyter, home):
    watch_an_agent(lab, home)
    expect_one_question(lab)
    jupyter.kill()
    expect(lab.panel).to_contain_text("Reconnecting")
    expect(lab.terminal).to_contain_text("Reconnecting")
    expect(lab.row("curious").get_by_role("button", name="Diff")).to_be_disabled()
    lab.shot("disconnected")

    # JupyterLab may notice too, and say so in a dialog.
    lab.page.add_locator_handler(
        lab.dialog.filter(has_text="Server Connection Error"), lambda box: press(box, "Close")
    )
    jupyter.start()
    expect(lab.panel).not_to_contain_text("Reconnecting")
    expect(lab.terminal).not_to_contain_text("Reconnecting")
    expect(badge(lab.row("curious"))).to_have_text("Working")
    lab.screen.click(force=True)
    lab.answer("1.5")
    expect(lab.screen).to_contain_text("Set it to 1.5")
    expect_one_question(lab)
    expect(lab.row("curious")).to_contain_text("Best")


def test_keys_and_size_reach_the_agent(lab, home):
    script = "stty raw -echo; printf 'ready 数据'; head -c 3 | od -An -tx1; stty size; read _"
    watch_an_agent(lab, home, script)
    expect(lab.screen).to_contain_text("ready 数据")
    expect(lab.terminal.locator("textarea")).to_be_focused()
    for key in ("Escape", "Escape", "x"):
        lab.page.keyboard.press(key)
    expect(lab.screen).to_contain_text("1b 1b 78")
    expect(lab.screen).to_contain_text(f"{lab.screen.get_by_role('listitem').count()} ")
    lab.page.keyboard.press("Shift+Escape")
    lab.page.keyboard.press("Tab")
    expect(lab.terminal.get_by_role("button", name="Diff")).to_be_focused()

    lab.tab("curious").locator(".lm-TabBar-tabCloseIcon").click()
    expect(lab.terminal).to_be_hidden()
    press(lab.row("curious"), "Terminal")
    expect(lab.screen).to_contain_text("1b 1b 78")
    expect(badge(lab.row("curious"))).to_have_text("Working")


def test_the_panel_says_why_there_is_no_engine_until_there_is_one(lab, jupyter, home):
    jupyter.stop()
    # A server that is stopped while it starts leaves a log, which would make the file valid.
    (home / "state.sqlite-wal").unlink(missing_ok=True)
    (home / "state.sqlite").write_text("This is no database. " * 100)
    jupyter.start()
    lab.open()
    lab.show_panel()
    expect(lab.panel.get_by_role("alert")).to_contain_text("The engine could not start")
    lab.shot("unavailable")
    (home / "state.sqlite").unlink()
    expect(lab.panel).to_contain_text("No races yet")
    expect(lab.panel.get_by_role("alert")).to_be_hidden()


def test_commands_that_cannot_be_fetched_are_missed_aloud(lab):
    static = Path(orca.__file__).with_name("labextension") / "static"
    (chunk,) = (file.name for file in static.glob("*.js") if b"Add SSH Host" in file.read_bytes())
    lab.page.route(f"**/{chunk}*", lambda route: route.abort(), times=1)
    new_race = lab.page.locator(".jp-LauncherCard", has_text="New Race")
    lab.open()
    expect(lab.toast("Reload the page")).to_be_visible()
    expect(new_race).to_have_count(0)
    lab.reload()
    expect(new_race).to_be_visible()
