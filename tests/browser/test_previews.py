import base64
import io
import re
import shlex
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

import jupyter_orca as orca
from jupyter_orca.api.home import AGENT_VARIABLE
from tests.browser.lab import IN_FRONT, display, notebook, press
from tests.support import commit, shell_agents, wait_for, write
from tests.support.pages import TK_PROGRAM, colours

APP = """
import streamlit as st
from colour import COLOUR

st.title("Rentals")
st.markdown(f"Hello, {st.text_input('Name') or 'nobody'}")
st.html(f'<div id="total" style="width:240px;height:60px;background:{COLOUR}"></div>')
st.metric("Rides", 4711)
"""
STREAMLIT = (
    "streamlit run app.py --server.port $ORCA_PORT --server.address 127.0.0.1 "
    "--server.headless true --server.fileWatcherType none --browser.gatherUsageStats false"
)
LANE = """case "$1" in
  *'I reviewed'*) printf %s "$1" > prompt.tmp; mv prompt.tmp prompt.txt;;
  *) echo "COLOUR = '{}'" > colour.py;;
esac"""
REPORT = """<title>Report</title><body style="margin:0;height:4000px">
<button style="width:200px;height:80px" onclick="document.title = prompt('Title?')">Name</button>
<select style="width:200px;height:40px"><option>one<option>two</select>"""
PIXEL = """(canvas, point) => {
  const [x, y] = point.map(side => side * canvas.width);
  return [...canvas.getContext('2d').getImageData(x, y, 1, 1).data];
}"""
WIDTH = "canvas => +getComputedStyle(canvas).getPropertyValue('--jp-orca-width')"
CENTRE = """node => {
  const {x, y, width, height} = node.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}"""


class Viewer:
    def __init__(self, lab, worktree=None):
        self.lab, self.worktree = lab, worktree
        self.tab = lab.page.locator(f".jp-orca-tab{IN_FRONT} .jp-orca-screen")
        self.canvas = self.tab.locator("canvas")

    def find(self, selector):
        return orca.eval(CENTRE, selector, worktree=self.worktree).value

    def width(self):
        return self.canvas.evaluate(WIDTH)

    def shows(self, point, colour):
        pixel = self.canvas.evaluate(PIXEL, [side / self.width() for side in point])
        return all(abs(a - b) < 12 for a, b in zip(pixel, colour, strict=False))

    def click(self, point):
        scale = self.canvas.bounding_box()["width"] / self.width()
        self.canvas.click(position={"x": point[0] * scale, "y": point[1] * scale})

    def comment(self, point, label, text):
        self.click(point)
        expect(self.tab.get_by_role("textbox", name=f"Comment on {label}")).to_be_focused()
        self.lab.page.keyboard.type(text)
        self.lab.shot("note")
        self.lab.page.keyboard.press("Control+Enter")
        expect(self.tab.locator(".jp-orca-float")).to_have_count(0)


def received(folder):
    """The prompt that a lane's agent got, and the sizes and colours of its pictures."""
    wait_for((folder / "prompt.txt").exists)
    prompt = (folder / "prompt.txt").read_text()
    (folder / "prompt.txt").unlink()
    paths = re.findall("Its picture: (.*)", prompt)
    return prompt, [colours(Path(path).read_bytes()) for path in paths]


@pytest.mark.timeout(400)
def test_two_lanes_are_previewed_and_annotated(lab, repo, home, monkeypatch):
    shell_agents(home, red=LANE.format("#d02020"), blue=LANE.format("#2040d0"))
    commit(repo, {"app.py": APP, "colour.py": "COLOUR = 'grey'"})
    race = orca.race("Colour the total", agents=["red", "blue"])
    race.wait()
    for name in ("red", "blue"):
        orca.terminals.create(name, command=STREAMLIT)
    lab.open()
    lab.show_panel()

    ports = set()
    for name, colour in (("red", (208, 32, 32)), ("blue", (32, 64, 208))):
        lab.choose(lab.row(name), "Open Browser")
        expect(lab.tab(f"{name} browser")).to_have_attribute("aria-selected", "true")
        viewer = Viewer(lab, name)
        preview = viewer.tab.get_by_role("group", name="Previews").get_by_role("button")
        expect(preview).to_have_text(re.compile(r"^streamlit :\d+$"))
        ports.add(port := preview.inner_text().partition(":")[2])
        lab.shot("blank")
        preview.click()
        expect(viewer.tab.get_by_label("Address")).to_have_value(f"http://localhost:{port}/")
        orca.wait(text="4711", worktree=name, timeout=90)
        orca.wait("input", worktree=name)
        wait_for(lambda: viewer.shows(viewer.find("#total"), colour))  # noqa: B023
    assert len(ports) == 2

    viewer.click(viewer.find("input"))
    lab.page.keyboard.type("Zoë A")
    lab.page.keyboard.press("Control+a")
    lab.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    lab.page.keyboard.press("Control+c")
    wait_for(lambda: lab.page.evaluate("navigator.clipboard.readText()") == "Zoë A")
    for key in ("End", "Control+v", "Enter"):
        lab.page.keyboard.press(key)
    orca.wait(text="Hello, Zoë AZoë A", worktree="blue")

    press(viewer.tab, "Design Mode")
    viewer.comment(viewer.find("#total"), "div#total", "Make it green")
    lab.page.keyboard.press("Shift+Escape")
    lab.use_theme("Dark")
    viewer.tab.get_by_label("Device").select_option("phone")
    wait_for(lambda: viewer.width() == 390)
    wait_for(lambda: viewer.shows(viewer.find("#total"), colour))
    viewer.comment(viewer.find("h1"), "", "Too large on a phone")
    press(viewer.tab, "2 comments")
    lab.shot("listed")
    press(viewer.tab, "Send 2 comments")
    prompt, pictures = received(Path(race["blue"].path))
    first, second = prompt.split("## ")[1:]
    assert "selector: #total" in first and "background-color: rgb(32, 64, 208);" in first
    assert first.strip().endswith("Make it green")
    assert pictures[0] == ((240, 60), {colour})
    assert "Rentals" in second and "view: phone" in second
    assert not (Path(race["red"].path) / "prompt.txt").exists()

    # The agent looks for itself, in a browser of its own, and the user watches.
    with monkeypatch.context() as patch:
        patch.setenv(AGENT_VARIABLE, race["blue"].agent)
        orca.goto("data:text/html,<body bgcolor=green>")
    viewer.tab.get_by_label("Whose browser").select_option(label="Agent blue")
    wait_for(lambda: viewer.width() == 1280 and viewer.shows([600, 400], (0, 128, 0)))


