"""Two users of one machine behind a real JupyterHub.

Their names need escaping in a URL, and each root is a link to a folder inside a repository.
"""

import json
import shutil
import stat
from datetime import UTC, datetime
from pathlib import Path

import psutil
from playwright.sync_api import expect

from tests.browser.conftest import open_lab
from tests.browser.hub import Hub
from tests.browser.lab import REPORTING, press
from tests.support import commit, shell_agents, wait_for
from tests.support.races import gate

FIRST, SECOND = "a+1@b", "c+2@d"
PAGE_LOAD_MS = 120_000


def test_a_journey_behind_jupyterhub(chromium, repo, tmp_path, request):
    commit(repo, {"notes/plan.txt": "draft\n"})
    hub = Hub(tmp_path / "hub", "~/root")
    finish, seen = tmp_path / "finish", tmp_path / "variables"
    script = f"{REPORTING} env > {seen}; ask permission 'Edit the plan?'; {gate(finish)}"
    for user in (FIRST, SECOND):
        shutil.copytree(Path.home(), hub.home(user))
        shutil.copytree(repo, hub.home(user) / "project")
        (hub.home(user) / "root").symlink_to("project/notes")
        hub.orca_home(user).mkdir(parents=True)
        shell_agents(hub.orca_home(user), planner=f"{script}; echo $answer >> notes/plan.txt")

    with hub:
        first, second = hub.spawn(FIRST, SECOND)
        assert first.url.endswith("/user/a%2B1@b/")
        with open_lab(chromium, first, request.node.name, hub.home(FIRST)) as lab:
            page = lab.page
            page.goto(f"{first.url}lab/tree/plan.txt")
            page.get_by_label("Username").fill(FIRST)
            page.get_by_label("Password").fill(hub.password)
            page.get_by_role("button", name="Sign in").click()
            editor = page.locator(".jp-FileEditor .cm-content")
            expect(editor).to_contain_text("draft", timeout=PAGE_LOAD_MS)
            lab.show_panel()
            expect(lab.panel.get_by_role("heading", name="project")).to_be_visible()
            first.call("worktree.create", name="task")
            press(lab.row("task"), "Run agent")
            lab.dialog.get_by_label("Prompt").fill("Plan")
            lab.dialog.get_by_role("combobox", name="Agent", exact=True).select_option("planner")
            press(lab.dialog, "Run")
            press(lab.row("planner"), "Terminal")
            expect(lab.screen).to_contain_text("Edit the plan?")
            press(lab.panel, "Agents")
            press(lab.card("planner in task", "Needs You"), "Approve")
            expect(lab.card("planner in task", "Working")).to_be_visible()

            the_token_stays_with_the_server(first, seen)
            users_are_apart(hub, first, second)

            # A culler asks the Hub. With no browser, only the server whose agent works is in use.
            page.goto("about:blank")
            left = datetime.now(UTC)
            idle_since = last_activity(hub, SECOND)
            wait_for(lambda: (last_activity(hub, FIRST) - left).total_seconds() > 2)
            assert last_activity(hub, SECOND) <= max(idle_since, left)
            finish.touch()

            page.goto(f"{first.url}lab/tree/plan.txt")
            expect(editor).to_contain_text("draft", timeout=PAGE_LOAD_MS)
            expect(lab.row("planner")).to_contain_text("Done")
            first.call("worktree.merge", worktree="task")
            expect(editor.locator(".cm-line")).to_have_text(["draft", "y", ""])

            # The phone page has only the Hub's cookie.
            page.goto(f"{first.url}orca/phone")
            page.get_by_role("link", name="planner in task").click()
            expect(page.get_by_role("region", name="Output")).to_contain_text("Edit the plan?")
            assert (
                '"Orca"' in page.context.new_cdp_session(page).send("Page.getAppManifest")["data"]
            )


def last_activity(hub, user):
    return datetime.fromisoformat(hub.server(user)["last_activity"])


def the_token_stays_with_the_server(server, agents_variables):
    status = server.call("status")
    token = psutil.Process(status["engine_pid"]).environ()["JUPYTERHUB_API_TOKEN"]
    assert f"JUPYTERHUB_USER={FIRST}" in agents_variables.read_text()
    assert token not in agents_variables.read_text()
    assert token not in json.dumps(psutil.Process(status["host_pid"]).environ())
    stored = [path for path in Path(status["home"]).rglob("*") if path.is_file()]
    assert not [path for path in stored if token.encode() in path.read_bytes()]


def users_are_apart(hub, first, second):
    assert second.call("agent.list") == []
    assert second.call("worktree.create", name="task")["path"].startswith(str(hub.home(SECOND)))
    foreign = {"Authorization": f"token {second.token}"}
    assert first.request("POST", "orca/api/agent.list", {}, foreign)[0] == 403
    addresses = [hub.orca_home(user) / "engine.json" for user in (FIRST, SECOND)]
    sockets = {Path(json.loads(address.read_text())["socket"]) for address in addresses}
    assert [stat.S_IMODE(socket.parent.stat().st_mode) for socket in sockets] == [0o700, 0o700]
