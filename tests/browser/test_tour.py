"""Every view and dialog, empty, busy, loading and failing. None may be hard to see or to reach."""

import re
from functools import partial

import pytest
from playwright.sync_api import expect

import jupyter_orca as orca
from jupyter_orca.api.events import Changed
from tests.browser.chromium import launch_options
from tests.browser.lab import TAKES_PICTURES, press
from tests.browser.test_phone import open_phone
from tests.browser.tour import scene
from tests.browser.tour.guide import Guide
from tests.support.jupyter import Jupyter

TELL = "event => events.onmessage({ data: JSON.stringify(event) })"
KEEP_SOCKET = """window.WebSocket = class extends WebSocket {
  constructor(address, ...more) {
    super(address, ...more);
    if (address.includes('orca/events')) window.events = this;
  }
}"""
FAILURE = {"ok": False, "error": {"code": "internal", "message": "The disk is full."}}


@pytest.fixture
def jupyter(tmp_path, repo, forges):
    with Jupyter(repo, tmp_path / "jupyter.log") as server:
        yield server


@pytest.mark.timeout(1500 if TAKES_PICTURES else 600)
def test_tour(lab, chromium, forges, repo, home, tmp_path):
    scene.start_repository(repo, home, tmp_path)
    hub = forges.github.project(repo)
    lab.page.add_init_script(KEEP_SOCKET)
    guide = Guide(lab)
    lab.open()
    lab.show_panel()
    empty_views(guide)
    faint_text_is_found(guide)
    ids = scene.work_for_a_day(repo, home, hub)
    # Real hosts need a network of their own, so the page is only told of two.
    nothing = {kind: [] for kind in Changed.__annotations__}
    lab.page.evaluate(TELL, nothing | {"type": "changed", "hosts": scene.HOSTS})
    for part in (panel, races, reviews, agents, previews, dialogs, troubles):
        part(guide, ids)
    with chromium.launch(**launch_options()) as browser, open_phone(browser, lab.server) as page:
        phone(guide, ids, page)
    orca.shutdown(terminals=True)  # or the waiting worker would start another engine
    assert not guide.faults, "\n".join(guide.faults)


def empty_views(guide):
    expect(guide.lab.panel).to_contain_text("No races yet")
    guide.look("empty-panel", guide.lab.panel)
    for command, text in {
        "show-dashboard": "No agents yet",
        "show-history": "No race has ended",
        "show-runs": "No runs yet",
        "show-queue": "Nothing is running",
        "show-automations": "An automation runs",
        "show-tickets": "No ticket matches",
        "show-usage": "No agent has run",
        "show-conversations": "No conversation",
        "show-accounts": "usual login",
    }.items():
        guide.tab(command.replace("show", "empty"), command, None, text)


def faint_text_is_found(guide):
    hint = guide.lab.panel.get_by_text("No races yet")
    hint.evaluate("it => it.style.opacity = 0.4")
    earlier, guide.faults = guide.faults, []
    guide.look("faint", guide.lab.panel)
    assert {fault.partition(": color-contrast")[0] for fault in guide.faults} == {
        "faint, dark",
        "faint, light",
    }
    guide.faults = earlier


def panel(guide, ids):
    lab = guide.lab
    expect(lab.row("careful")).to_contain_text("lightgbm")
    guide.look("panel", lab.panel)
    lab.row("tune-the-forecast").get_by_label("Select tune").check()
    lab.panel.get_by_text("Trash (").click()
    lab.row("spare").scroll_into_view_if_needed()
    guide.look("panel-end", lab.panel)
    guide.look("status-bar", lab.page.locator(".jp-orca:has(> .jp-orca-status)"))
    guide.run("switch-worktree", ids["worktree"])
    expect(lab.entry("model.py")).to_be_visible()
    guide.look("worktree-files", lab.files)
    press(lab.files, "Leave")
    lab.show_panel()


