"""Operations on automations: prompts, races and recipes on a schedule."""

from typing import Annotated, Literal

from jupyter_orca.api.declaration import Flag, Operation
from jupyter_orca.api.operations.common import Data, HostName, RepoFolder, StepKey, Timeout
from jupyter_orca.api.results.automations import Automation, AutomationRun
from jupyter_orca.api.results.common import Text, Trust

AutomationId = Annotated[str, "The automation's name or id"]


class Settings:
    """The arguments that creating and editing share."""

    prompt: Annotated[str | None, "The task"] = None
    provider: Annotated[str | None, "The agent that gets the prompt (default: as configured)"] = (
        None
    )
    trigger: Annotated[
        str | None, "hourly, daily, weekdays, weekly, five cron fields or an RRULE"
    ] = None
    time: Annotated[str | None, "HH:MM, for a preset (default: 09:00; hourly: on the hour)"] = None
    day: Annotated[
        str | None, "For weekly: a day's name, or 0 to 6 from Sunday (default: Monday)"
    ] = None
    timezone: Annotated[str | None, "Such as Europe/Berlin (default: this machine's)"] = None
    schedule: Annotated[str | None, "Another name for `trigger`"] = None
    enabled: Annotated[bool | None, "Run it on its schedule, as a new one does"] = None
    disabled: Annotated[bool, "Run it only when asked"] = False
    missed_run_grace_minutes: Annotated[
        float | None, "How late a run that was missed may be made up (default: 720)"
    ] = None
    max_backlog: Annotated[
        int | None, "Skip runs while so many still have worktrees (default: 30)"
    ] = None
    precheck: Annotated[
        str | None, "A shell command; unless it exits with 0, the run is skipped"
    ] = None
    precheck_timeout: Annotated[float | None, "Seconds for it (default: 60; at most 600)"] = None
    agents: Annotated[
        list[str] | None, "Race these agents, or give them the recipe's tasks", Flag("agent")
    ] = None
    check: Annotated[str | None, "The check of a race or a recipe"] = None
    minimize: Annotated[str | None, "The race's metric, lowest first"] = None
    maximize: Annotated[str | None, "The race's metric, highest first"] = None
    protect: Annotated[
        list[str] | Literal[""] | None, "Paths that the check takes from your files"
    ] = None
    recipe: Annotated[str | None, "A recipe to run in place of a prompt: its name or file"] = None
    inputs: Annotated[
        dict[str, str] | None, "The values that the recipe asks for", Flag("input")
    ] = None
    model: Annotated[str | None, "The provider's model"] = None
    effort: Annotated[str | None, "How hard the provider's model thinks"] = None
    account: Annotated[str | None, "The provider's account"] = None
    trust: Annotated[
        Trust | Literal[""] | None, "What agents may do unasked (default: auto-edit)"
    ] = None
    allow: Annotated[list[str] | None, "Commands that agents may run unasked"] = None
    network: Annotated[bool | None, "Let agents use the network unasked"] = None
    data: Data = None
    workspace: Annotated[str | None, "A worktree for every run (default: a new one each time)"] = (
        None
    )
    workspace_mode: Annotated[
        Literal["new-per-run", "existing"] | None, "`existing` needs `workspace`"
    ] = None
    base_branch: Annotated[
        str | None, "What new worktrees start from; origin/NAME is fetched first"
    ] = None
    host: HostName = None
    reuse_session: Annotated[bool, "In a `workspace`, go on in the last run's conversation"] = False
    fresh_session: Annotated[bool, "Begin a new conversation each time, as a new one does"] = False


class CreateAutomation(
    Operation[Automation], Settings, operation="automations.create", access="execute"
):
    """Run a prompt, a race or a recipe on a schedule."""

    name: Annotated[str, "Its name, after which its worktrees are named"]
    repo: RepoFolder = None


class EditAutomation(
    Operation[Automation], Settings, operation="automations.edit", access="execute"
):
    """Change what is given; empty text removes a setting."""

    id: AutomationId
    name: Annotated[str | None, "A new name"] = None
    take_environment: Annotated[bool, "Give it your present Python and variables"] = False


class ListAutomations(Operation[list[Automation]], operation="automations.list", access="read"):
    """List the repository's automations, or outside a repository all of them."""

    repo: RepoFolder = None
    everywhere: Annotated[bool, "Those of all repositories"] = False


class ShowAutomation(Operation[Automation], operation="automations.show", access="read"):
    """Show an automation's settings, its next times and its last run."""

    id: AutomationId


class RemoveAutomation(Operation[Text], operation="automations.remove", access="execute"):
    """Remove an automation and its history. What it started goes on, and its worktrees stay."""

    id: AutomationId


class RunAutomation(Operation[AutomationRun], operation="automations.run", access="execute"):
    """Run an automation now, without its precheck."""

    id: AutomationId
    key: StepKey = None


class WaitForAutomation(Operation[AutomationRun], operation="automations.wait", access="read"):
    """Wait until a run of an automation is over or needs you."""

    id: Annotated[str, "The run's id"]
    timeout: Timeout = None


class ListAutomationRuns(
    Operation[list[AutomationRun]], operation="automations.runs", access="read"
):
    """List the latest runs, newest first."""

    id: Annotated[str | None, "Only this automation's (default: all in the repository)"] = None
