"""Decisions that tasks wait for."""

import re
import time

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.wording import listed
from jupyter_orca.orchestration.attempts import to_coordinator
from jupyter_orca.orchestration.mail import Mail
from jupyter_orca.orchestration.members import USER
from jupyter_orca.orchestration.tasks import UNSTARTED, Tasks, label
from jupyter_orca.store.runs import GateRecord
from jupyter_orca.store.tables import Store

_END = r"(?![\w-])"
YES = re.compile(
    r"(y|yes|yep|yeah|sure|ok|okay|approved?|accept(ed)?|confirm(ed)?|go$|go ahead|proceed"
    rf"|continue$|ship it|lgtm|looks good|true|ja|oui|sí|sim|да|是|はい|네){_END}",
    re.IGNORECASE,
)
NO = re.compile(
    r"(?i)(n|no|no-go|nope|nah|not|never|do not|don['\u2019]?t|false|reject(ed)?|deny|denied"
    r"|declined?|refused?|disapproved?|veto|cancel(l?ed)?|abort|stop|halt|hold|wait|later|skip"
    r"|block(ed)?|postpone|defer|revise|rework|redo|(request|needs) (changes|work)"
    rf"|nein|non|nee|nej|nie|não|нет|否|不|不要|いいえ|아니요){_END}"
)
NEGATION = re.compile(
    rf"(?i)\b(no|not|never|cannot|\w+n['\u2019]t|reject(ed)?|none|neither|nothing){_END}"
)
ONLY_YES = re.compile(rf"(?i)({YES.pattern}[\s,.!]*+)+((please|thanks)[.!]*)?")


def _words(text: str) -> str:
    return re.sub(r"^\W+", "", text)


def is_approval(answer: str, options: list[str]) -> bool:
    """A bare yes lets the task go on, and so does an offered choice. Other text is not guessed."""
    words = _words(answer)
    offered = answer.casefold() in map(str.casefold, options)
    if NO.match(words):
        return False
    if options and not offered:
        raise OrcaError(
            "invalid_argument",
            f"{answer!r} is not one of the options: {listed(options, 20)}. Choose one, answer no, "
            "or say with --approve or --no-approve whether the task may start.",
        )
    if YES.match(words) if offered else ONLY_YES.fullmatch(answer.strip(" \"'")):
        return True
    if any(YES.match(_words(option)) for option in options):
        return False
    if offered and words and not NEGATION.search(words):
        return True
    raise OrcaError(
        "ambiguous",
        f"{answer!r} is no plain yes or no. Say whether the task may start, with --approve or "
        '--no-approve, or in JupyterLab under "Answer…".',
    )


class Gates:
    def __init__(self, store: Store, tasks: Tasks, mail: Mail) -> None:
        self._store = store
        self._tasks = tasks
        self._mail = mail

    def add(self, gate: GateRecord) -> GateRecord:
        with self._store.transaction():
            task = self._store.tasks[gate.task]
            if task.status not in UNSTARTED:
                advice = "Stop its worker" if task.status == "dispatched" else "Reopen it"
                raise OrcaError("refused", f"{label(task)} is {task.status}. {advice} first.")
            self._store.gates.put(gate)
            self._store.tasks.update(task.id, gates=[*task.gates, gate.id])
            self._tasks.refresh(task.id)
            return gate

    def resolve(
        self, id: str, answer: str, approve: bool | None = None, agent: str | None = None
    ) -> GateRecord:
        """A no can be changed later. A yes can't, since the work may have begun."""
        store = self._store
        with store.transaction():
            gate = store.gates[id]
            if agent and agent != gate.decider:
                raise OrcaError("forbidden", f"Only the user may decide {id}, not an agent.")
            approved = is_approval(answer, gate.options) if approve is None else approve
            if (gate.resolution, gate.approved) == (answer, approved):
                return gate
            if gate.approved:
                raise OrcaError(
                    "conflict",
                    f'{id} was answered "{gate.resolution}" already. To hold its task again, stop '
                    "its worker or create another gate.",
                )
            # What the user has decided, no agent overrules.
            gate = store.gates.update(
                id, resolution=answer, approved=approved, resolved_at=time.time(), decider=agent
            )
            self._tasks.refresh(gate.task)
            if not agent and store.runs[gate.run].coordinator:
                self._tell_coordinator(gate)
            return gate

    def _tell_coordinator(self, gate: GateRecord) -> None:
        effect = "may go on" if gate.approved else "stays blocked"
        subject = f"{label(self._store.tasks[gate.task])} {effect}"
        body = f"{gate.question}\n{gate.resolution}"
        self._mail.post(to_coordinator(gate.run, gate.task, USER, "decision_gate", subject, body))
