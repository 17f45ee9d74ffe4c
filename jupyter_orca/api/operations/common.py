"""Arguments that several operations share."""

from typing import Annotated

from jupyter_orca.api.declaration import Flag
from jupyter_orca.api.results.common import DataMode, Trust

RepoFolder = Annotated[
    str | None, "A folder in the repository, or its OWNER/NAME (default: the working folder)"
]
WorktreeName = Annotated[str, "The worktree's name, id or path; a lane is RACE/LANE"]
TrustLevel = Annotated[Trust | None, "What agents may do unasked (default: auto-edit)"]
Timeout = Annotated[float | None, "Give up after this many seconds"]
Data = Annotated[
    list[str] | dict[str, DataMode] | None,
    "Files or folders to provide, each optionally with a mode: PATH=copy, =mount or =link",
]
Commit = Annotated[bool, "Commit the change if the files it touches had no uncommitted edits"]
HostName = Annotated[str | None, "The SSH host or cluster to run on (default: this machine)"]
StepKey = Annotated[
    str | None,
    "Identifies the calling cell's call; with the same key again nothing is done",
    Flag(None),
]
