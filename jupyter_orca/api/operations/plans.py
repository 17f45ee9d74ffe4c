"""Operations that split an objective into tasks, and merge what comes of them."""

from typing import Annotated

from jupyter_orca.api.declaration import Flag, Operation
from jupyter_orca.api.operations.common import Data, HostName, RepoFolder, Timeout, TrustLevel
from jupyter_orca.api.operations.merges import Edit
from jupyter_orca.api.results.common import Text
from jupyter_orca.api.results.landings import Choice, Conflict
from jupyter_orca.api.results.plans import Plan, PlanBrief, Proposal, Recipe, RunBoard

PlanName = Annotated[str, "The plan's name or id, or the id of any run"]
TaskName = Annotated[str, "The task's name or id"]
Workers = Annotated[
    list[str], "The agents that take the tasks in turn (default: as configured)", Flag("agent")
]
Check = Annotated[
    str | None, "A command or notebook to run after each merge (default: the configured check)"
]
Protect = Annotated[
    list[str] | None, "Files that the check takes from your version (default: as for a race)"
]
Name = Annotated[str | None, "Its name. The same name again gives the same plan"]
Origin = Annotated[str | None, "The calling notebook, by which a repeat is known", Flag(None)]


class CreatePlan(Operation[Plan], operation="plan.create", access="execute"):
    """Have a planner agent split an objective into tasks, for you to edit and start."""

    objective: Annotated[str, "What is to be achieved"]
    agents: Workers = []
    check: Check = None
    planner: Annotated[str | None, "The agent that plans (default: the first of `agents`)"] = None
    trust: TrustLevel = None
    protect: Protect = None
    data: Data = None
    name: Name = None
    host: HostName = None
    repo: RepoFolder = None
    origin: Origin = None


class ListPlans(Operation[list[PlanBrief]], operation="plan.list", access="read"):
    """List the repository's plans, and its runs that have none."""

    repo: RepoFolder = None


class ShowPlan(Operation[Plan], operation="plan.show", access="read"):
    """Show a plan's or a run's tasks, their merges, and what waits for you."""

    plan: PlanName


class WaitForPlan(Operation[Plan], operation="plan.wait", access="read"):
    """Wait until the tasks are proposed or, once started, until it needs you or is over."""

    plan: PlanName
    timeout: Timeout = None


class EditPlan(Operation[Plan], operation="plan.edit", access="write"):
    """Add, change or remove a task of a plan that hasn't started, or replace them all."""

    plan: PlanName
    task: Annotated[str | None, "The task's name. One that isn't there is added"] = None
    spec: Annotated[str | None, "What its worker is to do"] = None
    title: Annotated[str | None, "A few words for the graph"] = None
    needs: Annotated[list[str] | None, "The names of the tasks that come first"] = None
    agent: Annotated[str | None, "The agent that must take it; empty means any"] = None
    remove: Annotated[bool, "Remove it. Those that needed it then need what it needed"] = False
    file: Annotated[str | None, "A YAML or JSON file whose `tasks` replace all"] = None
    tasks: Annotated[list[Proposal] | None, "Tasks that replace all", Flag(None)] = None


class RevisePlan(Operation[Plan], operation="plan.revise", access="execute"):
    """Have the planner propose the tasks again."""

    plan: PlanName
    text: Annotated[str, "What to change"] = ""
    key: Annotated[str | None, "A call with the key of an earlier one does nothing", Flag(None)] = (
        None
    )


class StartPlan(Operation[Plan], operation="plan.start", access="execute"):
    """Start a plan's tasks from your files as they are. It starts only once."""

    plan: PlanName
    resume: Annotated[bool, "Go on with one that was stopped"] = False


class MergePlan(Operation[Plan], operation="plan.integrate", access="execute"):
    """Merge a run's results in dependency order, or go on after a conflict or a failed check."""

    plan: PlanName
    check: Check = None
    protect: Protect = None
    resolve: Annotated[
        dict[str, Choice] | None,
        "Settle conflicts, by path or by id from `plan conflicts`: yours (what is merged so far), "
        "theirs (the task's) or both",
    ] = None
    edit: Edit = None
    accept: Annotated[bool, "Go on although the check fails"] = False
    fix: Annotated[bool, "Have an agent repair what fails the check, and check again"] = False


class SkipTask(Operation[Plan], operation="plan.skip", access="execute"):
    """Leave a task out of the merged result, with those that build on it."""

    plan: PlanName
    task: TaskName


class RetryTask(Operation[Plan], operation="plan.retry", access="execute"):
    """Try a failed task again, or ask a declined gate again."""

    plan: PlanName
    task: TaskName


class ListPlanConflicts(Operation[list[Conflict]], operation="plan.conflicts", access="write"):
    """Show the conflicts that hold up a run's merging."""

    plan: PlanName


class ReadPlanLog(Operation[Text], operation="plan.log", access="read"):
    """Show the output of the latest check of a run's merged results."""

    plan: PlanName


class StopPlan(Operation[Plan], operation="plan.stop", access="write"):
    """Stop the planner, the workers and the merging. All files stay."""

    plan: PlanName


class DiscardPlan(Operation[Plan], operation="plan.discard", access="execute"):
    """Stop a plan or a run, and move the worktrees that were made for it to the trash."""

    plan: PlanName


class DrawRun(Operation[RunBoard], operation="plan.board", access="read", internal=True):
    """Draw the parts of a run's view."""

    plan: PlanName
    columns: Annotated[int, "The most tasks that fit side by side"] = 5


class ListRecipes(Operation[list[Recipe]], operation="recipe.list", access="read"):
    """List the recipes: those shipped, your own, and the repository's."""

    repo: RepoFolder = None


class RunRecipe(Operation[Plan], operation="recipe.run", access="execute"):
    """Start the tasks and gates of a recipe."""

    recipe: Annotated[str, "Its name, or the path of its file"]
    inputs: Annotated[dict[str, str], "The values that it asks for", Flag("input")] = {}
    agents: Workers = []
    check: Check = None
    trust: TrustLevel = None
    protect: Protect = None
    start: Annotated[bool, "Start at once, without a chance to edit the tasks"] = True
    data: Data = None
    name: Name = None
    host: HostName = None
    repo: RepoFolder = None
    origin: Origin = None
