"""The official MCP client against `jupyter-orca mcp`."""

import base64
import json
import os
import shlex
import sys
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

import jupyter_orca as orca
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.table import OPERATIONS
from jupyter_orca.cli.commands import find
from jupyter_orca.cli.local import SKILL
from jupyter_orca.client.connection import call
from jupyter_orca.client.flags import Parser
from tests.support import commit, shell_agents

WORKER = """
answer=$(orca orchestration ask --question "Which error?" --options "3.0,4.0" --json |
    python -c 'import json, sys; print(json.load(sys.stdin)["result"]["answer"])')
echo "ERROR = $answer" > model.py
orca orchestration send --type worker_done --subject Lowered --outcome succeeded
"""
# A client that gives its server none of its own variables, as Codex does.
NAMELESS_CLIENT = """
import anyio, json
from mcp import Client, StdioServerParameters
async def main():
    server = StdioServerParameters(command="orca", args=["mcp", "--all"])
    async with Client(server) as client:
        tools = [tool.name for tool in (await client.list_tools()).tools]
        run = await client.call_tool("orchestration_run_create", {"objective": "Mine"})
        json.dump({"tools": tools, "run": json.loads(run.content[0].text)}, open("seen.json", "w"))
anyio.run(main)
"""


def connect(*flags):
    arguments = ["-m", "jupyter_orca", "mcp", *flags]
    return Client(StdioServerParameters(command=sys.executable, args=arguments, env={**os.environ}))


async def use(client, tool, **arguments):
    answer = await client.call_tool(tool, arguments)
    envelope = json.loads(answer.content[0].text)
    assert answer.is_error == (not envelope["ok"])
    return envelope.get("result", envelope)


def test_the_official_client_drives_a_run(home, repo):
    shell_agents(home, asks=WORKER, reads="cp model.py seen.py; " + WORKER.splitlines()[-1])

    async def drive():
        async with connect() as client:

            async def orchestration(verb, **arguments):
                return await use(client, f"orchestration_{verb}", **arguments)

            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert tools["orchestration_task_create"].input_schema["required"] == ["spec"]
            assert "goto" in tools
            assert (await use(client, "terminal_create"))["error"]["code"] == "not_found"
            assert "needs `spec`" in (await orchestration("task_create"))["error"]["message"]
            launched = await use(client, "computer_launch", command="true")
            trusted = await orchestration("run_create", objective="All", trust="full")
            assert launched["error"]["code"] == trusted["error"]["code"] == "forbidden"

            await orchestration("run_create", objective="Lower the error")
            first = await orchestration("task_create", spec="Lower it")
            second = await orchestration("task_create", spec="Read it", deps=[first["id"]])
            await orchestration("worker_start", task=first["id"], agent="asks")
            mail = await orchestration("check", wait=True, types="question")
            await orchestration("reply", id=mail["messages"][-1]["id"], body="3.0")
            mail = await orchestration(
                "check", wait=True, types="worker_done", ack=mail["delivery_id"]
            )
            await orchestration("worker_start", task=second["id"], agent="reads", name="reader")
            await orchestration("check", wait=True, types="worker_done", ack=mail["delivery_id"])
            return await orchestration("task_list")

    assert [task["status"] for task in anyio.run(drive)] == ["completed", "completed"]
    (reader,) = orca.worktrees.list(filter="reader")
    assert Path(reader.path, "seen.py").read_text() == "ERROR = 3.0\n"


def test_a_client_that_we_did_not_start_has_not_the_users_word(home, repo):
    o = orca.orchestration
    o.run_create("Publish")
    task = o.task_create("Publish it")
    gate = o.gate_create(task, "May it go out?")
    with pytest.raises(OrcaError, match="--resume"):
        o.ask("Which bucket?", to="user", timeout_ms=10)
    (question,) = o.run_show().questions
    commit(repo, {"orca.yaml": "agents: [{name: theirs, command: [touch, ran]}]"})

    async def drive():
        async with connect() as client:
            for verb, arguments in {
                "gate_resolve": {"id": gate.id, "resolution": "yes"},
                "task_update": {"id": task.id, "status": "completed"},
                "reply": {"id": question.id, "body": "Production"},
            }.items():
                answer = await use(client, f"orchestration_{verb}", **arguments)
                assert answer.get("error", {}).get("code") == "forbidden", verb
            mine = await use(client, "orchestration_task_create", spec="Mine")
            own = await use(client, "orchestration_gate_create", task=mine["id"], question="Go?")
            await use(client, "orchestration_gate_resolve", id=own["id"], resolution="yes")
            return await use(client, "orchestration_worker_start", task=mine["id"], agent="theirs")

    assert anyio.run(drive)["error"]["code"] == "approval_required"
    assert [each.status for each in o.task_list()] == ["blocked", "ready"]


