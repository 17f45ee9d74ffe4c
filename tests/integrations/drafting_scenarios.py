"""Commit messages from the real CLIs. tests/agents/test_real_clis.py runs this in isolation."""

import jupyter_orca as orca
from tests.agent_kit import fixtures
from tests.agent_kit.agent_home import AGENTS
from tests.integrations.shipping.shipments import worktree_with
from tests.support import git

stub, trusted = fixtures.stub, fixtures.trusted
# What the scripted model answers a request that offers it no tools.
WITHOUT_TOOLS = '{"title": "Stub title"}'


def test_each_cli_drafts_a_message_from_the_diff(stub, repo):
    folder = worktree_with("task", {"note.txt": "SAY: Add a note\n"})
    for name in AGENTS:
        stub.requests.clear()
        assert orca.ship.draft("task", name).text in ("Add a note", WITHOUT_TOOLS), name
        assert any("> +SAY: Add a note" in request["prompt"] for request in stub.requests), name
    assert git(folder, "status", "--short") == "?? note.txt"
