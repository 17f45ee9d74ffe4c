"""The radar warns of a conflict, and the resolver settles it."""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser.lab import notebook, press
from tests.notebooks.builders import sources
from tests.support import commit, git, shell_agents, write


def work(rate, depth, title="title = 'Rentals'"):
    fit = f"model = Forest(\n    depth={depth},\n    seed=0,\n)\nmodel.fit(X, y)"
    return {
        "work.ipynb": notebook(title, fit),
        "train.py": f"import model\n\nRATE = {rate}\n\n\ndef train():\n    return RATE\n",
    }


def card(lab, name):
    return lab.page.get_by_role("region", name=name)


def is_layout_with_resolver(response):
    return "/workspaces/" in response.url and "conflicts" in (response.request.post_data or "")


def test_from_the_warning_to_one_commit(lab, jupyter, repo):
    commit(repo, work(0.1, 3) | {"logo.png": b"\0base"})
    task, other = (Path(jupyter.call("worktree.create", name=n)["path"]) for n in ("task", "other"))
    write(task, work(0.3, 9, "title = '<b>Bikes</b>'") | {"logo.png": b"\0task"})
    write(other, work(0.1, 4))
    lab.open()
    lab.show_panel()
    expect(lab.row("task")).to_contain_text("Would conflict with other in work.ipynb (cell 2)")
    commit(repo, work(0.2, 5) | {"logo.png": b"\0the user's"})
    expect(lab.row("task")).to_contain_text("with main in logo.png, train.py (line 3), work.ipynb")

    press(lab.row("task"), "Merge")
    press(lab.dialog, "Merge")
    resolver = lab.page.locator(".jp-orca-resolver")
    expect(resolver).to_contain_text("0 of 3 settled")
    expect(resolver.get_by_role("button", name="Merge")).to_be_disabled()
    cell = card(lab, "work.ipynb, cell 2")
    expect(cell.get_by_role("figure")).to_contain_text(["depth=3", "depth=5", "depth=9"])
    card(lab, "logo.png").get_by_role("radio", name="Yours").focus()
    lab.page.keyboard.press("ArrowRight")
    card(lab, "train.py").get_by_role("radio", name="Edit").check()
    lab.page.get_by_label("Your own version").fill("RATE = 0.25")
    cell.get_by_role("radio", name="Theirs").check()
    lab.shot("light")
    lab.use_theme("Dark")
    lab.shot("dark")

    # A side moves on: nothing lands, and only the conflict that is now another is open again.
    commit(repo, work(0.2, 6))
    press(resolver, "Merge")
    expect(resolver.get_by_role("alert")).to_contain_text("one side has changed")
    expect(resolver).to_contain_text("2 of 3 settled")
    cell.get_by_role("radio", name="Both").check()
    press(resolver, "Merge")
    expect(lab.toast("Landed 3 files as commit")).to_be_visible()
    expect(resolver).to_have_count(0)
    assert "\nRATE = 0.25\n\n" in (repo / "train.py").read_text()
    assert (repo / "logo.png").read_bytes() == b"\0task"
    title, mine, theirs = sources((repo / "work.ipynb").read_bytes())
    assert ("Bikes" in title, "depth=6" in mine, "depth=9" in theirs) == (True, True, True)
    assert git(repo, "status", "--short") == ""
    expect(lab.row("task")).not_to_contain_text("Would conflict")


def test_part_of_a_pick_falls_into_the_resolver_and_outlasts_a_reload(lab, jupyter, repo, home):
    shell_agents(home, eager="echo 'ERROR = 1' > model.py; echo no | tee junk.txt > more.txt")
    race = jupyter.call("race.start", prompt="Try", agents=["eager"])
    jupyter.call("race.wait", race=race["id"])
    write(repo, {"model.py": "ERROR = 2\n"})
    lab.open()
    lab.show_panel()
    expect(lab.row("eager")).to_contain_text("Would conflict with main in model.py (line 1)")
    press(lab.row("eager"), "Diff")
    lab.file("junk.txt").get_by_label("Take junk.txt").uncheck()
    press(lab.file("model.py"), "Comment on line 1")
    lab.page.keyboard.type("Half a thou")
    press(lab.row("eager"), "Pick")
    expect(lab.dialog).to_contain_text("Pick part of eager?")
    lab.shot("part")
    with lab.page.expect_response(is_layout_with_resolver):
        press(lab.dialog, "Pick")

    lab.page.reload()
    expect(lab.page.locator(".jp-orca-resolver")).to_contain_text("Only what you ticked lands")
    lab.tab("eager diff").click()
    expect(lab.file("model.py").get_by_role("textbox")).to_have_value("Half a thou")
    lab.file("more.txt").get_by_label("Take more.txt").uncheck()
    lab.tab("eager conflicts").click()
    card(lab, "model.py").get_by_role("radio", name="Edit").check()
    lab.page.get_by_label("Your own version").fill("ERROR = 1")
    lab.reload("orca-conflicts:")
    lab.tab("eager conflicts").click()
    expect(lab.page.get_by_label("Your own version")).to_have_value("ERROR = 1")
    press(lab.page.locator(".jp-orca-resolver"), "Pick")
    expect(lab.toast("Picked eager")).to_be_visible()
    assert (repo / "model.py").read_text() == "ERROR = 1\n"
    assert not list(repo.glob("*.txt"))


def test_a_closed_resolver_remembers_where_to_merge(lab, jupyter, repo):
    task = Path(jupyter.call("worktree.create", name="task")["path"])
    write(task, {"model.py": "ERROR = 1\n"})
    main = commit(repo, {"model.py": "ERROR = 2\n"})
    git(repo, "branch", "trial")
    lab.open()
    lab.show_panel()
    press(lab.row("task"), "Merge")
    lab.dialog.get_by_role("textbox", name="Into").fill("trial")
    press(lab.dialog, "Merge")
    card(lab, "model.py").get_by_role("radio", name="Theirs").check()
    lab.tab("task conflicts").locator(".lm-TabBar-tabCloseIcon").click()
    press(lab.row("task"), "Resolve conflicts")
    press(lab.page.locator(".jp-orca-resolver"), "Merge")
    expect(lab.toast("on trial")).to_be_visible()
    assert git(repo, "show", "trial:model.py") == "ERROR = 1"
    assert git(repo, "rev-parse", "main") == main
