"""Creating, organizing, merging and putting away worktrees in the panel."""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser.lab import gated, press
from tests.support import commit, git, write


def repository(lab, name):
    heading = lab.page.get_by_role("heading", name=name, exact=True)
    return lab.panel.locator(".jp-orca-repository", has=heading)


def tick(lab, *names):
    for name in names:
        lab.panel.get_by_label(f"Select {name}", exact=True).check()
    return lab.panel.get_by_role("toolbar", name="Selected worktrees")


def test_setup_nesting_and_repositories(lab, jupyter, repo, tmp_path):
    gate, fixed = tmp_path / "gate", tmp_path / "fixed"
    config = (
        "scripts: {setup: sh setup.sh, archive: 'true'}\nworktree: {sharedDirectories: [.cache]}"
    )
    setup = gated(gate, f"test -e '{fixed}'")
    commit(repo, {"orca.yaml": config, "setup.sh": setup, ".gitignore": ".cache"})
    write(repo, {".cache/a": "a", "draft.txt": "uncommitted"})
    lab.open()
    lab.show_panel()
    press(lab.panel, "New worktree")
    lab.dialog.get_by_label("Name").fill("Features")
    lab.dialog.get_by_label("Take the current files").check()
    lab.shot("new-worktree")
    press(lab.dialog, "Create")
    expect(lab.dialog).to_contain_text("sh setup.sh")
    press(lab.dialog, "Approve")
    row = lab.row("Features")
    expect(row).to_contain_text("Setting up")
    expect(lab.screen).to_contain_text("Thinking")
    gate.touch()
    expect(row).to_contain_text("Setup failed")
    expect(row).to_contain_text("Writable links to your files: .cache")
    lab.shot("setup-failed")
    fixed.touch()
    press(row, "Retry")
    expect(row).not_to_contain_text("Setup failed")
    folder = Path(jupyter.call("worktree.wait", worktree="Features")["path"])
    assert (folder / "draft.txt").read_text() == "uncommitted"

    lab.choose(row, "New Child Worktree")
    lab.dialog.get_by_label("Name").fill("Lags")
    press(lab.dialog, "Create")
    expect(lab.row("Lags")).to_have_attribute("data-depth", "1")
    lab.choose(lab.row("Lags"), "Rename")
    lab.dialog.get_by_label("Name").fill("Weekly lags")
    lab.dialog.get_by_label("Comment").fill("Try <b>seven</b> days")
    press(lab.dialog, "Save")
    expect(lab.row("Weekly lags")).to_contain_text("Try <b>seven</b> days")
    git(repo, "worktree", "add", "-q", str(tmp_path / "by-hand"))
    expect(lab.row("by-hand")).to_contain_text("External")
    lab.choose(row, "Pin Worktree")
    names = lab.panel.locator(".jp-orca-worktree .jp-orca-name")
    expect(names).to_have_text(["Features", "Weekly lags", "by-hand"])
    write(folder, {"new.txt": "new", "model.py": "ERROR = 1\n"})
    expect(row.locator(".jp-orca-counts")).to_have_text("+1~1")
    lab.panel.get_by_label("Filter worktrees").fill("seven")
    expect(names).to_have_text(["Weekly lags"])
    lab.panel.get_by_label("Filter worktrees").fill("")

    lab.choose(lab.panel, "Add Repository")
    lab.dialog.get_by_label("Folder").fill(str(tmp_path / "second"))
    lab.dialog.get_by_label("Clone URL").fill(repo.as_uri())
    press(lab.dialog, "Add")
    second = repository(lab, "second")
    expect(second).to_be_visible()
    tick(lab, "Features")
    lab.shot("light")
    lab.use_theme("Dark")
    lab.widen_sidebar(420)
    lab.shot("dark-wide")
    lab.choose(second, "Remove Repository")
    expect(second).to_be_hidden()
    assert (tmp_path / "second/model.py").exists()


def test_a_creation_can_be_cancelled_and_retried(lab, jupyter, repo, tmp_path):
    gate, fixed = tmp_path / "gate", tmp_path / "fixed"
    commit(repo, {"orca.yaml": "defaultTabs: [{title: Logs, command: echo Following; cat}]"})
    jupyter.call("approve", yes=True)
    hook = repo / ".git/hooks/post-checkout"
    hook.write_text("#!/bin/sh\n" + gated(gate, f"test -e '{fixed}'"))
    hook.chmod(0o755)
    lab.open()
    lab.show_panel()
    for name in ("unwanted", "wanted"):
        press(lab.panel, "New worktree")
        lab.dialog.get_by_label("Name").fill(name)
        press(lab.dialog, "Create")
        expect(lab.row(name)).to_contain_text("Creating")
    lab.shot("creating")
    press(lab.row("unwanted"), "Cancel")
    expect(lab.row("unwanted")).to_be_hidden()
    gate.touch()
    expect(lab.row("wanted")).to_contain_text("Failed")
    lab.shot("failed")
    fixed.touch()
    press(lab.row("wanted"), "Retry")
    expect(lab.tab("wanted: Logs")).to_be_visible()
    expect(lab.screen).to_contain_text("Following")