def test_a_report_a_plot_and_a_desktop_program(lab, repo, home):
    plot = io.BytesIO()
    Image.new("RGB", (300, 120), (10, 120, 200)).save(plot, "PNG")
    image = display({"image/png": base64.b64encode(plot.getvalue()).decode()})
    table = display({"text/html": "<table><tr><th>rides<td>4711</table>", "text/plain": "4711"})
    write(repo, {"report.html": REPORT})
    commit(repo, {"greeter.py": TK_PROGRAM, "plots.ipynb": notebook(("summary()", [table]))})
    shell_agents(home, painter=LANE.format("red"))
    folder = Path(orca.worktrees.create("paint").path)
    write(folder, {"plots.ipynb": notebook(("summary()", [table]), ("plot()", [image]))})
    orca.agents.wait(orca.agents.run("paint", agent="painter", prompt="Paint").id)
    lab.open("plots.ipynb")

    def note(text, send):
        lab.dialog.get_by_label("What should the agent change?").fill(text)
        lab.dialog.get_by_label("Send it now").set_checked(send)
        lab.shot("output")
        press(lab.dialog, "Save comment")

    lab.cells.first.locator("td").click(button="right")
    lab.page.get_by_role("menuitem", name="Comment on Output").click()
    note("Add the mean", send=False)
    expect(lab.toast("Saved")).to_be_visible()

    lab.page.locator(".jp-DirListing-item", has_text="report.html").click(button="right")
    lab.page.get_by_role("menuitem", name="Preview in Orca Browser").click()
    viewer = Viewer(lab)
    expect(viewer.tab.get_by_label("Address")).to_have_value((repo / "report.html").as_uri())
    wait_for(lambda: viewer.shows([300, 400], (255, 255, 255)))
    viewer.click(viewer.find("button"))
    viewer.tab.get_by_label("Answer").fill("Named")
    lab.shot("dialog")
    lab.page.keyboard.press("Enter")
    expect(viewer.tab.get_by_role("status")).to_have_text("Named")
    x, y = viewer.find("select")
    viewer.click([x, y])
    orca.wait("select:open")
    lab.shot("list")
    viewer.click(viewer.find("option:last-child"))
    wait_for(lambda: orca.eval("node => node.value", "select").value == "two")
    lab.page.mouse.wheel(0, 300)
    wait_for(lambda: orca.eval("scrollY").value == 300)
    lab.page.keyboard.press("Shift+Escape")
    expect(viewer.tab.get_by_label("Address")).to_be_focused()
    lab.page.keyboard.type("javascript:alert(1)\n")
    expect(viewer.tab.get_by_role("alert")).to_contain_text("opens http, https")

    lab.show_panel()
    press(lab.row("paint"), "Diff")
    press(lab.diff.get_by_role("region", name="Cell 2, added"), "Annotate")
    note("Label the axes", send=True)
    prompt, pictures = received(folder)
    assert "in: plots.ipynb" in prompt and str(repo) not in prompt
    for part in ("summary()", "<td>4711</td>", "Add the mean", "plot()", "Label the axes"):
        assert part in prompt
    assert len(pictures[0][1]) > 2
    assert pictures[1] == ((300, 120), {(10, 120, 200)})
    expect(lab.diff.get_by_role("article", name="Comment on the output of cell 2")).to_be_visible()
    lab.shot("diff")

    lab.choose(lab.row("paint"), "Open Virtual Display")
    press(viewer.tab, "Launch…")
    lab.dialog.get_by_label("Command").fill(shlex.join(["python", "greeter.py"]))
    press(lab.dialog, "Launch")
    wait_for(lambda: viewer.shows([350, 250], (217, 217, 217)))
    viewer.click([150, 120])
    lab.page.keyboard.type("Hi, you!")
    viewer.click([150, 170])
    wait_for(lambda: viewer.shows([350, 250], (0, 160, 40)))
    wait_for(
        lambda: (folder / "greeted").exists() and (folder / "greeted").read_text() == "Hi, you!"
    )
