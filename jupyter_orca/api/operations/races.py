"""Operations on races."""

from typing import Annotated, Literal, NotRequired, TypedDict

from jupyter_orca.api.declaration import Flag, Operation
from jupyter_orca.api.operations.common import (
    Commit,
    Data,
    HostName,
    RepoFolder,
    StepKey,
    Timeout,
    TrustLevel,
)
from jupyter_orca.api.operations.merges import Drop, Edit, Resolve, Take
from jupyter_orca.api.results.common import Nothing, Text, Trust
from jupyter_orca.api.results.races import Plot, Race, SentPrompt

RaceName = Annotated[str, "The race's name or id"]
LaneName = Annotated[str, "The lane's name"]
LaneOrBaseline = Annotated[str, "The lane's name, or baseline"]
OfHoldout = Annotated[bool, "Of the holdout, instead of the check"]


class Entrant(TypedDict):
    """A lane with settings of its own. Its `prompt` is added to the race's."""

    agent: str
    name: NotRequired[str]
    model: NotRequired[str]
    prompt: NotRequired[str]
    trust: NotRequired[Trust]
    effort: NotRequired[str]
    account: NotRequired[str]
    threads: NotRequired[int]
    gpu: NotRequired[str | int]
    host: NotRequired[str]
    resources: NotRequired[dict[str, float]]


class StartRace(Operation[Race], operation="race.start", access="execute"):
    """Give one prompt to several agents, each in its own copy of your current files."""

    prompt: Annotated[str, "The task; it may be, or start with, a ticket's link"]
    agents: Annotated[
        list[str | Entrant],
        "One agent per lane, optionally with settings: codex:model=M,effort=high",
        Flag("agent"),
    ] = []
    check: Annotated[
        str | None,
        "A shell command or notebook that scores a lane; its last line may be JSON with metrics",
    ] = None
    minimize: Annotated[str | None, "The metric that ranks lanes, lowest first"] = None
    maximize: Annotated[str | None, "The metric that ranks lanes, highest first"] = None
    data: Data = None
    protect: Annotated[
        list[str] | None, "Paths that the check takes from your files (default: those it names)"
    ] = None
    name: Annotated[str | None, "The race's name (default: from the prompt)"] = None
    trust: TrustLevel = None
    allow: Annotated[list[str], "Commands that agents may run unasked, besides the check"] = []
    network: Annotated[bool, "Let agents use the network unasked"] = False
    env: Annotated[
        dict[str, str | None],
        "Variables for agents and checks; {lane} and {slug} expand, None removes",
    ] = {}
    check_timeout: Annotated[float, "Seconds after which a check fails"] = 3600
    repo: RepoFolder = None
    origin: Annotated[
        str | None, "The calling notebook or script; a repeated call attaches", Flag(None)
    ] = None
    criteria: Annotated[list[str] | str, "Acceptance criteria, which every lane is given"] = []
    metrics_file: Annotated[str | None, "The JSON file that the check writes its metrics to"] = None
    repeats: Annotated[int, "Run each check this often; a lead within the noise is a tie"] = 1
    max_checks: Annotated[
        int | None, "How many of the race's checks may run at once (default: 1; on a cluster, all)"
    ] = None
    holdout: Annotated[
        str | None, "A second check, which agents never see; lanes lack the files that it names"
    ] = None
    holdout_data: Annotated[list[str], "More files or folders that only the holdout gets"] = []
    time_limit: Annotated[
        float | None, "Seconds that a lane may spend on a prompt; then it is stopped and scored"
    ] = None
    token_limit: Annotated[int | None, "Tokens that a lane may spend on a prompt, likewise"] = None
    max_parallel: Annotated[int | None, "How many lanes may run at once; others are queued"] = None
    threads: Annotated[int | None, "Threads for each lane's and check's numeric libraries"] = None
    gpus: Annotated[list[str | int], "GPUs to share out, one to a lane; `none` hides them"] = []
    context: Annotated[dict[str, str], "Named descriptions, as of variables, for the prompt"] = {}
    context_files: Annotated[
        list[str], "Files that lanes get in .orca-context, where git doesn't see them"
    ] = []
    strip_outputs: Annotated[bool, "Give lanes your notebooks without their saved outputs"] = False
    rounds: Annotated[
        int, "Start new lanes from the best one, up to this many rounds, while the score improves"
    ] = 1
    tags: Annotated[
        list[str], "Kinds of task that the race counts as in the history", Flag("tag")
    ] = []
    host: HostName = None
    check_host: Annotated[
        str | None, "The SSH host or cluster for all checks (default: where each lane runs)"
    ] = None
    resources: Annotated[dict[str, float], "What each lane needs of a cluster, such as GPU=1"] = {}
    cluster: Annotated[
        str | None, "A Dask scheduler's address or file; in Python also a Client or a cluster"
    ] = None
    cluster_for: Annotated[
        Literal["lanes", "checks"], "What runs on the cluster: agents and checks, or checks alone"
    ] = "lanes"
    cluster_retries: Annotated[
        int | None, "How often a turn is run again after its worker was lost (default: 1)"
    ] = None


