import yaml
from playwright.sync_api import expect

import jupyter_orca as orca
from tests.browser.lab import badge, press
from tests.conversations import scripted_claude as claude
from tests.support import shell_agents, write
from tests.support.races import gate


def test_an_automation_is_made_waits_in_the_queue_and_has_a_history(lab, repo, home, tmp_path):
    write(home, {"config.yaml": yaml.safe_dump({"fleet": {"max_agents": 1, "limits": {"a": 2}}})})
    shell_agents(home, a=gate(tmp_path / "go"), b="echo '<b>3 new rows</b>'; touch report.md")
    recipe = {
        "inputs": {"table": {"description": "The table to look at"}},
        "tasks": [{"name": "look", "spec": "Look at {{table}}"}],
    }
    write(home, {"recipes/audit.yaml": yaml.safe_dump(recipe)})
    orca.race("Lower the error", agents=["a", "a"])
    orca.automations.create(
        "Weekly race", "Tune", trigger="weekly", agents=["a", "b"], disabled=True
    )
    page = lab.page
    lab.open()
    lab.command("New Automation")
    form = page.locator(".jp-Dialog")
    form.get_by_label("Name").fill("Nightly check")
    form.get_by_label("Prompt", exact=True).fill("Look for new rows")
    form.locator("[name=provider]").select_option("b")
    form.locator("[name=time]").fill("25:00")
    press(form, "Create")
    expect(form.get_by_role("alert")).to_contain_text("HH:MM")
    form.locator("[name=time]").fill("6:30")
    lab.shot("form")
    press(form, "Create")

    card = page.get_by_role("article", name="Nightly check")
    expect(card).to_contain_text("Every day at 06:30")
    press(card, "Run now")
    expect(card.get_by_role("listitem")).to_contain_text("This machine is at its limit of 1.")
    press(page.locator(".jp-orca-automations"), "Queue")
    waiting = page.get_by_role("region", name="Waiting")
    expect(waiting.get_by_role("listitem")).to_have_count(2)
    expect(page.get_by_role("group", name="This machine")).to_contain_text("1 of 1")
    lab.shot("queue")
    press(waiting.get_by_role("listitem", name="nightly-check"), "Start now")
    expect(waiting.get_by_role("listitem")).to_have_count(1)
    lab.use_theme("Dark")
    lab.shot("queue-dark")

    lab.tab("Automations of repo").click()
    expect(badge(card).first).to_have_text("Done")
    card.get_by_text("Output").click()
    expect(card.locator("pre")).to_have_text("<b>3 new rows</b>")
    lab.shot("history-dark")
    press(card, "Edit")
    form.locator("[name=kind]").select_option("race")
    form.locator("[name=agents]").fill("a\nb")
    form.locator("[name=preset]").select_option("")
    form.locator("[name=trigger]").fill("15 4 * * 1")
    form.get_by_text("More").click()
    lab.shot("edit-dark")
    press(form, "Save")
    expect(card).to_contain_text("At 04:15 on Monday")
    expect(card).to_contain_text("Race of a, b")
    press(card, "Edit")
    form.locator("[name=kind]").select_option("recipe")
    form.locator("[name=recipe]").select_option("audit")
    expect(form).to_contain_text("The table to look at")
    press(form, "Save")
    expect(form.get_by_role("alert")).to_contain_text("table")
    form.locator("[name='input:table']").fill("sales")
    lab.shot("recipe-dark")
    press(form, "Save")
    expect(card).to_contain_text("audit")
    saved = orca.automations.show("Nightly check")
    assert (saved.recipe, saved.inputs, saved.prompt) == ("audit", {"table": "sales"}, "")
    press(card, "Edit")
    expect(form.locator("[name='input:table']")).to_have_value("sales")
    press(form, "Cancel")
    press(card, "Disable")
    expect(card).to_contain_text("Disabled")
    lab.use_theme("Light")
    lab.shot("list")
    press(card, "Remove")
    press(form, "Remove")
    expect(card).to_have_count(0)


def test_an_edit_in_the_form_changes_what_the_command_would(lab, home):
    shell_agents(home, b="true")
    claude.install(home)
    orca.worktrees.create("desk")
    precheck = "rm -f stale\npython check.py data.csv"
    options = {"trigger": "daily", "disabled": True, "workspace": "desk", "data": []}
    orca.automations.create("Notes", "Sum up", "claude", model="opus", precheck=precheck, **options)
    lab.open()
    lab.command("Show Automations")
    card, form = lab.page.get_by_role("article", name="Notes"), lab.page.locator(".jp-Dialog")
    press(card, "Edit")
    form.locator("[name=provider]").select_option("b")
    form.locator("[name=workspace]").select_option("")
    lab.shot("lines")
    press(form, "Save")
    expect(card).to_contain_text("Prompt for b")
    saved = orca.automations.show("Notes")
    assert (saved.precheck, saved.provider, saved.model, saved.data) == (precheck, "b", "", None)
