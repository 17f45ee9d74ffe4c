"""The main journey without a mouse. scripts/test-jupyterlab runs it on other JupyterLabs."""

from playwright.sync_api import expect

from tests.browser.lab import IN_FRONT, RACE_CELL, REPORTING, badge, notebook
from tests.support import commit, git, shell_agents, wait_for
from tests.support.races import set_error

CURIOUS = f"""{REPORTING}
case "$1" in *"Go lower"*) {set_error(1.5)}; exit;; esac
ask permission 'Run pip list?'; {set_error(2.5)}"""
MOST_STOPS = 80


class Keys:
    def __init__(self, lab):
        self.lab, self.keyboard = lab, lab.page.keyboard

    def command(self, label):
        self.keyboard.press("ControlOrMeta+Shift+C")
        expect(self.lab.page.locator(".lm-CommandPalette-input")).to_be_focused()
        self.keyboard.type(label)
        active = self.lab.page.locator(".lm-CommandPalette-item.lm-mod-active")
        expect(active).to_contain_text(label)
        self.keyboard.press("Enter")

    def tab_to(self, control):
        expect(control).to_be_enabled()
        for _ in range(MOST_STOPS):
            if control.evaluate("it => it === document.activeElement"):
                return
            before = "it => it.compareDocumentPosition(document.activeElement) & 4"
            self.keyboard.press("Shift+Tab" if control.evaluate(before) else "Tab")
        raise AssertionError(f"Tab does not reach {control}")

    def press(self, place, name):
        self.tab_to(place.get_by_role("button", name=name, exact=True))
        self.keyboard.press("Enter")

    def panel(self, place, name):
        self.command("Show Races and Worktrees")
        expect(self.lab.panel).to_be_focused()
        self.press(place, name)


def test_race_answer_review_land_undo_ship_and_clean_up(lab, repo, home, tmp_path):
    commit(repo, {"race.ipynb": notebook(RACE_CELL)})
    git(tmp_path, "clone", "-q", "--bare", repo, "remote.git")
    git(repo, "remote", "add", "origin", tmp_path / "remote.git")
    git(repo, "fetch", "-q")
    shell_agents(home, steady="printf 'Which error? '; read e; echo ERROR = $e > model.py")
    shell_agents(home, curious=CURIOUS)
    keys, best = Keys(lab), lab.row("curious")
    lab.open("race.ipynb")
    keys.command("Run All Cells")
    expect(lab.scoreboard_row("curious")).to_contain_text("Run pip list?")
    expect(lab.panel).to_be_visible()
    expect(lab.cells.first).not_to_contain_text("Checking out")

    keys.panel(best, "Approve")
    keys.panel(lab.row("steady"), "Terminal")
    expect(lab.screen).to_contain_text("Which error?")
    lab.answer("7")
    expect(badge(lab.row("steady"))).to_have_text("Done")
    keys.keyboard.press("Shift+Escape")

    keys.panel(best, "Diff")
    expect(lab.file("model.py")).to_contain_text("ERROR = 2.5")
    keys.keyboard.type("njc")
    expect(lab.diff.get_by_role("textbox", name="Comment on line 1")).to_be_focused()
    keys.keyboard.type("Go lower")
    keys.keyboard.press("Control+Enter")
    keys.press(lab.diff, "Send 1 comment")
    expect(best.locator(".jp-orca-score")).to_have_text("1.5")

    keys.press(lab.diff, "Pick")
    keys.press(lab.dialog, "Pick")
    expect(lab.scoreboard).to_contain_text("Picked curious")
    assert git(repo, "show", "HEAD:model.py") == "ERROR = 1.5"
    # The button that had the focus has gone, and the keyboard's place must not go with it.
    expect(lab.diff).to_be_focused()
    keys.press(lab.diff, "Undo")
    keys.press(lab.dialog, "Undo")
    expect(lab.scoreboard).to_contain_text("Undone")
    assert (repo / "model.py").read_text() == "ERROR = 10.0\n"

    keys.panel(best, "More actions for curious")
    ship = lab.page.locator(".lm-Menu-item.lm-mod-active", has_text="Ship")
    wait_for(lambda: keys.keyboard.press("ArrowDown") or ship.count())
    keys.keyboard.press("Enter")
    keys.press(lab.page.locator(f".jp-orca-tab{IN_FRONT}"), "Commit and push")
    expect(lab.toast("Pushed")).to_be_visible()
    branch = "lower-the-error-in-model-py/curious"
    assert git(tmp_path / "remote.git", "show", f"{branch}:model.py") == "ERROR = 1.5"

    keys.panel(lab.panel, "Discard")
    keys.press(lab.dialog, "Discard")
    expect(lab.panel).to_contain_text("Trash (2)")
    keys.command("Empty Trash")
    keys.press(lab.dialog, "Empty trash")
    expect(lab.panel).not_to_contain_text("Trash (")


def test_enter_in_a_dialog_belongs_to_the_control_with_the_focus(lab):
    keys = Keys(lab)
    lab.open()
    keys.command("New Race")
    expect(lab.page.get_by_role("dialog", name="New race in repo")).to_be_visible()
    keys.tab_to(lab.dialog.get_by_text("More options"))
    keys.keyboard.press("Enter")
    expect(lab.dialog.get_by_label("Dask cluster")).to_be_visible()
    expect(lab.dialog.get_by_role("alert")).to_have_count(0)