def races(guide, ids):
    guide.tab("scoreboard", "open-scoreboard", ids["race"], "Used boosted trees")
    guide.tab("history", "show-history", None, "seasons")
    view = guide.tab("compare", "compare-lanes", ids["race"], "model.py")
    view.get_by_role("button", name="Cell 2").click()
    expect(view.locator("img").first).to_be_visible()
    guide.look("compare-cell", view)
    view = guide.tab("run", "open-run", ids["plan"], "Which region?")
    view.get_by_role("option", name="Load the orders").click()
    view.get_by_text("Inbox").click()
    guide.look("run-task", view)
    guide.tab("runs", "show-runs", None, "Chart the demand")
    view = guide.tab("automations", "show-automations", None, "Nightly check")
    view.get_by_text("History").click()
    guide.look("automation-history", view)
    guide.tab("queue", "show-queue", None, "careful")


def reviews(guide, ids):
    lab = guide.lab
    view = guide.tab("diff", "open-diff", ids["lane"], "ERROR = 3")
    press(view, "Side by side")
    press(view, "Keys")
    lab.file("model.py").get_by_label("Take model.py").uncheck()
    press(lab.file("model.py"), "Comment on line 4")
    guide.look("diff-commenting", view)
    press(view, "Keys")
    view.get_by_title("notebooks/01 explore.ipynb: modified").click()
    expect(view.get_by_text("Output after")).to_be_visible()
    guide.look("diff-notebook", view)
    press(view, "Side by side")
    view = guide.tab("diff-comment", "open-diff", ids["worktree"], "Is this on the holdout?")
    press(lab.file("model.py"), "Edit model.py")
    guide.look("diff-editing", view)
    guide.tab("checkpoints", "show-checkpoints", ids["worktree"], "Turn")
    view = guide.tab("resolver", "resolve-conflicts", ids["lane"], "settled")
    view.get_by_role("radio", name="Theirs").nth(1).check()
    view.get_by_role("radio", name="Edit").last.check()
    guide.look("resolver-answered", view)
    guide.tab("ship", "ship-worktree", ids["worktree"], "keys.py")
    guide.tab("pull-request", "open-pull", ids["worktree"], "Why four?")
    view = guide.tab("tickets", "show-tickets", None, "The loader skips")
    press(view, "Board")
    expect(view.get_by_role("region", name="Todo")).to_be_visible()
    guide.look("ticket-board", view)


def agents(guide, ids):
    guide.tab("dashboard", "show-dashboard", None, "lightgbm")
    view = guide.tab("terminal", "open-agent-terminal", ids["asker"], "Needs you")
    guide.run("find-in-terminal", ids["asker"])
    view.get_by_label("Find in terminal").fill("pip")
    guide.look("terminal-search", view)
    guide.tab("conversation", "open-conversation", ids["agent"], "Tune the forecast")
    guide.tab("conversations", "show-conversations", None, "tune-the-forecast")
    guide.tab("usage", "show-usage", None, "Total")
    guide.tab("accounts", "show-accounts", None, "claude/spare")


def previews(guide, ids):
    guide.tab("display", "open-display", ids["worktree"], "Nothing is shown here yet")
    view = guide.tab("empty-browser", "open-browser", ids["worktree"], "Start an app")
    orca.goto("report.html", worktree=ids["worktree"])
    view.get_by_label("Device").select_option("phone")
    expect(view.locator(".jp-orca-glass")).to_have_css("--jp-orca-width", "390")
    press(view, "Design Mode")
    view.locator("canvas").click(position={"x": 40, "y": 30})
    expect(view.get_by_role("button", name="Select parent")).to_be_visible()
    guide.look("browser", view)
    guide.close_tabs()


