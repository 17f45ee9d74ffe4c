"""Real agents on an SSH host, from JupyterLab. tests/agents/test_real_clis.py runs this."""

import os
from pathlib import Path

from playwright.sync_api import expect

import jupyter_orca as orca
from jupyter_orca.remote.mirror.far import repository_key
from tests.agent_kit.agent_home import prepare
from tests.agent_kit.fixtures import PINNED
from tests.agent_kit.model_stub import ModelStub
from tests.browser import conftest as browser_fixtures
from tests.browser.lab import badge, press
from tests.support import sshd as hosts
from tests.support import wait_for
from tests.support.races import SCORED, refused, set_error

chromium, lab, sshd = browser_fixtures.chromium, browser_fixtures.lab, hosts.sshd


def log_in_there(sshd, stub, repo):
    """The agents and their keys are on the host only."""
    [folder] = sshd.home.glob(".jupyter-orca/*")
    there = Path(hosts.HOME, folder.relative_to(sshd.home), "home/repositories")
    trusted, path = [there / repository_key(str(repo))], f"{PINNED}:{os.environ['PATH']}"
    for agent in ("claude", "codex"):
        env = prepare(agent, sshd.home, stub.url, trusted=trusted, path=path)
        sshd.export(**{name: env[name].replace(str(sshd.home), hosts.HOME) for name in env})


def test_real_agents_race_on_a_host_whose_terminals_are_in_the_page(sshd, lab, repo):
    orca.hosts.add("box", ssh_config=str(sshd.config))
    with refused("missing_agent", "codex"):
        orca.race("Lower it", agents=["codex"], host="box")
    with ModelStub() as stub:
        log_in_there(sshd, stub, repo)
        orca.hosts.add("box")
        task = f"RUN: {set_error(7)}\nSAY: Tuned."
        race = orca.race(task, agents=["claude", "codex"], host="box", **SCORED).wait(100)
        race["codex"].send(f"RUN: {set_error(5)}\nSAY: Tuned more.")
        claude, codex = orca.races.show(race.wait(120).id).lanes
    assert (claude.score, claude.explanation) == (7, "Tuned.")
    assert (codex.score, codex.explanation) == (5, "Tuned more.")
    wait_for(lambda: all(lane.tokens for lane in orca.races.show(race.id).lanes))

    lab.open()
    lab.show_panel()
    lab.command("New Worktree…")
    lab.dialog.get_by_label("Name").fill("training")
    lab.dialog.get_by_label("Run on").select_option("box")
    lab.shot("form")
    press(lab.dialog, "Create")
    expect(lab.row("training")).to_contain_text("On box")
    expect(lab.row("training").get_by_role("button", name="Diff")).to_be_visible()
    lab.choose(lab.row("training"), "New Terminal")
    expect(lab.screen).to_contain_text("$")
    lab.answer("echo on $WHERE | tee made.txt")
    expect(lab.screen).to_contain_text("on far")
    expect(lab.row("training").locator(".jp-orca-counts")).to_have_text("+1")
    lab.shot("connected")

    sshd.power_off()
    expect(badge(lab.row("box"))).to_have_text("Unreachable")
    expect(lab.row("training")).to_contain_text("no contact")
    expect(lab.screen).to_contain_text("Waiting for its host")
    expect(lab.screen).to_contain_text("on far")
    lab.use_theme("Dark")
    lab.row("box").scroll_into_view_if_needed()
