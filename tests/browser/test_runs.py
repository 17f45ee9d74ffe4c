"""A plan from its cell to its merge, its decisions on the dashboard, and a large run."""

import json

import yaml
from playwright.sync_api import expect

from tests.browser.lab import notebook, press, write_settings
from tests.support import commit, wait_for, write
from tests.support.plans import done, propose, task
from tests.support.races import gate, set_error

HOSTILE = "<img src=x onerror=window.ran=1> $a$"
CELL = """\
import jupyter_orca as orca
plan = orca.plan("Lower the error and chart it", ["worker"], "python evaluate.py", "planner")
plan"""
ASKS = "orca orchestration ask --question 'Which colour?' --options red,blue > colour.txt"


def node(place, title):
    return place.get_by_role("option", name=f"{title}:")


def press_when_armed(place, name):
    button = place.get_by_role("button", name=name, exact=True)
    button.hover()
    expect(button).to_be_enabled()
    button.click()


def test_a_plan_is_edited_answered_and_merged_in_its_cell(lab, repo, home, tmp_path):
    commit(repo, {"plan.ipynb": notebook(CELL)})
    tasks = [
        task("tune", f"{set_error(3)}; {done('Tuned the depth')}", title="Tune the model"),
        task("prune", f"{set_error(4)}; {gate(tmp_path / 'go')}", title=HOSTILE),
        task("chart", ASKS, "tune", title="Draw the chart"),
        task("spare", "false", "chart", title="Spare"),
    ]
    propose(home, tasks)
    write_settings(home.parent / "user", {"jupyter-orca/dashboard": {"notifications": True}})
    page = lab.page
    page.set_viewport_size({"width": 1440, "height": 1100})
    lab.open("plan.ipynb")
    lab.run_cell(0)
    view = lab.cells.locator(".jp-orca-run")
    node(view, "Tune the model").click()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    expect(node(view, "Spare")).to_be_focused()
    press(view, "Edit")
    lab.dialog.get_by_label("Title").fill("Write it up")
    lab.dialog.get_by_label("Spec").fill("cat colour.txt > NOTES.md")
    lab.shot("editing")
    press(lab.dialog, "Save")
    expect(node(view, "Write it up")).to_be_visible()
    lab.shot("draft")

    press(view, "Start")
    expect(view.get_by_role("group", name="Draw the chart")).to_contain_text("Which colour?")
    expect(lab.toast("Draw the chart in Lower the error and chart it needs you")).to_be_visible()
    expect(node(view, "Tune the model")).to_have_accessible_name("Tune the model: Merged")
    node(view, "Tune the model").click()
    details = view.get_by_role("region", name="Task Tune the model")
    expect(details).to_contain_text(f"{HOSTILE}in model.py")
    assert not lab.toast("has finished").count()
    (tmp_path / "go").touch()
    counts = page.get_by_title("Show the agent dashboard")
    expect(counts).to_contain_text("2 need you")
    view.get_by_text("Inbox").click()
    expect(view.get_by_role("list", name="Messages")).to_contain_text("Tuned the depth")
    lab.show_panel()
    expect(lab.panel.get_by_text("2 decisions for you")).to_be_visible()
    lab.shot("needs-you")

    counts.click()
    card = lab.card("Draw the chart", "Needs You")
    expect(card.get_by_role("button", name="blue")).to_be_enabled()
    lab.shot("dashboard")
    card.press("2")
    expect(counts).to_contain_text("1 needs you")
    page.keyboard.press("Alt+Shift+J")
    tab = page.locator(".jp-orca-page .jp-orca-run")
    press(tab, "Resolve")
    page.get_by_role("radio", name="Theirs").check()
    lab.shot("conflict")
    press(page.locator(".jp-orca-resolver"), "Merge")

    expect(tab).to_contain_text("4 results merged")
    lab.use_theme("Dark")
    lab.shot("review")
    press(tab, "Review")
    expect(lab.file("NOTES.md")).to_contain_text("blue")
    lab.tab("Lower the error and chart it").first.click()
    press(tab, "Merge")
    press(lab.dialog, "Merge")
    expect(tab).to_contain_text("Merged into main")
    assert (repo / "model.py").read_text() == "ERROR = 4\n"
    assert not page.evaluate("window.ran")

    lab.tab("plan.ipynb").click()

    def saved():
        page.keyboard.press("ControlOrMeta+S")
        try:
            outputs = json.loads((repo / "plan.ipynb").read_text())["cells"][0]["outputs"]
        except json.JSONDecodeError:  # Jupyter writes it in place
            return None
        html = "".join(outputs[-1].get("data", {}).get("text/html", "")) if outputs else ""
        return "Merged into main" in html and html

    assert "Write it up" in (html := wait_for(saved)) and "<img src=x" not in html
    assert 'alt="The graph of 4 tasks"' in html


def test_the_forms_begin_a_plan_and_a_recipe_of_200_tasks(lab, home):
    tasks = [{"name": "begin", "gate": "Begin?"}]
    tasks += [task(f"load-{n}", "true", "begin", title=f"Load region {n}") for n in range(100)]
    tasks += [task(f"fit-{n}", "true", f"load-{n}", title=f"Fit region {n}") for n in range(98)]
    tasks += [task("sum", "true", *(f"fit-{n}" for n in range(98)), title="Sum up {{what}}")]
    propose(home, [task("only", "true", title="The only task")])
    recipe = {"description": "Forecast", "inputs": {"what": {}}, "tasks": tasks}
    write(home, {"recipes/big.yaml": yaml.safe_dump(recipe)})
    lab.open()
    lab.command("Start Recipe…")
    lab.dialog.get_by_label("what", exact=True).fill("sales")
    lab.dialog.get_by_label("worker").check()
    lab.shot("form")
    press(lab.dialog, "Start")
    view = lab.page.locator(".jp-orca-run")
    expect(view.get_by_role("option")).to_have_count(200)
    expect(view.get_by_role("button", name="Waiting 199")).to_be_visible()
    lab.shot("large")
    view.get_by_label("Find tasks").fill("sum")
    expect(node(view, "Sum up sales")).to_be_in_viewport()
    expect(view.locator(".jp-mod-faded")).to_have_count(199)
    lab.shot("found")
    press_when_armed(view, "No")
    expect(view.get_by_role("button", name="Declined 1")).to_be_visible()
    expect(lab.page.get_by_title("Show the agent dashboard")).to_have_count(0)

    lab.command("New Plan…")
    lab.dialog.get_by_label("Objective").fill("Mend evaluate.py")
    lab.dialog.get_by_label("planner", exact=True).check()
    lab.dialog.get_by_label("Check", exact=True).fill("python evaluate.py")
    press(lab.dialog, "Plan")
    expect(lab.dialog).to_contain_text("Both the prompt and the check name evaluate.py")
    lab.shot("new-plan")
    lab.dialog.get_by_label("Let tasks change what checks them").check()
    press(lab.dialog, "Plan")
    expect(node(lab.page, "The only task")).to_have_accessible_name("The only task: Draft")
