"""The real CLIs as clients of the MCP server. test_real_clis.py runs these."""

import json
import sys

import jupyter_orca as orca
from tests.agent_kit import fixtures
from tests.support import wait_for

stub, trusted = fixtures.stub, fixtures.trusted
SERVER = {"command": sys.executable, "args": ["-P", "-m", "jupyter_orca", "mcp"]}
CALL = 'TOOL: mcp__orca__orchestration_run_create {"objective": "Tidy"}'


def test_claude_and_codex_call_a_tool_as_themselves(stub, tmp_path):
    state = tmp_path / "agent-home/.claude.json"
    state.write_text(json.dumps(json.loads(state.read_text()) | {"mcpServers": {"orca": SERVER}}))
    with (tmp_path / "agent-home/.codex/config.toml").open("a") as config:
        config.write("\n[mcp_servers.orca]\nrequired = true\nstartup_timeout_sec = 120\n")
        config.write('default_tools_approval_mode = "approve"\n')
        config.writelines(f"{key} = {json.dumps(value)}\n" for key, value in SERVER.items())

    claude, codex = (
        orca.agents.run(orca.worktrees.create(name), name, CALL) for name in ("claude", "codex")
    )
    orca.agents.answer(claude, orca.agents.wait(claude).question.id, approve=True)
    wait_for(lambda: len(orca.orchestration.run_list()) == 2, 120)

    assert {run.coordinator for run in orca.orchestration.run_list()} == {claude.id, codex.id}
