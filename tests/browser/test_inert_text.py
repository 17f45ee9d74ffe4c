"""HTML and script in names, prompts and a lane's outputs are shown, and never run."""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser.lab import REPORTING, badge, display, gated, notebook, press
from tests.support import shell_agents, write

MARKUP = "<img src=x onerror=window.ran=1>"
SCRIPT = "window.ran = 1"
DIAGRAM = 'flowchart TD\n  A@{ img: "/fetched-by-diagram" }'


def expect_inert(lab):
    expect(lab.page.locator("img[onerror]")).to_have_count(0)
    assert lab.page.evaluate("window.ran") is None


def test_names_and_prompts_stay_text(lab, jupyter, home):
    shell_agents(
        home, echo='printf %s "$1" > "<img src=x onerror=window.ran=1>"; cat ./\\<*; exit 1'
    )
    lanes = [{"agent": "echo", "name": MARKUP}]
    jupyter.call("race.start", prompt=MARKUP, name=MARKUP, agents=lanes)
    lab.open()
    lab.show_panel()
    lane = lab.row(MARKUP)
    expect(lane.locator(".jp-orca-detail")).to_contain_text(MARKUP)
    expect(lab.panel.locator(".jp-orca-race > summary")).to_contain_text(MARKUP)
    press(lane, "Terminal")
    expect(lab.tab(f"{MARKUP} · Failed")).to_be_visible()
    press(lane, "Diff")
    expect(lab.file(MARKUP).locator("code").first).to_contain_text(MARKUP)
    press(lane, "Pick")
    expect(lab.dialog).to_contain_text(f"Pick {MARKUP}?")
    lab.shot("names")
    expect_inert(lab)
    press(lab.dialog, "Pick")
    expect(lab.toast(f"Picked {MARKUP}")).to_be_visible()
    expect_inert(lab)


def test_a_lanes_outputs_do_not_run(lab, jupyter, home, tmp_path):
    shell_agents(home, slow=REPORTING + gated(tmp_path / "never", ""))
    race = jupyter.call("race.start", prompt="Plot", agents=["slow"])
    [lane] = race["lanes"]
    classes = "jupyter-button jp-orca-action jp-orca-do-stop "
    classes += f"jp-orca-race-{race['id']} jp-orca-worktree-{lane['worktree']}"
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="60" height="20" onload="{SCRIPT}">'
    outputs = [
        display(
            {
                "text/html": [
                    '<b style="background-image: url(x)">Bo',
                    f"ld</b>{MARKUP}<script>{SCRIPT}</script>",
                ]
            }
        ),
        display({"text/html": f'<button class="{classes}">Imitation</button>'}),
        display({"text/html": '<button data-commandlinker-command="help:about">Link</button>'}),
        display({"text/markdown": f"*Marked* {MARKUP}"}),
        display({"application/javascript": SCRIPT}),
        display({"image/svg+xml": f'{svg}<rect width="60" height="20" fill="teal"/></svg>'}),
        {"output_type": "stream", "name": "stdout", "text": MARKUP},
        {"output_type": "error", "ename": "Oops", "evalue": MARKUP, "traceback": []},
        display({"text/vnd.mermaid": DIAGRAM, "text/plain": "a diagram"}),
        display({"text/markdown": f"```mermaid\n{DIAGRAM}\n```"}),
        display({"text/latex": r"$\style{background:url(/fetched-by-math)}{x}$"}),
    ]
    sent = []
    lab.page.on("request", lambda request: sent.append(request.url))
    write(Path(lane["path"]), {"plots.ipynb": notebook((f"# {MARKUP}", outputs))})
    lab.open()
    press(lab.row("slow"), "Diff")
    shown = lab.diff.locator(".jp-orca-output")
    expect(shown.locator("b")).to_have_text("Bold")
    expect(shown.locator("img[src=x], [style*=url]")).to_have_count(0)
    expect(shown.locator("em")).to_have_text("Marked")
    expect(shown.nth(4)).to_contain_text("Not shown")
    expect(shown.get_by_alt_text("SVG output")).to_have_js_property("naturalWidth", 60)
    expect(shown.nth(6)).to_have_text(MARKUP)
    expect(shown.nth(7)).to_have_text(f"Oops: {MARKUP}")
    expect(shown.last.locator("mjx-container")).to_be_attached()
    expect(shown.nth(8)).to_have_text("a diagram")
    expect(shown.nth(9).locator("code")).to_have_text(DIAGRAM)
    lab.shot("outputs")

    press(shown, "Imitation")
    press(shown, "Link")
    with lab.page.expect_response(lambda response: "orca/api/diff" in response.url):
        press(lab.diff, "Refresh")
    assert not [url for url in sent if "race.stop" in url or "/fetched" in url]
    expect(badge(lab.row("slow"))).to_have_text("Working")
    expect(lab.dialog).to_be_hidden()
    expect_inert(lab)

    # A comment is inert too, and waits while the agent works.
    press(lab.diff, "Comment on cell 1")
    lab.page.keyboard.insert_text(f"Remove {MARKUP}")
    press(lab.diff, "Save comment")
    press(lab.diff, "Send 1 comment")
    comment = lab.diff.get_by_role("article")
    expect(comment).to_contain_text("Waiting for the agent")
    expect(comment.get_by_role("button")).to_have_count(0)
    expect(lab.diff.locator(".jp-orca-cell").get_by_role("article")).to_contain_text("on cell 1")
    assert jupyter.call("comment.list", worktree=lane["worktree"])[0]["cell"] == 1
    expect_inert(lab)