def test_merging_checkpoints_and_the_trash(lab, jupyter, repo):
    edits = {"one": {"model.py": "ERROR = 1\n"}, "two": {"model.py": "ERROR = 2\n"}, "three": {}}
    folders = {name: Path(jupyter.call("worktree.create", name=name)["path"]) for name in edits}
    for name, files in edits.items():
        write(folders[name], files)
    lab.open()
    lab.show_panel()
    press(lab.row("two"), "Diff")
    take = lab.file("model.py").get_by_label("Take model.py")
    take.uncheck()
    press(tick(lab, "one", "two"), "Merge")
    press(lab.dialog, "Merge")
    expect(lab.dialog.get_by_role("alert")).to_contain_text("left changes out in the diff of two")
    press(lab.dialog, "Cancel")
    take.check()
    lab.tab("two diff").locator(".lm-TabBar-tabCloseIcon").click()
    press(tick(lab, "one", "two"), "Merge")
    lab.dialog.get_by_label("Method").select_option("squash")
    lab.shot("merge-in-turn")
    press(lab.dialog, "Merge")
    expect(lab.dialog.get_by_role("row", name="Not done")).to_contain_text("model.py")
    lab.shot("outcomes")
    press(lab.dialog, "Close")
    assert git(repo, "show", "HEAD:model.py") == "ERROR = 1"
    press(lab.row("two"), "Merge")
    lab.dialog.get_by_label("On a conflict").select_option("user")
    press(lab.dialog, "Merge")
    expect(lab.row("two")).to_contain_text("Resolve, then merge again: model.py")
    lab.choose(lab.row("one"), "Undo Merge")
    press(lab.dialog, "Undo merge")
    expect(lab.toast("Took back")).to_be_visible()
    assert (repo / "model.py").read_text() == "ERROR = 10.0\n"

    model = folders["three"] / "model.py"
    lab.choose(lab.row("three"), "Show Checkpoints")
    for label, error in (("First", 7), ("Second", 8)):
        model.write_text(f"ERROR = {error}\n")
        press(lab.diff, "New checkpoint")
        lab.dialog.get_by_label("Label").fill(label)
        press(lab.dialog, "Create")
        expect(lab.diff.get_by_label(f"To {label}")).to_be_visible()
    model.write_text("ERROR = 9\n")
    lab.diff.get_by_label("From First").check()
    expect(lab.file("model.py")).to_contain_text("ERROR = 9")
    lab.diff.get_by_label("To Second").check()
    expect(lab.file("model.py")).to_contain_text("ERROR = 7")
    expect(lab.file("model.py")).to_contain_text("ERROR = 8")
    lab.shot("checkpoints")
    press(lab.diff.get_by_role("row", name="First"), "Restore")
    press(lab.dialog, "Restore")
    expect(lab.toast("Restored")).to_be_visible()
    assert model.read_text() == "ERROR = 7\n"
    press(lab.diff, "Undo restore")
    expect(lab.toast("The restore is undone")).to_be_visible()
    assert model.read_text() == "ERROR = 9\n"

    lab.choose(lab.row("three"), "Archive")
    press(lab.dialog, "Archive")
    expect(lab.row("three")).to_contain_text("Archived")
    press(tick(lab, "one", "two"), "Remove")
    press(lab.dialog, "Remove")
    expect(lab.panel).to_contain_text("Trash (2)")
    lab.use_theme("Dark")
    lab.panel.get_by_text("Trash (2)").click()
    lab.choose(repository(lab, "repo"), "Show Disk Use")
    expect(lab.dialog.get_by_role("row", name="three")).to_contain_text("archived")
    lab.shot("disk-use")
    press(lab.dialog, "Close")
    press(lab.row("one"), "Delete")
    press(lab.dialog, "Delete")
    expect(lab.panel).to_contain_text("Trash (1)")
    press(lab.row("three"), "Restore")
    expect(lab.row("three").get_by_role("button", name="Diff")).to_be_visible()
    assert model.read_text() == "ERROR = 9\n"
