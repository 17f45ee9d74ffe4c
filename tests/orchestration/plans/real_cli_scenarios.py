"""A plan with the real CLIs. tests/agents/test_real_clis.py runs this in isolation."""

import json

import jupyter_orca as orca
from tests.agent_kit import fixtures
from tests.support import commit
from tests.support.plans import done, task
from tests.support.races import set_error

stub, trusted = fixtures.stub, fixtures.trusted


def test_claude_plans_and_codex_works(stub, repo):
    tasks = [task("tune", f"RUN: {set_error(3)}; {done('Tuned it')}")]
    commit(repo, {"tasks.json": json.dumps({"tasks": tasks})})
    plan = orca.plan("Lower the error", ["codex"], "python evaluate.py", "claude").wait(200)
    assert plan.state == "failed" and "was not written" in fixtures.prompts(stub)[-1]
    plan.revise("RUN: cp tasks.json orca-plan.json").start().wait(200)
    assert (plan.state, plan["tune"].result) == ("review", "Tuned it")
    assert plan["tune"].metrics == {"rmse": 3}
