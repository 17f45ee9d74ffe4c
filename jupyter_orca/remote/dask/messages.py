"""What the engine asks of a link, and a link of a worker."""

from typing import Literal, TypedDict

# In a program's arguments and variables, it stands for the job's folder on the worker.
PLACE = "@orca-job-folder@"
# How long a worker goes on without word from the link, and the link waits for its scheduler.
LEASE_SECONDS = 15 * 60

State = Literal["queued", "working", "lost", "unreachable"]
# The lane's files, and of its environment the installed packages and their commands.
Area = Literal["work", "packages", "scripts"]
LINK, FOLDER = "link", "folder"
# A file's mode and blob id, `[LINK, target]` or `[FOLDER, ""]`. None where it is gone.
Entries = dict[str, list[str] | None]
Listing = dict[Area, Entries]


class Transcript(TypedDict):
    """Where a CLI writes a session's transcript. `{}` in the pattern is its id."""

    variable: str
    usual_folder: str
    pattern: str


class Program(TypedDict):
    argv: list[str]
    argv_as_root: list[str]
    prompt: str
    # The prompt is its standard input. It is always in the file `prompt`.
    reads_prompt: bool
    # Where it runs, from the repository's root.
    folder: str
    # On top of the worker's own variables. None removes one.
    env: dict[str, str | None]
    limit: float | None
    transcript: Transcript | None
    # It is Codex, whose commands run in its sandbox.
    sandboxed: bool


class Files(TypedDict):
    """Where a job's files are on the engine's machine."""

    git_folder: str
    tree: str
    root: str
    # The environment whose installs go along, and the folder that they were made from.
    venv: str
    packages: str
    sources: str
    # The user's checkout, and the folders in it from which their Python imports.
    checkout: str
    import_folders: list[str]
    # The race's data as given, with its paths.
    frozen: str
    data: list[str]
    # The folder is a check's, and was made without the data.
    lacks_data: bool
    # Files of the base that the tree lacks.
    kept: list[str]
    # A holdout's files, which no worker keeps.
    withheld: list[str]
    # Links to data that the worker has to see under the same path, and to folders that it may.
    shared: list[str]
    caches: list[str]
    unsent: list[str]
    # The files that come back. None is all that have changed.
    returned: list[str] | None


class Job(TypedDict):
    id: str
    kind: Literal["agent", "check", "script"]
    # Its output and state go to a terminal. Otherwise the engine gets its state as JSON lines.
    relayed: bool
    resources: dict[str, float]
    # How often it may be started again after its worker was lost.
    retries: int
    program: Program
    files: Files
    # Files that its folder lacks, and that are in the repository's objects.
    stored: Entries
    # For `stdout`, `stderr`, `plots` and `transcript`, the file that gets it.
    copies: dict[str, str]
    # The preset whose events it prints.
    preset: str | None


class Order(TypedDict):
    """What a runner is to do. `listing` has the differences from the tree."""

    program: Program
    files: Files
    listing: Listing
    # The blobs that other jobs will need too, and that the worker keeps.
    common: list[str]


class Ending(TypedDict):
    """Without a `code`, the `cause` says why the program has no result."""

    code: int | None
    overdue: bool
    cause: str
