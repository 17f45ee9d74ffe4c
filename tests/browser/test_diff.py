"""Reviewing a worktree in the diff tab."""

import base64
import json
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell
from playwright.sync_api import expect

from tests.browser.lab import display, notebook, press
from tests.browser.test_race import bar_chart
from tests.support import commit, git, wait_for, write

LINES = [f"value_{number} = {number}\n" for number in range(1, 121)]


def changed(**lines):
    """LINES, with `at30="x"` in place of line 30."""
    return "".join(lines.get(f"at{number}", line) for number, line in enumerate(LINES, 1))


def open_diff(lab, files, removed=()):
    folder = Path(lab.server.call("worktree.create", name="task")["path"])
    write(folder, files)
    for path in removed:
        (folder / path).unlink()
    lab.open()
    lab.show_panel()
    press(lab.row("task"), "Diff")
    return folder


def widen(lab):
    lab.tab("Launcher").locator(".lm-TabBar-tabCloseIcon").click()
    lab.tab("task diff").click()


def show(lab, path):
    lab.diff.get_by_role("navigation").get_by_title(f"{path}:").click()
    return lab.file(path)


def keys(lab, *names):
    for name in names:
        lab.page.keyboard.press(name)


def cursor(lab):
    return lab.diff.locator(":focus")


def cells(*given):
    return json.dumps(nbformat.v4.new_notebook() | {"cells": given}, indent=1)


def test_reviewing_with_the_keyboard_while_the_files_change(lab, repo):
    commit(repo, {"src/long.py": changed()})
    edits = {"at30": "value_30 = 'changed'\n", "at90": "value_90 = -90\n"}
    folder = open_diff(lab, {"src/long.py": changed(**edits), "model.py": "ERROR = 9.0\n"})
    long = lab.file("src/long.py")
    expect(long.locator(".jp-orca-unfold")).to_have_count(3)
    expect(long.locator(".jp-mod-added mark").first).to_contain_text("changed")
    expect(long.locator(".jp-mod-added mark").first).to_have_css("color", "rgb(186, 33, 33)")

    keys(lab, "?", "v")
    expect(lab.diff.get_by_label("Keys")).to_contain_text("Next or previous file")
    expect(lab.diff).to_contain_text("1/2 viewed")
    expect(lab.file("model.py").locator("code")).to_have_count(0)
    keys(lab, "n", "n", "j")
    expect(cursor(lab)).to_have_text("value_90 = -90")
    keys(lab, "Shift+J", "c")
    lab.page.keyboard.type("Why **so")
    box = long.get_by_role("textbox", name="Comment on lines")
    expect(box).to_have_accessible_name("Comment on lines 90\u201391")
    lab.shot("writing")

    # The agent adds lines above the comment, and changes the file that was viewed.
    top = box.bounding_box()["y"]
    edits["at10"] = LINES[9] + "".join(f"extra_{number} = 0\n" for number in range(40))
    write(folder, {"src/long.py": changed(**edits), "model.py": "ERROR = 8.0\n"})
    expect(box).to_have_accessible_name("Comment on lines 130\u2013131")
    expect(lab.diff).to_contain_text("0/2 viewed")
    expect(lab.file("model.py")).to_contain_text("8.0")
    assert abs(box.bounding_box()["y"] - top) < 3
    lab.page.keyboard.type(" low**?")
    keys(lab, "Control+Enter")
    comment = long.get_by_role("article", name="Comment on lines 130\u2013131")
    expect(comment.locator("strong")).to_have_text("so low")
    [stored] = lab.server.call("comment.list", worktree="task")
    assert stored["quote"].splitlines() == ["value_90 = -90", "value_91 = 91"]
    expect(lab.diff.get_by_role("button", name="Send 1 comment")).to_be_visible()

    press(comment, "Edit")
    lab.page.keyboard.type(" Explain.")
    press(long, "Save comment")
    expect(comment).to_contain_text("so low? Explain.")
    press(comment, "Resolve")
    expect(comment).to_contain_text("Resolved")
    press(lab.diff, "Finish review")
    expect(lab.toast("now starts here")).to_be_visible()

    # An edit in place keeps what the agent writes meanwhile.
    press(long, "Edit src/long.py")
    keys(lab, "Control+Home")
    lab.page.keyboard.type("# mine\n")
    edits["at90"] = "value_90 = 900\n"
    write(folder, {"src/long.py": changed(**edits)})
    expect(long.locator(".jp-orca-text")).to_contain_text("value_90 = 900")
    lab.shot("editing")
    press(lab.diff, "Merge")
    expect(lab.dialog).to_contain_text("Your edit of src/long.py in the diff of task is not saved")
    press(lab.dialog, "Close")
    long.get_by_label("Text of src/long.py").focus()
    keys(lab, "Control+s")
    expect(long.locator(".jp-orca-editor")).to_have_count(0)
    assert (folder / "src/long.py").read_text() == "# mine\n" + changed(**edits)
    expect(long.get_by_role("article")).to_contain_text("Code changed")

    lab.diff.get_by_label("Compare", exact=True).select_option("review")
    expect(lab.file("model.py")).to_have_count(0)
    expect(long.locator(".jp-mod-added code")).to_have_text(["# mine", "value_90 = 900"])
    press(long.get_by_role("article"), "Delete")
    press(lab.dialog, "Delete")
    expect(long.get_by_role("article")).to_have_count(0)

    lab.diff.get_by_label("Compare", exact=True).select_option("")
    lab.file("model.py").get_by_label("Take model.py").uncheck()
    press(lab.file("model.py"), "Comment on old line 1")
    lab.page.keyboard.type("This was fine")
    keys(lab, "Control+Enter")
    expect(lab.file("model.py").get_by_role("article")).to_contain_text("on old line 1")
    numbers = long.locator("[data-side=new] > button")
    numbers.nth(0).drag_to(numbers.nth(1))
    numbers.nth(3).click(modifiers=["Shift"])
    expect(box).to_have_accessible_name("Comment on lines 1\u20134")
    keys(lab, "Escape")

    # A hunk that was left out is never taken because the file has moved on.
    long.get_by_label("Take the change at line 12").uncheck()
    edits["at90"] = "value_90 = 9000\n"
    write(folder, {"src/long.py": "# mine\n" + changed(**edits)})
    expect(long).to_contain_text("Choose them again")
    press(lab.diff, "Merge selected")
    press(lab.dialog, "Merge")
    expect(lab.dialog.get_by_role("alert")).to_contain_text("src/long.py")
    press(lab.dialog, "Cancel")
    expect(long).to_contain_text("9000")
    long.get_by_label("Take the change at line 12").uncheck()
    lab.shot("choosing")
    press(lab.diff, "Merge selected")
    press(lab.dialog, "Merge")
    del edits["at10"]
    wait_for(lambda: (repo / "src/long.py").read_text() == "# mine\n" + changed(**edits))
    assert (repo / "model.py").read_text() == "ERROR = 10.0\n"


