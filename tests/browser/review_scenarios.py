"""Comments from the browser reach the real Claude Code. test_real_clis.py runs this."""

import json
from pathlib import Path

from playwright.sync_api import expect

import jupyter_orca as orca
from tests.agent_kit import fixtures
from tests.browser import conftest as browser_fixtures
from tests.browser.lab import notebook, press
from tests.support import commit, wait_for, write

chromium, lab = browser_fixtures.chromium, browser_fixtures.lab
stub, trusted = fixtures.stub, fixtures.trusted


def test_comments_on_a_cell_and_a_line_reach_the_model(stub, lab, repo):
    commit(repo, {"report.ipynb": notebook("data = load()", "fit(data)")})
    folder = Path(orca.worktrees.create("task").path)
    agent = orca.agents.run("task", agent="claude", prompt="SAY: Tuned")
    assert orca.agents.wait(agent.id).status == "done"
    report = notebook("data = load()", "fit(data, leak=True)")
    write(folder, {"model.py": "ERROR = 0.001\n", "report.ipynb": report})

    lab.open()
    lab.show_panel()
    press(lab.row("task"), "Diff")
    comments = {
        ("model.py", "line 1"): "This error is *too good* to be true",
        ("report.ipynb", "cell 2"): "Take the target out of `data`",
    }
    for (path, place), text in comments.items():
        press(lab.file(path), f"Comment on {place}")
        lab.page.keyboard.type(text)
        press(lab.file(path), "Save comment")
        expect(lab.file(path).get_by_role("article")).to_contain_text("Not sent")
    assert "too good" not in json.dumps(stub.requests)
    press(lab.diff, "Send 2 comments")

    prompt = wait_for(lambda: next((it for it in fixtures.prompts(stub) if "too good" in it), None))
    for expected in (*comments.values(), "model.py", "report.ipynb", "ERROR = 0.001", "leak=True"):
        assert expected in prompt
    expect(lab.diff.get_by_role("article")).to_contain_text(["Sent", "Sent"])
    write(folder, {"model.py": "ERROR = 3.0\n"})
    expect(lab.diff.get_by_role("article")).to_contain_text(["Code changed", "Code unchanged"])
