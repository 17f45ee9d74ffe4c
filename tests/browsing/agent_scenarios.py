"""The browser from a real sandbox and from an SSH host. test_real_clis.py runs these."""

import base64
import json
import sys
from pathlib import Path

import jupyter_orca as orca
from jupyter_orca.api.home import AGENT_VARIABLE
from tests.agent_kit import fixtures
from tests.support import shell_agents, wait_for, write
from tests.support import sshd as hosts
from tests.support.pages import bystander, colours

stub, trusted, sshd = fixtures.stub, fixtures.trusted, hosts.sshd
PAGE = """<title>Order</title><input id=city>
<div id=red style="margin:20px;width:120px;height:50px;background:#f00"></div>"""
RED = ((120, 50), {(255, 0, 0)})
SANDBOXED = """
touch {outside}/escaped
for url in {outside}/secret.html {host}; do orca goto --url $url --json; done > refusals
orca goto --url index.html
orca fill --selector '#city' --value Oslo
orca eval --expression city.value > value
"""
ON_THE_HOST = """case "$1" in
  Serve) python -m http.server -b 127.0.0.1 8124;;
  Look) set -e
    orca goto --url localhost:8123/index.html
    orca screenshot --selector '#red' --json > shot.json
    path=$(python -c 'import json; print(json.load(open("shot.json"))["result"]["path"])')
    cp "$path" shot.png;;
  *) cp "$(echo "$1" | sed -n 's/^Its picture: //p')" element.png;;
esac"""


def test_codex_uses_its_browser_from_its_sandbox_and_sees_a_picture(stub, tmp_path):
    server = {"command": sys.executable, "args": ["-P", "-m", "jupyter_orca", "mcp"]}
    with (tmp_path / "agent-home/.codex/config.toml").open("a") as config:
        config.write("\n[mcp_servers.orca]\nrequired = true\nstartup_timeout_sec = 120\n")
        config.write('default_tools_approval_mode = "approve"\n')
        config.writelines(f"{key} = {json.dumps(value)}\n" for key, value in server.items())
    outside, folder = tmp_path / "private", Path(orca.worktrees.create("shop").path)
    write(outside, {"secret.html": "Secret"})
    with bystander() as other:
        script = SANDBOXED.format(outside=outside, host=other.host)
        write(folder, {"index.html": PAGE, "browse.sh": script})
        agent = orca.agents.run("shop", "codex", "RUN: sh browse.sh")
        # Codex may end its turn while a slow command goes on.
        value = folder / "value"
        assert wait_for(lambda: value.exists() and value.read_text().strip(), 120) == "Oslo"
        assert other.connections == 0
    assert (folder / "refusals").read_text().count('"forbidden"') == 2
    assert not (outside / "escaped").exists()

    orca.agents.wait(agent)
    orca.agents.send(agent, 'TOOL: mcp__orca__screenshot {"selector": "#red"}')
    [picture] = wait_for(lambda: list(folder.glob(".orca-attachments/*.png")), 60)
    assert colours(picture.read_bytes()) == RED
    image = base64.b64encode(picture.read_bytes()).decode()
    wait_for(lambda: image in json.dumps(stub.requests[-1]["body"]), 60)


def test_an_app_on_a_host_is_previewed_and_its_agent_gets_the_pictures(
    sshd, repo, home, monkeypatch
):
    shell_agents(home, far=ON_THE_HOST)
    orca.hosts.add("box", ssh_config=str(sshd.config))
    tree = orca.worktrees.create("app", host="box")
    write(Path(tree.path), {"index.html": PAGE})
    orca.terminals.create(tree.id, command="python -m http.server -b 127.0.0.1 8123")
    other = orca.agents.run(tree.id, "far", "Serve")
    wait_for(lambda: len(orca.worktrees.ports(tree.id)) == 2, 60)
    [there] = sshd.worktrees()

    agent = orca.agents.wait(orca.agents.run(tree.id, "far", "Look"), timeout=120)
    assert agent.status == "done", orca.terminals.read(agent.terminal).text
    assert colours((there / "shot.png").read_bytes()) == RED
    with monkeypatch.context() as patch:
        patch.setenv(AGENT_VARIABLE, agent.id)
        [port] = orca.worktrees.ports()
    orca.agents.stop(other)

    # Here the host's own number is taken, so it stands for another.
    assert orca.goto("8123", tree.id).url == port.url != "http://localhost:8123/"
    orca.browsers.annotate("Make it blue", selector="#red", worktree=tree.id)
    orca.comments.send(tree.id, agent=agent.id)
    wait_for((there / "element.png").exists, 60)
    wait_for(lambda: (there / "element.png").read_bytes().endswith(b"IEND\xaeB`\x82"))
    assert colours((there / "element.png").read_bytes()) == RED