def test_notebooks_data_and_awkward_files(lab, repo):
    def plot(height):
        data = {"image/png": bar_chart(height), "text/plain": "<Figure>"}
        return [nbformat.from_dict(display(data))]

    title, load, fit, note, *steps = [
        new_markdown_cell("# Prices"),
        new_code_cell("data = load()"),
        new_code_cell("model = fit(data, depth=3)\nplot(model)", outputs=plot(180)),
        new_code_cell("print('obsolete')"),
        *(new_code_cell(f"step({number})") for number in range(5)),
    ]
    commit(
        repo,
        {
            "analysis.ipynb": cells(title, load, fit, note, *steps),
            "broken.ipynb": notebook("1"),
            "data/prices.csv": "id,city,price\n1,Oslo,10\n2,Lima,20\n3,Pune,30\n",
            "fit.png": base64.b64decode(bar_chart(180)),
            "old_name.py": changed(),
        },
    )
    edited = [
        title | {"source": "# House *prices*"},
        load,
        fit | {"source": "model = fit(data, depth=8)\nplot(model)", "outputs": plot(40)},
        *steps[1:4],
        steps[0],
        steps[4] | {"metadata": {"tags": ["slow"]}},
    ]
    folder = open_diff(
        lab,
        {
            "analysis.ipynb": cells(*edited),
            "broken.ipynb": '{"cells": [',
            "data/prices.csv": "id,city,price,vat\n1,Oslo,10,2\n2,Lima,25,5\n4,Kobe,,0\n",
            "fit.png": base64.b64decode(bar_chart(40)),
            "huge.txt": "1,2\n" * 600_000,
            "new_name.py": changed(at5="value_5 = 5\r\n"),
            "weights.bin": b"\0\1\2",
        },
        removed=["old_name.py"],
    )
    widen(lab)
    analysis = lab.file("analysis.ipynb")
    shown = analysis.locator(".jp-orca-cell")
    statuses = ["modified", "modified", "removed", "moved", "modified"]
    expect(shown.locator(".jp-orca-change")).to_have_text(statuses)
    expect(shown.first.locator("figure", has_text="after").locator("h1 em")).to_have_text("prices")
    expect(shown.nth(1)).to_contain_text("source and outputs changed")
    expect(shown.nth(1).locator("img")).to_have_count(2)
    expect(shown.nth(3)).to_contain_text("moved from cell 5")
    expect(shown.last.locator("ins")).to_contain_text("slow")
    keys(lab, "s")
    expect(shown.nth(1).locator(".jp-mod-split mark")).to_have_text(["3", "8"])
    lab.shot("notebook")

    press(analysis, "Show 1 unchanged cell")
    press(analysis, "Comment on cell 2")
    lab.page.keyboard.type("Cache this")
    press(analysis, "Save comment")
    expect(analysis.get_by_label("Cell 2, unchanged").get_by_role("article")).to_be_visible()
    press(analysis, "Edit cell 3")
    lab.page.keyboard.type("# deeper\n")
    press(analysis, "Save")
    expect(analysis.locator(".jp-mod-added code", has_text="# deeper")).to_be_visible()
    assert json.loads((folder / "analysis.ipynb").read_text())["cells"][2]["outputs"] == plot(40)
    analysis.get_by_label("Take old cell 4").uncheck()
    lab.use_theme("Dark")
    lab.shot("notebook-dark")

    expect(show(lab, "broken.ipynb")).to_contain_text("can't be read by cell")
    expect(lab.file("broken.ipynb").locator(".jp-mod-added code")).to_have_text('{"cells": [')
    prices = show(lab, "data/prices.csv")
    expect(prices).to_contain_text("3 rows: 1 added, 1 removed, 1 modified")
    expect(prices.get_by_label("Columns").get_by_role("row", name="vat")).to_contain_text("added")
    expect(prices.get_by_role("row", name="Lima 20")).to_contain_text("20 → 25")
    expect(lab.file("fit.png").locator("img")).to_have_count(2)
    lab.shot("data")
    press(prices, "As text")
    expect(prices.locator(".jp-mod-added code").last).to_have_text("4,Kobe,,0")
    expect(show(lab, "huge.txt")).to_contain_text("Too large")
    expect(show(lab, "new_name.py")).to_contain_text("old_name.py → new_name.py")
    expect(lab.file("new_name.py").locator(".jp-mod-added")).to_have_attribute(
        "data-ending", "CRLF"
    )
    expect(show(lab, "weights.bin")).to_contain_text("Binary file: 3 bytes")

    lab.diff.get_by_label("Take broken.ipynb", exact=True).uncheck()
    press(lab.diff, "Merge selected")
    press(lab.dialog, "Merge")
    wait_for(lambda: "weights.bin" in git(repo, "ls-tree", "HEAD"))
    landed = [cell.source for cell in nbformat.read(repo / "analysis.ipynb", 4).cells]
    assert landed[0] == "# House *prices*"
    assert "print('obsolete')" in landed