class RaceAgain(Operation[Race], operation="race.again", access="execute"):
    """Start another race like this one, from your current files."""

    race: RaceName
    name: Annotated[str | None, "The new race's name (default: this one's, with a number)"] = None
    key: StepKey = None


class ListRaces(Operation[list[Race]], operation="race.list", access="read"):
    """List the repository's races, or outside a repository all of them."""

    repo: RepoFolder = None


class ShowRace(Operation[Race], operation="race.show", access="read"):
    """Show a race's scoreboard. A lane whose files have changed is checked again."""

    race: RaceName


class WaitForRace(Operation[Race], operation="race.wait", access="read"):
    """Wait until every lane is scored, failed or stopped. Progress says who needs you."""

    race: RaceName
    timeout: Timeout = None


class SendToLane(Operation[Race], operation="race.send", access="execute"):
    """Give a lane another prompt. It is scored again when that turn ends."""

    race: RaceName
    lane: LaneName
    text: Annotated[str, "The prompt"]
    key: StepKey = None


class ReadCheckLog(Operation[Text], operation="race.log", access="read"):
    """Show what the latest check printed."""

    race: RaceName
    lane: LaneOrBaseline
    holdout: OfHoldout = False


class ListPlots(Operation[list[Plot]], operation="race.plots", access="read"):
    """List the plots that a notebook drew as the latest check."""

    race: RaceName
    lane: LaneOrBaseline
    holdout: OfHoldout = False


class ListPrompts(Operation[list[SentPrompt]], operation="race.prompts", access="read"):
    """Show exactly what the race sent to its agents, oldest first for each lane."""

    race: RaceName
    lane: Annotated[str | None, "Only this lane's"] = None


class PickLane(Operation[Race], operation="race.pick", access="execute"):
    """Land a lane's change in your checkout and move all lanes to the trash."""

    race: RaceName
    lane: LaneName
    commit: Commit = True
    take: Take = None
    drop: Drop = None
    resolve: Resolve = None
    edit: Edit = None


class CollectArtefacts(Operation[Race], operation="race.collect", access="execute"):
    """Copy to you the picked lane's ignored files and new data. Nothing is overwritten."""

    race: RaceName


class UndoRace(Operation[Race], operation="race.undo", access="execute"):
    """Take back a pick or a discard: reverse what was landed and restore the lanes."""

    race: RaceName


class StopRace(Operation[Race], operation="race.stop", access="write"):
    """Stop the agents and checks of a race, or of one lane. Their files stay."""

    race: RaceName
    lane: Annotated[str | None, "Stop only this lane"] = None


class DiscardRace(Operation[Race], operation="race.discard", access="execute"):
    """Stop a race and move its lanes to the trash."""

    race: RaceName


class DeleteRace(Operation[Nothing], operation="race.delete", access="execute"):
    """Delete for good what is kept of a race whose lanes were emptied from the trash."""

    race: RaceName
