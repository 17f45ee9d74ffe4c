"""Landing into open documents, with and without jupyter-collaboration."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.lab import IN_FRONT, notebook
from tests.support import commit, wait_for, write
from tests.support.jupyter import Jupyter
from tests.support.races import gate, hook

# Kept out of the environment, where it would switch itself on for every test.
COLLABORATION = Path(sys.prefix, "collaboration")
TEXT = "first = 1\n\n\n\nlast = 1\n"


@pytest.fixture(params=["alone", "collaboration"])
def shared(request):
    return request.param == "collaboration"


@pytest.fixture
def jupyter(shared, tmp_path, repo, monkeypatch):
    if shared:
        if not COLLABORATION.exists() and not os.environ.get("CI"):
            pytest.skip("scripts/test installs jupyter-collaboration")
        monkeypatch.setenv("PYTHONPATH", str(COLLABORATION))
        monkeypatch.setenv("JUPYTER_PATH", str(COLLABORATION / "share/jupyter"))
        monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(COLLABORATION / "etc/jupyter"))
    with Jupyter(repo, tmp_path / "jupyter.log") as server:
        yield server


def open_and_type(lab, path, text):
    """Add to the end of a file, and leave that unsaved."""
    lab.page.evaluate(
        "path => { void jupyterapp.commands.execute('docmanager:open', {path}) }", path
    )
    expect(lab.tab(Path(path).name)).to_have_attribute("aria-selected", "true")
    editor = lab.page.locator(f".jp-Document{IN_FRONT} .jp-FileEditor .cm-content")
    expect(editor).to_contain_text("last = ")
    editor.click()
    lab.page.keyboard.press("ControlOrMeta+End")
    lab.page.keyboard.type(text)
    return editor


def test_edits_survive_the_tab_shows_the_result_and_the_kernel_lives(lab, jupyter, repo, shared):
    merge = (
        "import jupyter_orca as orca\nkept = 6 * 7\norca.worktrees.merge('task')\nprint('do', 'ne')"
    )
    cells = [merge, "depth = 3", "mine = 1", "print('alive', kept)"]
    commit(repo, {"work.ipynb": notebook(*cells), "src/real.py": TEXT, "theirs.py": TEXT})
    (repo / "link.py").symlink_to("src/real.py")
    task = jupyter.call("worktree.create", name="task")
    cells[1] = "depth = 9"
    theirs = {"work.ipynb": notebook(*cells), "src/real.py": TEXT.replace("first = 1", "first = 2")}
    write(Path(task["path"]), theirs)

    lab.open("work.ipynb")
    assert ("Initializing room" in jupyter.log.read_text()) == shared
    lab.type_in_cell(2, "23")
    open_and_type(lab, f"orca:{task['id']}/theirs.py", "in_worktree = 1")
    editor = open_and_type(lab, "link.py", "through_link = 1")
    lab.tab("work.ipynb").click()
    assert "123" not in (repo / "work.ipynb").read_text()
    lab.run_cell(0)

    expect(lab.cells.nth(1)).to_contain_text("depth = 9")
    expect(lab.cells.nth(2)).to_contain_text("mine = 123")
    expect(lab.cells.nth(0)).to_contain_text("do ne")
    lab.run_cell(3)
    expect(lab.cells.nth(3)).to_contain_text("alive 42")
    assert (repo / "theirs.py").read_text() == f"{TEXT}in_worktree = 1"
    assert (repo / "src/real.py").read_text() == f"{theirs['src/real.py']}through_link = 1"
    lab.tab("link.py").click()
    expect(editor).to_contain_text("first = 2")

    # The tab knows the file's new version, so neither our next save nor the user's asks anything.
    lab.tab("work.ipynb").click()
    lab.type_in_cell(2, "4")
    jupyter.call("worktree.undo", worktree="task")
    expect(lab.cells.nth(1)).to_contain_text("depth = 3")
    lab.type_in_cell(2, "5")
    lab.page.keyboard.press("ControlOrMeta+s")
    wait_for(lambda: "mine = 12345" in (repo / "work.ipynb").read_text())
    expect(lab.dialog).to_be_hidden()

    open_and_type(lab, f"orca:{task['id']}/theirs.py", "23")
    jupyter.call("worktree.remove", worktree="task")
    restored = Path(jupyter.call("worktree.restore", worktree="task")["path"])
    assert (restored / "theirs.py").read_text() == f"{TEXT}in_worktree = 123"


@pytest.mark.parametrize("shared", [True])
def test_typing_that_collaboration_replaces_is_handed_back(lab, jupyter, repo, tmp_path):
    commit(repo, {"a.py": TEXT})
    landed = {"a.py": TEXT.replace("first = 1", "first = 2")}
    write(Path(jupyter.call("worktree.create", name="task")["path"]), landed)
    hook(repo, "post-commit", gate(tmp_path / "go"))
    lab.open()
    editor = open_and_type(lab, "a.py", "")

    with ThreadPoolExecutor() as pool:
        merge = pool.submit(jupyter.call, "worktree.merge", worktree="task")
        try:
            expect(editor).to_contain_text("first = 2")
            lab.page.keyboard.insert_text("late = 1")
            # The landing's own write can't be timed to follow a key, so the test makes another.
            expect(editor).to_contain_text("late")
            write(repo, {"a.py": TEXT})
            expect(editor).not_to_contain_text("late")
        finally:
            (tmp_path / "go").touch()
        merge.result()
    lab.page.get_by_role("button", name="Show my text").click()
    expect(lab.dialog.locator("textarea")).to_have_value(f"{landed['a.py']}late = 1")


@pytest.mark.parametrize("shared", [True])
def test_what_a_running_cell_prints_outlasts_the_reload(lab, jupyter, repo, tmp_path):
    def version(depth):
        return {"work.ipynb": notebook(printer, f"depth = {depth}")}

    printer = (
        f"import os\nos.system({gate(tmp_path / 'print')!r})\n"
        f"print('do', 'ne')\nos.system({gate(tmp_path / 'go')!r})"
    )
    commit(repo, version(3))
    write(Path(jupyter.call("worktree.create", name="task")["path"]), {"a.py": TEXT})
    hook(repo, "post-commit", gate(tmp_path / "go"))
    lab.open("work.ipynb")
    lab.run_cell(0)
    expect(lab.cells.nth(0)).to_contain_text("[*]")

    with ThreadPoolExecutor() as pool:
        merge = pool.submit(jupyter.call, "worktree.merge", worktree="task")
        try:
            wait_for((repo / "a.py").exists)
            (tmp_path / "print").touch()
            # The landing's own write can't be timed to follow output, so the test makes one.
            expect(lab.cells.nth(0)).to_contain_text("do ne")
            write(repo, version(10))
            expect(lab.cells.nth(1)).to_contain_text("depth = 10")
            expect(lab.cells.nth(0)).to_contain_text("do ne")
        finally:
            (tmp_path / "go").touch()
        merge.result()
