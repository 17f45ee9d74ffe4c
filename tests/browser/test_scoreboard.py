"""The scoreboard in a cell and as a tab, the report, the history and the cell's action."""

import json

from playwright.sync_api import expect

import jupyter_orca as orca
from tests.browser.lab import RACE_CELL as PLAIN_CELL
from tests.browser.lab import REPORTING, badge, notebook, press
from tests.support import commit, git, shell_agents, wait_for, write
from tests.support.races import gate, set_error

RACE_CELL = """\
import jupyter_orca as orca
race = orca.race("Lower the cost from $10 to $5", ["steady", "curious"], tags=["tuning"],
                 check="check.ipynb", minimize="rmse", holdout="python evaluate.py",
                 criteria=["No new packages"])
race"""
CHECK = """\
from IPython.display import SVG, display
from model import ERROR
bar = f'<rect y="20" width="{ERROR * 15}" height="30" fill="teal"/>'
display(SVG(f'<svg xmlns="http://www.w3.org/2000/svg" width="160" height="70">{bar}</svg>'))
{"rmse": ERROR, "size": 3}"""
CURIOUS = f"""{REPORTING}
case "$1" in *"Go lower"*) {set_error(1.0)}; say done "Went lower"; exit;; esac
ask permission 'Run pip list?\u202e'; {set_error(2.5)}
say done 'Used <b>trees</b>, as they fit best.'
"""


def restart_kernel(lab, command):
    lab.command(command)
    press(lab.dialog, "Confirm Kernel Restart")


def test_a_scoreboard_outlives_its_kernel_and_page(lab, repo, home, tmp_path):
    commit(repo, {"race.ipynb": notebook(RACE_CELL), "check.ipynb": notebook(CHECK)})
    shell_agents(home, steady=f"{gate(tmp_path / 'go')}; {set_error(7.0)}", curious=CURIOUS)
    lab.page.set_viewport_size({"width": 1440, "height": 1100})
    lab.open("race.ipynb")
    lab.run_cell(0)
    board, steady, curious = lab.scoreboard, *map(lab.scoreboard_row, ("steady", "curious"))
    expect(board).to_contain_text("from $10 to $5")
    expect(curious.locator(".jp-orca-answer")).to_contain_text("Run pip list?⟨U+202e⟩")
    expect(lab.row("curious").locator(".jp-orca-answer")).to_contain_text("Run pip list?")
    clock = steady.locator(".jp-orca-sb-time")
    expect(clock).not_to_have_text(clock.inner_text())
    lab.shot("asking")

    restart_kernel(lab, "Restart Kernel…")
    approve = curious.get_by_role("button", name="Approve")
    expect(approve).to_be_enabled()
    approve.press("Enter")
    expect(curious).to_contain_text("75.0% better")
    expect(curious).to_contain_text("Used <b>trees</b>, as they fit best.")
    expect(curious.get_by_alt_text("A plot from cell 1 of the check")).to_be_visible()
    expect(curious.locator(".jp-orca-sb-holdout")).to_contain_text("2.5")

    lab.page.keyboard.press("ControlOrMeta+S")
    wait_for(lambda: "jp-orca-sb-saved" in (repo / "race.ipynb").read_text())
    lab.reload("race.ipynb")
    expect(badge(steady)).to_contain_text("working")
    (tmp_path / "go").touch()
    expect(board).to_contain_text("curious is best")
    press(board, "Refine")
    lab.dialog.get_by_label("Your note").fill("Go lower")
    press(lab.dialog, "Send")
    expect(board.locator("svg title", has_text="curious")).to_have_count(2)
    expect(board.locator(".jp-orca-sb-title")).to_contain_text("finished")
    lab.shot("refined")
    lab.use_theme("Dark")
    lab.shot("refined-dark")

    press(board, "Report")
    press(lab.dialog, "Save")
    report = lab.page.frame_locator(".jp-HTMLViewer iframe")
    expect(report.locator("section").first).to_contain_text("+ERROR = 1.0")
    expect(report.get_by_role("img")).to_have_count(4)
    (file,) = repo.glob("*-report.html")
    page, requests = lab.page.context.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        lab.shot(f"report-{scheme}", page)
    assert requests == [file.as_uri()]
    page.close()

    # In somebody else's copy the race is unknown, and the notebook is not trusted.
    (race,) = orca.races.list()
    write(repo, {"copy.ipynb": (repo / "race.ipynb").read_text().replace(race.id, "r_unknown")})
    lab.open("copy.ipynb")
    expect(lab.cells.first.locator("table")).to_contain_text("steady", use_inner_text=True)
    expect(lab.cells.first.get_by_role("button", name="Discard")).to_have_count(0)


