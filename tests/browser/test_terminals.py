"""Terminal tabs: tiles, splits, search, links, drops, and what a reload brings back."""

import re
import sys
from pathlib import Path

from playwright.sync_api import expect

import jupyter_orca as orca
from tests.browser.lab import notebook
from tests.support import shell_agents, wait_for, write

# It draws once, for the size it finds, and never again. It keeps every key that it gets.
FULL_SCREEN = r"""
import os, sys, tty
tty.setraw(0)
os.write(1, b"\x1b[?2004hPress a key")
os.read(0, 1)
columns, rows = os.get_terminal_size()
os.write(1, b"\x1b[?1004h\x1b[?1004l\x1b[?1049h\x1b[2J\x1b[Htop\x1b[c\x1b]11;?\x07")
os.write(1, b"\x1b[3H" + b"=" * columns + b"wrapped\x1b[%dHbottom\n\rscrolled" % rows)
while not os.read(0, 100).endswith(b"c"):
    pass
with open(sys.argv[1], "wb", 0) as keys:
    while True:
        keys.write(os.read(0, 65536))
"""
TALKER = r"""
echo "needle 1"; seq 1500; echo "Needle 2"; echo 'File "model.py", line 2'
echo https://example.invalid/docs; echo "x = 1" >> model.py; read line
"""
SEND_FILE = """(node, [type, name]) => {
  const data = new DataTransfer();
  data.items.add(new File([`${name} content`], name));
  const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
  node.dispatchEvent(new (type === 'paste' ? ClipboardEvent : DragEvent)(type, options));
}"""


def rows(terminal):
    return terminal.locator(".xterm-accessibility-tree > div")


def drag(page, source, target, meanwhile=lambda: None):
    source.hover()
    page.mouse.down()
    box = target.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=5)
    meanwhile()
    page.mouse.up()


def click_link(page, terminal, text):
    expect(rows(terminal).filter(has_text=text)).to_have_count(1)
    lines, box = (
        rows(terminal).all_text_contents(),
        terminal.locator(".xterm-screen").bounding_box(),
    )
    row = next(index for index, line in enumerate(lines) if text in line)
    page.mouse.move(box["x"] + 70, box["y"] + box["height"] * (row + 0.5) / len(lines))
    expect(terminal.locator(".xterm-cursor-pointer")).to_have_count(1)
    page.mouse.down()
    page.mouse.up()


def test_a_tiled_race(lab, repo, home, tmp_path):
    page, keys = lab.page, tmp_path / "keys"
    write(tmp_path, {"screen.py": FULL_SCREEN})
    write(repo, {"study.ipynb": notebook("df.plot()", "df.tail()")})
    shell_agents(
        home,
        painter=f"exec {sys.executable} {tmp_path}/screen.py {keys}",
        talker=TALKER,
        quick="echo Finished",
    )
    race = orca.race("Try", agents=["painter", "talker", "quick"])
    write(repo, {"notes.txt": "later"})

    def unread():
        return {agent.name for agent in orca.agents.list() if agent.unread}

    wait_for(lambda: "quick" in unread())
    lab.open("study.ipynb")
    lab.show_panel()
    lab.command("Tile Race’s Terminals")  # noqa: RUF001
    lab.dialog.get_by_role("button", name="Tile").click()
    expect(lab.terminal).to_have_count(3)
    painter, talker, quick = (page.locator(f"#jp-orca-terminal-{lane.agent}") for lane in race)
    expect(painter.locator("textarea")).to_be_focused()
    expect(rows(quick).filter(has_text="Finished")).to_have_count(1)
    quick.click(position={"x": 100, "y": 150})
    wait_for(lambda: "quick" not in unread())
    painter.click()

    expect(rows(painter).first).to_contain_text("Press a key")
    page.keyboard.type("g")
    expect(rows(painter).last).to_have_text("scrolled")
    screen = rows(painter).all_text_contents()
    assert screen[2].strip() == "wrapped"
    lab.reload(*(f"orca-terminal:{lane.agent}" for lane in race))
    expect(rows(painter)).to_have_text(screen)
    painter.click()
    page.keyboard.type("z")
    assert wait_for(keys.read_bytes) == b"z"

    def receives(text):
        wait_for(lambda: text in keys.read_text())

    page.get_by_role("tab", name="File Browser").click()
    target = painter.locator(".jp-Terminal")
    drag(page, lab.cells.first.locator(".jp-InputPrompt"), target, lambda: lab.shot("dropping"))
    receives("df.plot()")
    expect(lab.cells).to_have_count(2)
    lab.cells.last.locator(".jp-InputPrompt").click()
    page.keyboard.press("c")
    painter.click()
    page.keyboard.press("ControlOrMeta+v")
    receives("df.tail()")
    drag(page, page.locator(".jp-DirListing-item", has_text="notes.txt"), target)
    receives("notes.txt")
    for event, name in (("drop", "table.csv"), ("paste", "image.png")):
        painter.locator("textarea").evaluate(SEND_FILE, [event, name])
        receives(name)
    stored = Path(race["painter"].path).glob(".orca-attachments/*-*")
    assert {file.read_text() for file in stored} == {
        "later",
        "table.csv content",
        "image.png content",
    }
    assert "\r" not in keys.read_bytes().decode()
    assert (repo / "notes.txt").exists()
    expect(rows(painter)).to_have_text(screen)

    page.context.route("https://example.invalid/**", lambda route: route.fulfill(body="docs"))
    with page.context.expect_page() as opened:
        click_link(page, talker, "https://")
    opened.value.wait_for_url("https://example.invalid/docs")
    opened.value.close()

    talker.click()
    page.keyboard.press("ControlOrMeta+f")
    search = talker.get_by_role("search")
    search.get_by_role("textbox").fill("needle")
    expect(search).to_contain_text("2 of 2")
    page.keyboard.press("Enter")
    expect(search).to_contain_text("1 of 2")
    expect(rows(talker).filter(has_text="needle 1")).to_have_count(1)
    lab.shot("search")
    lab.use_theme("Dark")
    lab.shot("search-dark")
    search.get_by_role("textbox").press("Escape")
    expect(talker.locator("textarea")).to_be_focused()
    page.keyboard.type("x")

    lab.choose(quick, "Split Terminal Right")
    expect(lab.terminal).to_have_count(4)
    expect(lab.tab("quick: sh")).to_be_visible()

    click_link(page, talker, "model.py")
    expect(page.locator(".jp-FileEditor:visible")).to_contain_text("x = 1")
    expect(page.locator("#jp-main-statusbar")).to_contain_text("Ln 2")


def test_a_page_that_falls_behind_a_flood_starts_again_from_the_log(lab):
    orca.worktrees.create("work")
    lab.open()
    lab.command("New Terminal in Worktree")
    lab.dialog.get_by_role("button", name="New Terminal").click()
    expect(rows(lab.terminal).first).to_contain_text(re.compile("[$#]"))
    # xterm draws in timers, which a browser also slows down in a background tab.
    timer = lab.page.evaluate_handle("() => setTimeout")
    timer.evaluate("t => { window.setTimeout = f => t(f, 200); }")
    with lab.page.expect_websocket(lambda socket: "orca/terminals" in socket.url):
        lab.answer("head -c 30000000 /dev/zero; echo $((6*7))nd")
    timer.evaluate("t => { window.setTimeout = t; }")
    expect(rows(lab.terminal).filter(has_text="42nd")).to_have_count(1)
