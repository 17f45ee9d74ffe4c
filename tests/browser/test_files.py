"""A worktree's files, kernels and tabs."""

import base64
import json
import re
import sys
from pathlib import Path

import nbformat
from nbformat.sign import NotebookNotary
from playwright.sync_api import expect

from tests.browser.lab import display, notebook, press
from tests.support import commit, git, shell_agents, wait_for, write

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
PDF = b"%PDF-1.1\ntrailer<</Root<</Pages<</Kids[<</MediaBox[0 0 9 9]>>]>>>>>>\n"
PAGE = "<script>document.title = 'origin ' + window.origin</script>"
WHERE = """\
import os, sys, installed as model
print(os.getcwd(), sys.prefix, model.ERROR, "JUPYTER_TOKEN" in os.environ, sep="|")"""


def quick_open(lab, words, match):
    lab.page.keyboard.press("ControlOrMeta+Alt+P")
    expect(lab.dialog.get_by_role("combobox")).to_be_focused()
    lab.page.keyboard.type(words)
    expect(lab.dialog.get_by_role("option", selected=True)).to_contain_text(match)
    lab.shot("quick-open")
    lab.page.keyboard.press("Enter")


def kernels(jupyter):
    return json.loads(jupyter.request("GET", "api/kernels")[1])


def test_files_open_in_jupyterlabs_viewers(lab, jupyter, repo):
    files = {"docs/guide.md": "# Guide\n![dot](../dot.png)", "dot.png": PIXEL, "paper.pdf": PDF}
    commit(repo, files | {"page.html": PAGE})
    worktree = jupyter.call("worktree.create", name="task")
    # What is shown can only have come from the worktree.
    git(repo, "rm", "-rq", "docs", "dot.png", "paper.pdf")
    lab.open()
    lab.show_panel()
    press(lab.row("task"), "task")
    lab.entry("paper.pdf").dblclick()
    expect(lab.page.locator(".jp-PDFContainer")).to_be_visible()
    lab.entry("dot.png").dblclick()
    expect(lab.page.locator(".jp-ImageViewer img")).to_have_js_property("naturalWidth", 1)
    lab.entry("docs").dblclick()
    lab.entry("guide.md").dblclick()
    lab.page.locator(".jp-FileEditor .cm-content").click(button="right")
    lab.page.get_by_role("menuitem", name="Show Markdown Preview").click()
    expect(lab.page.get_by_alt_text("dot")).to_have_js_property("naturalWidth", 1)
    lab.shot("viewers")
    lab.files.locator(".jp-BreadCrumbs-home").click()
    expect(lab.entry("paper.pdf")).to_be_visible()

    with lab.page.context.new_page() as page:
        page.goto(f"{jupyter.url}orca/drive/files/{worktree['id']}/page.html?token={jupyter.token}")
        expect(page).to_have_title("origin null")

    # After a reload each place has its tabs again.
    press(lab.files, "Leave")
    expect(lab.tab("paper.pdf")).to_be_hidden()
    wait_for(lambda: "paper.pdf" not in lab.workspace())
    wait_for(lambda: "paper.pdf" in lab.workspace("jupyter-orca:places"))
    lab.reload()
    quick_open(lab, "task", "task")
    expect(lab.page.get_by_alt_text("dot")).to_have_js_property("naturalWidth", 1)
    wait_for(lambda: "paper.pdf" not in lab.workspace("jupyter-orca:places"))
    lab.reload("paper.pdf")
    expect(lab.tab("paper.pdf")).to_be_visible()
    lab.page.get_by_role("tab", name="Worktree Files").wait_for()