def test_run_all_repeats_nothing_and_the_race_enters_the_history(lab, repo, home, tmp_path):
    start = PLAIN_CELL.replace("minimize=", 'tags=["tuning"], minimize=')
    steps = "race.wait().next_round().wait().pick(race.best)"
    done = f"open('{tmp_path}/runs', 'a').write('x')"
    commit(repo, {"race.ipynb": notebook(start, steps, done)})
    shell_agents(home, steady=set_error(7.0), curious=set_error(2.5))
    head = git(repo, "rev-parse", "HEAD")
    lab.open("race.ipynb")
    write(tmp_path, {"runs": ""})
    for runs in ("x", "xx"):
        restart_kernel(lab, "Restart Kernel and Run All Cells")
        wait_for(lambda runs=runs: (tmp_path / "runs").read_text() == runs)
        expect(lab.scoreboard).to_contain_text("Picked curious")
    (race,) = orca.races.list()
    assert [lane.name for lane in race] == ["steady", "curious", "steady-r2", "curious-r2"]
    assert git(repo, "rev-list", "--count", f"{head}..HEAD") == "1"

    lab.command("Show Race History")
    history = lab.page.locator(".jp-orca-history")
    tagged = history.get_by_role("region", name="Tagged tuning")
    expect(tagged.get_by_role("row", name="curious")).to_contain_text("1 of 1")
    expect(history).to_contain_text("10 → 2.5")
    expect(history.get_by_role("button", name="Delete")).to_have_count(0)
    orca.trash.empty()
    expect(history.get_by_role("button", name="Delete")).to_be_visible()
    lab.shot("history")
    lab.use_theme("Dark")
    lab.shot("history-dark")
    press(history, "Scoreboard")
    expect(lab.page.locator(".jp-orca-tab .jp-orca-scoreboard")).to_contain_text("from curious")
    lab.shot("tab")
    press(lab.page.locator(".jp-orca-tab .jp-orca-sb-row").first, "Diff")
    expect(lab.page.locator(".jp-orca-diff")).to_contain_text("ERROR = 7.0")
    expect(lab.page.get_by_role("button", name="Undo", exact=True)).to_have_count(0)
    lab.shot("kept-diff")
    lab.tab("History").click()
    press(history, "Delete")
    press(lab.dialog, "Delete")
    expect(lab.page.get_by_text("No race has ended")).to_be_visible()
    expect(lab.cells.first.locator(".jp-orca-sb-saved")).to_contain_text("Picked curious")


def test_racing_on_a_cell(lab, jupyter, repo, home):
    path = "my work/it's.ipynb"
    commit(repo, {path: notebook("rows = 0", "10 / rows")})
    fix = "import pathlib; p = next(pathlib.Path('.').rglob('it*.ipynb')); "
    fix += "p.write_text(p.read_text().replace('rows = 0', 'rows = 5'))"
    shell_agents(home, fixer=f'python -c "{fix}"')
    lab.open(path)
    lab.run_cell(0)
    lab.run_cell(1)
    expect(lab.cells.nth(1)).to_contain_text("ZeroDivisionError")
    action = lab.cells.nth(1).get_by_role("button", name="Race agents on this cell").last
    action.click()
    lab.shot("choice")
    press(lab.dialog, "Fix this error")
    lab.dialog.get_by_label("fixer").fill("1")
    lab.shot("fix")
    press(lab.dialog, "Start race")
    expect(lab.scoreboard_row("fixer")).to_contain_text("★ best")
    expect(lab.scoreboard_row("baseline")).to_contain_text("Cell 2 raised ZeroDivisionError")
    (race,) = orca.races.list()
    assert "cell 2 of it's.ipynb" in race.prompt
    assert "ZeroDivisionError: division by zero" in race.prompt
    press(lab.scoreboard_row("fixer"), "Pick")
    press(lab.dialog, "Pick")
    expect(lab.cells.first).to_contain_text("rows = 5")
    assert "".join(json.loads((repo / path).read_text())["cells"][0]["source"]) == "rows = 5"

    lab.use_theme("Dark")
    lab.run_cell(0)
    lab.run_cell(1)
    expect(lab.cells.nth(1)).to_contain_text("2.0")
    action.click()
    expect(lab.dialog.get_by_role("button")).to_have_text(
        ["Cancel", "Make this faster", "Own words"]
    )
    press(lab.dialog, "Make this faster")
    lab.dialog.get_by_label("fixer").fill("1")
    lab.dialog.get_by_text("More options", exact=True).click()
    lab.dialog.get_by_label("Runs of each check").fill("1")
    lab.shot("faster-dark")
    press(lab.dialog, "Start race")
    wait_for(lambda: len(orca.races.list()) == 2)
    assert 0 < orca.races.list()[1].wait().baseline.metrics["seconds"] < 30
