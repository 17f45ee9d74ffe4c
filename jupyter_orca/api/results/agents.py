"""Results about agents."""

from typing import Literal, NotRequired, TypedDict

from jupyter_orca.api.results.common import Status, Trust

QuestionKind = Literal["permission", "question", "other"]


class AgentChoice(TypedDict):
    """An agent that can be asked for by name. It can't be held to less than `least_trust`.

    `efforts` is empty if it takes none, and `accounts` is null if it can't have any.
    """

    name: str
    label: str
    installed: bool
    least_trust: Trust
    efforts: list[str]
    accounts: list[str] | None


class Question(TypedDict):
    """A dialog that an agent shows. `id` is new for each one.

    If it is `answerable`, a permission takes approve or deny, and a question one of its `choices`,
    a text or deny. Any other has to be answered in the terminal.
    """

    id: str
    text: str
    kind: QuestionKind
    choices: list[str]
    answerable: bool


def how_to_answer(agent: str, question: Question) -> str:
    if not question["answerable"]:
        return "Answer in its terminal."
    asked = "--choice N (or --text T)" if question["choices"] else "--text T"
    way = "--approve (or --deny)" if question["kind"] == "permission" else asked
    return f"Answer with: jupyter-orca agent answer --id {agent} --question {question['id']} {way}"


class Tokens(TypedDict):
    """`input` includes `cached`. `cost` is in dollars, if it is known."""

    input: int
    cached: int
    output: int
    cost: float | None


class Agent(TypedDict):
    """A CLI in a terminal. `detail` is what it is doing or asking, or its last message.

    `since` is when the status began, and `guess` says that the CLI did not report it.
    `revision` goes up when its conversation changes. `worktree_name` is given in a list.
    """

    id: str
    name: str
    status: Status
    detail: str
    terminal: str | None
    worktree: str
    exit_code: int | None
    started_at: float
    running: bool
    task: str
    last_message: str
    question: Question | None
    since: float
    guess: bool
    stalled: bool
    unread: bool
    can_resume: bool
    model: str | None
    effort: str | None
    account: str | None
    tokens: Tokens | None
    revision: int
    worktree_name: NotRequired[str]
