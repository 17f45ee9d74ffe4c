"""What is stored of an agent."""

from typing import Literal

from msgspec import Struct

from jupyter_orca.api.results.agents import QuestionKind, Tokens
from jupyter_orca.api.results.common import Status, Trust
from jupyter_orca.store.records import Absence, Record


class Launch(Struct, frozen=True, kw_only=True):
    """How an agent is started: a preset's program, or a custom command with placeholders."""

    name: str
    preset: str | None
    command: list[str]
    trust: Trust
    model: str | None = None
    effort: str | None = None
    # The account's name, and the folder that the preset's `account_variable` is set to.
    account: str | None = None
    account_folder: str | None = None
    # Commands that it may run unasked: exactly, and with any arguments.
    allow_exact: list[str] = []
    allow: list[str] = []
    network: bool = False
    # The command comes from orca.yaml, so it runs only as approved.
    from_repository: bool = False


class AgentRecord(Record, frozen=True, kw_only=True):
    worktree: str
    launch: Launch
    started_at: float
    process: Literal["unborn", "live", "exited"] = "unborn"
    terminal: str | None = None
    exit_code: int | None = None
    # The last state that the program itself reported, and the dialogs it has open, by id.
    signal: str = ""
    dialogs: dict[str, str] = {}
    takes_paste: bool = False
    turn: Literal["none", "sent", "running"] = "none"
    turns_ended: int = 0
    turn_ended_at: float | None = None
    # The numbers of the turns that failed, and of those that a cell's `send` began, by its key.
    failed_turns: list[int] = []
    keyed_turns: dict[str, int] = {}
    outcome: Status = "idle"
    detail: str = ""
    rate_limited: bool = False
    stopping: bool = False
    queue: list[str] = []
    # What was in the queue when it crashed. It is queued again when the agent goes on.
    unsent: list[str] = []
    # A prompt is in its input box, and Enter is still to be pressed.
    pasted: bool = False
    # How many prompts have been typed in. It names the steps that must not be repeated.
    typed: int = 0
    session: str | None = None
    resumable: bool = False
    transcript: str | None = None
    # Every transcript that it has had, oldest first, and what they add up to.
    transcripts: list[str] = []
    tokens: Tokens | None = None
    # The start of its first prompt, and of its latest reply.
    task: str = ""
    last_message: str = ""
    # More of the first prompt, for an agent that takes over.
    prompt: str = ""
    # Goes up with each dialog and each answer, so that an answer fits only what the user saw.
    asked: int = 0
    # The tool call that a hook last announced.
    action: str = ""
    dialog_kinds: dict[str, QuestionKind] = {}
    choices: list[str] = []
    since: float | None = None
    # `signal` is our own reading of its output.
    guess: bool = False
    # The user asked for the turn to end.
    interrupted: bool = False
    # Its process ended before its turn did.
    cut_short: bool = False
    # Its process has loaded an old conversation, and has had no prompt yet.
    resuming: bool = False
    # Its process is to be ended, and a new one given the queue.
    restarting: bool = False
    # Between two processes, as when it changes accounts. Nothing starts it meanwhile.
    held: bool = False
    # Goes up when its conversation changes.
    revision: int = 0
    # Its HOME and its account variable at the last launch, and that variable as its first
    # caller had it, empty if unset.
    home: str | None = None
    config_folder: str | None = None
    usual_folder: str | None = None
    # Its next turn waits until the queue has a place for it, and why there is none.
    queued: bool = False
    queue_reason: str = ""
    # Another engine runs it on this host, and knows its state. Its requests are sent there.
    guest: bool = False
    absence: Absence | None = None
    # Its process takes one prompt and no input, and its exit ends the turn.
    headless: bool = False
    stalled: bool = False
    unread: bool = False
    # Of the cells' calls that started it or sent it a prompt.
    keys: list[str] = []
