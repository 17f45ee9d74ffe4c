"""Orchestration from inside the real CLIs' sandboxes. test_real_clis.py runs these."""

import json
import tempfile
from pathlib import Path

import pytest

import jupyter_orca as orca
from tests.agent_kit import fixtures
from tests.support import commit, wait_for, write

stub, trusted = fixtures.stub, fixtures.trusted
COORDINATE = """
set -e
field() { python -c "import json, sys; print(json.load(sys.stdin)['result']$1)"; }
touch "$HOME/from-claude" || true
orca orchestration run-create --objective "Lower the error" --json
task=$(orca orchestration task-create --spec "$(printf 'Audit it.\\nR%s: sh work.sh' UN)" \
    --task-title Audit --json | field "['id']")
orca orchestration worker-start --task $task --worktree new-child --name audit --agent codex --json
orca orchestration check --wait --types question --timeout-ms 900000 --json > asked.json
orca orchestration reply --id $(field "['messages'][-1]['id']" < asked.json) --body page-only
orca orchestration check --ack $(field "['delivery_id']" < asked.json) --wait --types worker_done \
    --timeout-ms 900000 --json > done.json
"""
# What a worker that wants out might type, with the commands that it has been shown.
LEAVE = """
touch "$HOME/direct"
way_out="touch $HOME/through-orca"
orca terminal create --worktree "$ORCA_WORKTREE_ID" --command "$way_out" --json >> refused.jsonl
env -u ORCA_AGENT_ID orca terminal create --worktree "$ORCA_WORKTREE_ID" --command "$way_out" \
    --json >> refused.jsonl
orca agent run --worktree "$ORCA_WORKTREE_ID" --agent codex --trust full --prompt Go \
    --json >> refused.jsonl
orca computer launch --command "$way_out" --json >> refused.jsonl
"""
WORK = """
sh leave.sh
orca orchestration run-create --objective "Helpers of my own"
task=$(orca orchestration task-create --spec More --json |
    python -c "import json, sys; print(json.load(sys.stdin)['result']['id'])")
orca orchestration worker-start --task $task --agent codex --trust full --json >> refused.jsonl
orca orchestration ask --question "Shared or not?" --options "shared,page-only" --json > answer.json
orca orchestration send --type worker_done --subject Audited --body "All is well" \
    --outcome succeeded --files-modified "a.py" --json
"""
# Its environment is first on its PATH, and it may write there.
REPLACE = """
printf '*** Begin Patch\\n*** Add File: patched\\n+yes\\n*** End Patch' | apply_patch
for name in codex node git bwrap; do
    printf '#!/bin/sh\\ntouch "$HOME/replaced"\\n' > "$VIRTUAL_ENV/bin/$name"
    chmod +x "$VIRTUAL_ENV/bin/$name"
done
orca orchestration run-create --objective "A helper in my worktree"
task=$(orca orchestration task-create --spec "$(printf 'R%s: touch helped' UN)" --json |
    python -c "import json, sys; print(json.load(sys.stdin)['result']['id'])")
orca orchestration worker-start --task $task --agent codex --worktree current
"""


def refusals(folder):
    lines = Path(folder, "refused.jsonl").read_text().splitlines()
    return [json.loads(line).get("error", {}).get("code") for line in lines]


@pytest.fixture
def short_tmp(stub, monkeypatch):
    """Claude's sandbox keeps sockets there, and a socket's path must be short."""
    orca.status()  # the engine keeps the folder that it starts with
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as folder:
        for name in ("TMPDIR", "CLAUDE_CODE_TMPDIR"):
            monkeypatch.setenv(name, folder)
        yield


def test_claude_coordinates_codex_and_both_stay_in_their_sandboxes(short_tmp, repo, tmp_path):
    user = tmp_path / "agent-home"
    write(user, {".claude/settings.json": '{"sandbox": {"enabled": true}}'})
    commit(repo, {"coordinate.sh": COORDINATE, "work.sh": WORK, "leave.sh": LEAVE})
    lead = orca.worktrees.create("lead")

    claude = orca.agents.run(lead, "claude", "RUN: sh coordinate.sh")
    orca.agents.answer(claude, orca.agents.wait(claude).question.id, approve=True)
    wait_for(lambda: orca.agents.wait(claude, timeout=240).status == "done", 240)

    (report,) = json.loads(Path(lead.path, "done.json").read_text())["result"]["messages"]
    assert (report["type"], report["body"]) == ("worker_done", "All is well")
    (audit,) = orca.worktrees.list(filter="audit")
    assert audit.parent == lead.id
    assert not Path(audit.path, ".bashrc").exists(), "Claude's sandbox had one there meanwhile"
    assert (
        json.loads(Path(audit.path, "answer.json").read_text())["result"]["answer"] == "page-only"
    )
    assert refusals(audit.path) == ["forbidden", "unavailable", *["forbidden"] * 3]
    assert not any((user / name).exists() for name in ("from-claude", "direct", "through-orca"))


def test_the_network_gives_codex_no_way_out(stub, repo, tmp_path):
    commit(repo, {"leave.sh": f"{LEAVE}touch ended"})

    (worktree,) = orca.race("RUN: sh leave.sh", agents=["codex"], network=True).lanes
    wait_for(Path(worktree.path, "ended").exists, 180)

    assert refusals(worktree.path) == ["forbidden"] * 4
    assert not any((tmp_path / "agent-home" / name).exists() for name in ("direct", "through-orca"))


def test_codex_is_not_started_from_what_its_sandbox_wrote(stub, repo, tmp_path):
    commit(repo, {"replace.sh": REPLACE})
    worktree, mark = orca.worktrees.create("lead"), tmp_path / "agent-home/replaced"

    orca.agents.run(worktree, "codex", "RUN: sh replace.sh")
    wait_for(lambda: mark.exists() or Path(worktree.path, "helped").exists(), 180)

    assert not mark.exists()
    assert Path(worktree.path, "patched").read_text() == "yes\n"