def dialogs(guide, ids):
    form = guide.lab.dialog
    guide.run("new-race")
    guide.look("dialog-new-race", form)
    form.get_by_text("More options").press("Enter")
    form.get_by_label("Dask cluster").fill("scheduler.json")
    form.get_by_label("Each lane needs").fill("GPU")
    guide.look("dialog-new-race-cluster", form)
    press(form, "Start race")
    expect(form.get_by_role("alert")).to_contain_text("GPU=1")
    guide.look("dialog-new-race-refused", form)
    guide.page.evaluate("document.activeElement.blur()")
    guide.leave_dialog()
    subjects = {
        None: "new-worktree new-plan start-recipe new-automation add-repository add-host approve "
        "start-machine check-out-pull show-disk-use empty-trash quick-open show-phone "
        "show-notifications open-diff",
        ids["race"]: "refine-race save-report discard-race",
        ids["lane"]: "pick-lane prompt-lane show-check-log",
        ids["worktree"]: "run-agent merge-worktree edit-worktree move-worktree remove-worktree "
        "create-checkpoint merge-pull submit-review",
        ids["agent"]: "hand-off swap-account",
        ids["asker"]: "approve-agent",
        "host_1": "remove-host",
    }
    for id, commands in subjects.items():
        for command in commands.split():
            guide.dialog(command, id)


def loading_then_failing(guide, page, name, show):
    # Some tabs of JupyterLab open only once their repository is known.
    calls = re.compile("/orca/api/(?!repo.show)" if page is guide.page else "/orca/api/")
    held = []
    page.route(calls, lambda route: held.append(route))
    view = show()
    page.route(calls, lambda route: route.fulfill(status=500, json=FAILURE))
    while held:
        held.pop().fulfill(status=500, json=FAILURE)
    expect(view).to_contain_text("The disk is full.")
    guide.look(f"failing-{name}", view)
    page.unroute(calls)


def troubles(guide, ids):
    """All views say these things in the same way, so one is enough unless pictures are wanted."""
    views = {
        "open-diff": ids["lane"],
        "open-scoreboard": ids["race"],
        "compare-lanes": ids["race"],
        "open-run": ids["plan"],
        "open-conversation": ids["agent"],
        **dict.fromkeys(["resolve-conflicts", "show-checkpoints"], ids["lane"]),
        **dict.fromkeys(["ship-worktree", "open-pull"], ids["worktree"]),
        **dict.fromkeys(["show-history", "show-tickets", "show-automations"]),
        **dict.fromkeys(["show-queue", "show-usage", "show-conversations", "show-accounts"]),
    }
    for command, id in list(views.items())[: None if TAKES_PICTURES else 1]:
        # What the panel knows of a pull request is shown while its comments load.
        text = "Checks" if command == "open-pull" else "Loading"
        show = partial(guide.tab, f"loading-{command}", command, id, text)
        loading_then_failing(guide, guide.page, command, show)
    guide.page.evaluate(TELL, {"type": "unavailable", "message": "The engine could not start."})
    guide.look("failing-panel", guide.lab.panel)
    guide.tab("failing-dashboard", "show-dashboard", None, "could not start")


def phone(guide, ids, page):
    for name, text in {
        "": "lightgbm",
        f"race/{ids['race']}": "Best",
        f"agent/{ids['asker']}": "Approve",
        f"diff/{ids['lane']}": "Back to the race",
        "new": "Start race",
        "notifications": "Nothing is sent",
    }.items():
        page.evaluate("name => location.hash = name", name)
        expect(page.locator("main")).to_contain_text(text)
        guide.look(f"phone-{name.partition('/')[0] or 'home'}", page.locator("body"))

    def show(name):
        page.evaluate("name => location.hash = name", name)
        expect(page.locator("main")).to_contain_text("Loading")
        guide.look(f"loading-phone-{name.partition('/')[0]}", page.locator("body"), settled=False)
        return page.locator("body")

    loading = [f"agent/{ids['asker']}", f"diff/{ids['lane']}", "new", "notifications"]
    for name in loading if TAKES_PICTURES else []:
        loading_then_failing(guide, page, f"phone-{name.partition('/')[0]}", partial(show, name))
