import os
import subprocess
from pathlib import Path

import pytest
from PIL import Image

import jupyter_orca as orca
from jupyter_orca.api.home import AGENT_VARIABLE
from tests.support import shell_agents, wait_for, write
from tests.support.pages import TK_PROGRAM

OPERATOR = """set -e
orca computer launch --program greeter
orca computer click --x 150 --y 120
orca computer type --text '-Zoë $HOME!'
orca computer key --key Backspace
orca computer key --key Control+a
orca computer key --key +
orca computer click --x 150 --y 170
until [ -s greeted ]; do sleep 0.05; done
orca computer screenshot --output screen.png
"""


def test_a_scripted_agent_operates_a_tk_program(repo, home, monkeypatch):
    # Stand-ins for the user's desktop, which nothing may try to use.
    monkeypatch.setenv("DISPLAY", "the-real-desktop")
    monkeypatch.setenv("WAYLAND_DISPLAY", "the-real-desktop")
    (home / "config.yaml").write_text("browser: {programs: {greeter: python greeter.py}}")
    shell_agents(home, operator=OPERATOR)
    folder = Path(orca.worktrees.create("desk").path)
    write(folder, {"greeter.py": TK_PROGRAM})
    agent = orca.agents.wait(orca.agents.run("desk", agent="operator", prompt="Greet").id, 90)

    assert agent.status == "done", orca.terminals.read(agent.terminal).text
    assert (folder / "greeted").read_text() == "+-Zoë $HOME"
    screen = Image.open(folder / "screen.png")
    assert (screen.size, screen.getpixel((350, 250))) == ((1280, 800), (0, 160, 40))

    # The user's display is another, and each admits only its own cookie.
    mine = orca.computers.launch("env > variables; exec python greeter.py", worktree="desk")
    assert mine.windows == ["Greeter"]
    assert "the-real-desktop" not in (folder / "variables").read_text()
    with pytest.raises(orca.OrcaError, match=r"exited with 3: .*broken"):
        orca.computers.launch("echo broken; exit 3", worktree="desk")
    with monkeypatch.context() as patch:
        patch.setenv(AGENT_VARIABLE, agent.id)
        theirs = orca.computers.start()
        with pytest.raises(orca.OrcaError, match="can't supply a command"):
            orca.computers.launch("touch escaped")
        for key in ("exec", "a exec true", "NoSuchKey"):
            with pytest.raises(orca.OrcaError, match="is no key"):
                orca.computers.key(key)
        with pytest.raises(orca.OrcaError, match="off the display"):
            orca.computers.click(1280, 0)

    def admits(cookie):
        env = os.environ | {"DISPLAY": mine.display, "XAUTHORITY": cookie}
        return not subprocess.run(["xdotool", "getmouselocation"], env=env).returncode

    assert admits(mine.xauthority)
    assert not admits(theirs.xauthority)
    orca.computers.stop("desk")
    wait_for(lambda: not orca.terminals.read(mine.terminal).running)