def test_many_files_and_large_outputs_load_on_demand(lab):
    asked = []
    lab.page.on(
        "request",
        lambda sent: (
            "/orca/api/diff." in sent.url
            and asked.append((sent.url.split("?")[0].split(".")[-1], sent.post_data_json["args"]))
        ),
    )
    log = {"output_type": "stream", "name": "stdout", "text": "epoch done\n" * 300_000}
    files = {f"part{number // 100}/{number:03}.txt": f"text {number}" for number in range(600)}
    open_diff(lab, files | {"train.ipynb": notebook(("train()", [log]))})
    expect(lab.diff).to_contain_text("0/601 viewed")
    expect(lab.file("part0/000.txt")).to_contain_text("text 0")
    tree = lab.diff.locator(".jp-orca-tree")
    expect(tree.get_by_role("listitem")).to_have_count(100)
    # The first hundred files come ahead of the others.
    expect(tree.get_by_role("list")).to_have_css("height", f"{(601 + 6) * 22}px")
    tree.hover()
    lab.page.mouse.wheel(0, 100_000)
    expect(show(lab, "part5/598.txt")).to_contain_text("text 598")
    keys(lab, "[", "[")
    expect(lab.file("part5/596.txt")).to_be_in_viewport()
    assert len(asked) < 60

    keys(lab, "/")
    lab.page.keyboard.type("train")
    expect(lab.diff.locator(".jp-orca-file")).to_have_count(1)
    expect(lab.file("train.ipynb")).to_contain_text("train()")
    assert "outputs" not in dict(asked)
    lab.diff.get_by_role("button", name="Load outputs").click()
    expect(lab.diff.get_by_role("button", name="Show a long output")).to_be_visible()
