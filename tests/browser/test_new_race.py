"""The New race dialog."""

from playwright.sync_api import expect

from tests.browser.lab import badge, notebook, press
from tests.support import commit, shell_agents, write

CONFIG = "race: {check: python evaluate.py, minimize: rmse}\n"
PROMPT = "Lower the error\nand explain how"


def test_an_error_and_an_approval_keep_what_was_typed(lab, jupyter, repo, home):
    commit(repo, {"orca.yaml": CONFIG})
    shell_agents(home, quick="echo 'ERROR = 5.0' > model.py")
    lab.open()
    lab.shot("launcher")
    lab.page.locator(".jp-LauncherCard", has_text="New Race").click()
    form = lab.dialog
    expect(form.get_by_label("Check", exact=True)).to_have_value("python evaluate.py")
    expect(form.get_by_label("Metric")).to_have_value("rmse")
    expect(form.get_by_label("Codex")).to_have_count(0)
    expect(form.locator("details", has_text="Not installed")).to_contain_text("Codex")
    expect(form.get_by_label("Prompt")).to_be_focused()
    lab.page.keyboard.type(PROMPT)
    form.get_by_label("quick").fill("2")
    form.get_by_label("Data").fill("no such folder")
    form.get_by_label("Name").fill("first try")
    form.get_by_text("More options", exact=True).click()
    form.get_by_label("Runs of each check").fill("2")
    form.get_by_label("Tags").fill("tuning, small")
    form.get_by_label("Also tell this lane").nth(1).fill("Try trees")
    lab.page.mouse.click(5, 5)
    lab.shot("filled")

    press(form, "Start race")
    expect(form.get_by_role("alert")).to_contain_text("no such folder")
    expect(form.get_by_label("Prompt")).to_have_value(PROMPT)
    expect(form.get_by_label("quick")).to_have_value("2")
    lab.shot("error")

    form.get_by_label("Data").fill("")
    press(form, "Start race")
    texts = ["python evaluate.py", (repo / "evaluate.py").read_text()]
    expect(lab.dialog.locator("pre")).to_have_text(texts)
    lab.shot("approval")
    press(lab.dialog, "Cancel")
    expect(form.get_by_role("alert")).to_contain_text("approve")
    assert jupyter.call("race.list") == []
    assert [item["approved"] for item in jupyter.call("approve")] == [False]

    press(form, "Start race")
    press(lab.dialog, "Approve")
    expect(badge(lab.row("quick-2"))).to_have_text("Done")
    [race] = jupyter.call("race.list")
    assert (race["name"], race["prompt"], race["metric"]) == ("first try", PROMPT, "rmse")
    assert [lane["name"] for lane in race["lanes"]] == ["quick", "quick-2"]
    assert (race["repeats"], race["tags"]) == (2, ["tuning", "small"])
    prompts = jupyter.call("race.prompts", race=race["id"])
    assert ["Try trees" in prompt["text"] for prompt in prompts] == [False, True]


def test_approval_covers_only_what_was_shown(lab, jupyter, repo):
    commit(repo, {"orca.yaml": CONFIG, "evaluate.py": "print('safe')  # \u202e\n"})
    lab.open()
    lab.command("Review orca.yaml")
    expect(lab.dialog).to_contain_text("print('safe') # \\u{202e}")
    write(repo, {"evaluate.py": "print('swapped')\n"})
    with lab.page.expect_response(lambda response: "orca/api/approve" in response.url):
        press(lab.dialog, "Approve")
    assert [item["approved"] for item in jupyter.call("approve")] == [False]


def test_own_check_keeps_the_metric_and_uses_the_notebooks_kernel(lab, jupyter, repo, home):
    commit(repo, {"orca.yaml": CONFIG, "work.ipynb": notebook("1")})
    shell_agents(home, quick="echo 'ERROR = 5.0' > model.py")
    lab.open("work.ipynb")
    lab.use_theme("Dark")
    lab.command("New Race")
    lab.dialog.get_by_label("Prompt").fill("Lower it")
    lab.dialog.get_by_label("Check", exact=True).fill("python -u evaluate.py")
    lab.shot("dark")
    with lab.page.expect_request(lambda request: "race.start" in request.url) as start:
        press(lab.dialog, "Start race")
    assert start.value.post_data_json["kernel"] == "python3"
    expect(lab.row("quick").locator(".jp-orca-score")).to_have_text("5")
    expect(lab.row("quick")).to_contain_text("Best")
