"""The planner: an agent that reads the repository and writes tasks into a file."""

import json
import time
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.agents.manager import Agents
from jupyter_orca.agents.prompts import checked_prompt
from jupyter_orca.agents.status import FAILED, lacks_detail, status_of
from jupyter_orca.api.errors import OrcaError, invalid
from jupyter_orca.api.results.plans import Proposal
from jupyter_orca.api.wording import listed
from jupyter_orca.orchestration.plans import items
from jupyter_orca.orchestration.plans.places import Places, agent_in, is_at_work
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.plans import Item, PlanRecord
from jupyter_orca.store.tables import Store
from jupyter_orca.worktrees.calls import Call

PROPOSAL = "orca-plan.json"
# All that a planner has a say in.
PROPOSED = ("name", "title", "spec", "needs")
MOST_CORRECTIONS = 2
BRIEFING = f"""\
You are planning work for other coding agents. Don't do the work, and change no file but the one \
named below.

The objective:
{{objective}}

Read as much of this repository as you need, then split the objective into tasks. Each task goes \
to a separate agent, in its own copy of the repository, which sees only the objective, its own \
spec, and the files and reports of the tasks that it needs. So:
- Make each spec complete in itself: what to change, in which files, and how to tell it is done.
- Tasks that don't need each other run at once. Keep them to different files or notebook cells.
- Use as few tasks as the objective calls for. A small one is a single task.
- The results are merged for you, so add no task that merges, commits or reviews.{{check}}

Write the tasks to {PROPOSAL} in the root of this folder, and then end your turn:
{{{{"tasks": [{{{{"name": "short-name", "title": "A few words", "spec": "What to do", \
"needs": ["name-of-another-task"]}}}}]}}}}"""


def _briefing(plan: PlanRecord, wish: str) -> str:
    check = f"\n- After each merge `{plan.check}` is run, and should pass." if plan.check else ""
    parts = [BRIEFING.format(objective=plan.objective, check=check)]
    if plan.items:
        tasks = [{key: getattr(item, key) for key in PROPOSED} for item in plan.items]
        parts.append(f"The plan so far:\n{json.dumps({'tasks': tasks}, ensure_ascii=False)}")
    if wish.strip():
        parts.append(f"The user wants this changed:\n{wish.strip()}")
    return "\n\n".join(parts)


def _read(path: Path) -> tuple[list[Item], list[str]]:
    """The proposed tasks, and notes on what else the file said."""
    if path.is_symlink() or not path.is_file():
        raise invalid(f"The file {PROPOSAL} was not written.")
    document = items.read_document(path)
    tasks = items.converted(items.tasks_in(document), list[dict[str, object]], PROPOSAL)
    others = {key for task in tasks for key in task if key not in PROPOSED}
    others |= set(document) - {"tasks"} if isinstance(document, dict) else set()
    wanted = [{key: task[key] for key in PROPOSED if task.get(key) is not None} for task in tasks]
    ignored = listed(sorted(key[:40] for key in others))
    return (
        items.items_of(items.converted(wanted, list[Proposal], PROPOSAL)),
        [f"A planner proposes only tasks, so this was ignored: {ignored}."] if others else [],
    )


class Planner:
    def __init__(self, store: Store, agents: Agents, places: Places) -> None:
        self._store = store
        self._agents = agents
        self._places = places

    def ask(self, call: Call, plan: PlanRecord, wish: str) -> None:
        launch = self._places.launch(call, plan, plan.planner)
        prompt = checked_prompt(_briefing(plan, wish), launch)
        study = self._places.make(call, plan, "study", f"{plan.name} planner")
        (Path(study.path) / PROPOSAL).unlink(missing_ok=True)
        plan = self._store.plans.update(
            plan.id, state="planning", corrections=0, detail="", since=time.time()
        )
        if agent := agent_in(self._store, study.id):
            self._agents.send(call, agent.id, prompt)
        else:
            call.progress(f"Starting {launch.name}")
            self._places.run_agent(call, study, launch, prompt, f"Plan: {plan.objective}")

    def attend(self, plan: PlanRecord) -> None:
        """Take the proposal once the planner's turn has ended."""
        agent, study = (
            agent_in(self._store, plan.study),
            self._store.worktrees.get(plan.study or ""),
        )
        if not (agent and study):
            self.give_up(plan, "The planner was not started.")
        elif not is_at_work(agent) and not lacks_detail(agent):
            try:
                proposed, notes = _read(Path(study.path) / PROPOSAL)
            except (OrcaError, OSError) as error:
                self._correct(plan, agent, str(error))
                return
            chosen = {item.name: item.agent for item in plan.items}
            self._store.plans.update(
                plan.id,
                state="draft",
                items=[replace(item, agent=chosen.get(item.name)) for item in proposed],
                notes=notes,
                since=time.time(),
            )

    def give_up(self, plan: PlanRecord, cause: str) -> None:
        state = "draft" if plan.items else "failed"
        self._store.plans.update(plan.id, state=state, detail=cause, since=time.time())

    def _correct(self, plan: PlanRecord, agent: AgentRecord, problem: str) -> None:
        if (status := status_of(agent)) != "done":
            how = f"failed. {agent.detail}" if status in FAILED else "was stopped."
            self.give_up(plan, f"The planner {how}".strip())
        elif plan.corrections >= MOST_CORRECTIONS:
            self.give_up(plan, f"The planner's tasks can't be used. {problem}")
        else:
            self._store.plans.update(plan.id, corrections=plan.corrections + 1)
            text = f"Your plan can't be used. {problem}\nWrite {PROPOSAL} again."
            # A program that has exited starts afresh, and knows nothing of the task.
            whole = f"{_briefing(plan, '')}\n\n{text}" if agent.process != "live" else text
            try:
                self._places.tell(agent, whole)
            except OrcaError as error:
                self.give_up(plan, f"{problem} The planner could not be told: {error}")