def test_a_picture_comes_with_its_answer_and_is_no_change(home, repo, tmp_path):
    orca.worktrees.create("app")

    async def look():
        async with connect() as client:
            await use(client, "goto", url="data:text/html,Hello", worktree="app")
            await use(client, "screenshot", worktree="app", output="mine.png")
            outside = str(tmp_path / "figure.png")
            refusal = await use(client, "screenshot", worktree="app", output=outside)
            assert refusal["error"]["code"] == "forbidden"
            return (await client.call_tool("screenshot", {"worktree": "app"})).content

    text, image = anyio.run(look)
    result = json.loads(text.text)["result"]
    assert (base64.b64decode(image.data), result["png"]) == (
        Path(result["path"]).read_bytes(),
        None,
    )
    assert orca.diff("app").files == []
    assert (repo / "mine.png").exists()


def test_a_client_started_in_a_home_folder_saves_no_picture_there(home, repo, monkeypatch):
    worktree, figure = orca.worktrees.create("app").id, Path.home() / "figure.png"
    monkeypatch.chdir(Path.home())
    request = OPERATIONS["screenshot"](worktree=worktree, output=str(figure), repo=str(repo))
    call(OPERATIONS["goto"]("data:text/html,Hi", worktree=worktree, repo=str(repo)), outsider=True)
    with pytest.raises(OrcaError) as refusal:
        call(request, outsider=True)
    assert (refusal.value.code, figure.exists()) == ("forbidden", False)


def test_a_client_that_we_did_not_start_has_not_the_users_browser(home, repo, tmp_path):
    commit(repo, {"page.html": "<p>Report</p>"})
    (private := tmp_path / "private.html").write_text("<p>Private</p>")
    orca.goto("page.html")
    orca.eval("localStorage.token = 'mine'")

    async def look(*flags):
        async with connect(*flags) as client:
            await use(client, "goto", url="page.html")
            token = await use(client, "eval", expression="localStorage.token ?? 'none'")
            return token["value"], "error" in await use(client, "goto", url=str(private))

    assert anyio.run(look) == ("none", True)
    assert anyio.run(look, "--all") == ("mine", False)
    screens = call(OPERATIONS["viewer.screens"](worktree=str(repo)))
    assert {screen["agent"] for screen in screens} == {None, "mcp-client"}


def test_all_commands_are_for_a_client_of_the_users_own(home, repo, tmp_path):
    async def count():
        async with connect("--all") as client:
            assert (await use(client, "worktree_create", name="mine"))["name"] == "mine"
            return len((await client.list_tools()).tools)

    assert anyio.run(count) == sum(not each.internal for each in OPERATIONS.values())

    (tmp_path / "client.py").write_text(NAMELESS_CLIENT)
    shell_agents(home, client=f"python {tmp_path}/client.py")
    agent = orca.agents.wait(orca.agents.run("mine", "client", "Go"))
    assert agent.status == "done", orca.terminals.read(agent).text
    (mine,) = orca.worktrees.list()
    seen = json.loads(Path(mine.path, "seen.json").read_text())
    assert "terminal_create" not in seen["tools"]
    assert orca.orchestration.run_show(seen["run"]["result"]["id"]).coordinator == agent.id


def test_the_skill_teaches_only_commands_that_a_sandbox_has():
    lines = [line for line in SKILL.read_text().splitlines() if line.startswith("orca ")]
    assert len(lines) > 20
    for line in lines:
        declaration, flags = find([word for word in shlex.split(line)[1:] if word != "--json"])
        assert declaration.sandbox, line
        declaration(**Parser(declaration, "orca").parse(flags))