def test_a_worktree_keeps_its_kernel_and_edits(lab, jupyter, repo, home, tmp_path):
    commit(
        repo,
        {
            "where.ipynb": notebook(WHERE).replace("python3", "sources"),
            "notes.txt": "Notes",
            "src/installed.py": "ERROR = 10.0\n",
        },
    )
    # The kernel imports the main checkout's sources, as after an editable install.
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec = {"argv": argv, "display_name": "Python", "env": {"PYTHONPATH": str(repo / "src")}}
    write(Path.home(), {".local/share/jupyter/kernels/sources/kernel.json": json.dumps(spec)})
    worktree = jupyter.call("worktree.create", name="task")
    folder, id = Path(worktree["path"]), worktree["id"]
    write(folder, {"src/installed.py": "ERROR = 3.0\n"})
    expected = f"{folder}|{home / 'environments' / id}|3.0|False"
    editor = lab.page.locator(".jp-FileEditor:visible .cm-content")

    lab.open("evaluate.py")
    editor.click()
    lab.page.keyboard.type("# mine")
    quick_open(lab, "where", "where.ipynb")
    expect(lab.tab("evaluate.py")).to_be_hidden()
    lab.wait_for_kernel("Idle")
    lab.run_cell(0)
    expect(lab.cells.first).to_contain_text(expected)
    lab.shot("kernel")

    [kernel] = kernels(jupyter)
    write(folder, {"src/installed.py": "ERROR = 2.25\n"})
    lab.page.get_by_role("button", name=re.compile("^Restart the kernel and run all")).click()
    press(lab.dialog, "Confirm Kernel Restart")
    expect(lab.cells.first).to_contain_text(expected.replace("|3.0|", "|2.25|"))

    before = jupyter.call("checkpoint.create", worktree=id)
    lab.entry("notes.txt").dblclick()
    editor.click()
    lab.page.keyboard.type(" typed")
    press(lab.files, "Leave")
    expect(editor).to_contain_text("# mine")
    # Documents that are off the screen are saved and reloaded too.
    jupyter.call("checkpoint.create", worktree=id)
    assert (folder / "notes.txt").read_text() == "Notes typed"
    jupyter.call("checkpoint.restore", worktree=id, id=before["id"])
    quick_open(lab, "task", "task")
    expect(editor).to_have_text("Notes")
    assert [each["id"] for each in kernels(jupyter)] == [kernel["id"]]
    assert not list(folder.rglob(".ipynb_checkpoints"))

    # An edit that can't be saved, since the file has changed on disk, outlives the worktree.
    editor.click()
    lab.page.keyboard.type(" unsaved")
    write(folder, {"notes.txt": "From elsewhere"})
    jupyter.call("worktree.remove", worktree=id)
    expect(lab.toast("notes.txt has unsaved edits")).to_be_visible()
    expect(editor).to_have_text("Notes unsaved")
    expect(lab.tab("evaluate.py")).to_be_visible()
    expect(lab.tab("where.ipynb")).to_be_hidden()
    wait_for(lambda: kernels(jupyter) == [])


def test_a_lanes_notebook_is_untrusted_and_runs_in_the_lane(lab, jupyter, repo, home):
    output = display({"text/html": f"<b>Result</b>{PAGE}"})
    text = notebook(("import os; print(os.getcwd())", [output]))
    commit(repo, {"report.ipynb": text, ".gitignore": "*.pkl"})
    NotebookNotary().sign(nbformat.reads(text, 4))
    shell_agents(home, quick="echo weights > model.pkl; echo ERROR = 1 > model.py; echo Finished")
    [lane] = jupyter.call("race.start", prompt="Report", agents=["quick"])["lanes"]
    lab.open()
    lab.show_panel()
    lab.choose(lab.row("quick"), "Switch to Worktree")
    lab.entry("report.ipynb").dblclick()
    expect(lab.cells.first).to_contain_text("Result")
    expect(lab.cells.first.locator("script")).to_have_count(0)
    lab.wait_for_kernel("Idle")
    lab.run_cell(0)
    expect(lab.cells.first).to_contain_text(lane["path"])
    lab.use_theme("Dark")
    quick_open(lab, "quick done", "quick")
    expect(lab.screen).to_contain_text("Finished")
    lab.show_panel()
    lab.shot("in-a-lane")
    lab.choose(lab.row("quick"), "Show Checkpoints")
    expect(lab.diff).to_contain_text("The base")

    # Picking ends the lane, and its ignored files can follow its change.
    press(lab.row("quick"), "Pick")
    press(lab.dialog, "Pick")
    lab.panel.get_by_text("Past races").click()
    lab.panel.locator(".jp-orca-race > summary").click()
    press(lab.panel, "Copy ignored files")
    expect(lab.toast(re.compile("Copied.*model.pkl"))).to_be_visible()
    assert (repo / "model.pkl").read_text() == "weights\n"
    expect(lab.page.get_by_role("tab", name="Worktree Files")).to_be_hidden()
