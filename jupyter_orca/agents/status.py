"""What an agent's record says about it. machine.py is what changes the record."""

import hashlib

from jupyter_orca.agents.adapters import adapter_of
from jupyter_orca.agents.presets import preset_of
from jupyter_orca.api.results.agents import Agent, Question
from jupyter_orca.api.results.common import Status
from jupyter_orca.store.agents import AgentRecord

DETAIL_LIMIT = 600
QUESTION_LIMIT = 4000
# The ids of dialogs: the program's main one, and those that we find on its screen.
ROOT = ""
ON_SCREEN = "screen"
LIMIT = "screen/limit"
UNDER_WAY: tuple[Status, ...] = ("queued", "starting", "working")
FAILED: tuple[Status, ...] = ("failed", "rate_limited")
AWAITING_SETUP = "Waiting for the setup script."


def status_of(agent: AgentRecord) -> Status:
    if agent.held or agent.restarting:
        return "starting"
    if agent.queued and agent.process == "unborn":
        return "queued"
    if agent.dialogs:
        return "rate_limited" if LIMIT in agent.dialogs else "needs_you"
    unready = agent.process == "live" and agent.launch.preset and not agent.signal
    if agent.process == "unborn" or (unready and agent.turn != "running"):
        return "starting"
    if agent.turn != "none" or agent.queue:
        return "working"
    if _is_unexplained(agent) and agent.process == "live" and adapter_of(agent.launch).failure:
        return "working"  # until its transcript has told a limit from an error
    if agent.queued:
        return "queued"
    return "rate_limited" if agent.outcome == "failed" and agent.rate_limited else agent.outcome


def agent_view(agent: AgentRecord) -> Agent:
    status, detail = status_of(agent), next(filter(None, agent.dialogs.values()), agent.detail)
    if status == "queued" and agent.queue_reason:
        detail = agent.queue_reason
    # A turn that is known to have ended stays so. Of any other state we can't be sure.
    if agent.absence and status in (*UNDER_WAY, "needs_you"):
        status, detail = agent.absence.status, agent.absence.detail
    return Agent(
        id=agent.id,
        name=agent.launch.name,
        status=status,
        detail=detail[:DETAIL_LIMIT],
        terminal=agent.terminal,
        worktree=agent.worktree,
        exit_code=agent.exit_code,
        started_at=agent.started_at,
        running=agent.process == "live",
        task=agent.task,
        last_message=agent.last_message,
        question=question_of(agent),
        since=agent.since or agent.turn_ended_at or agent.started_at,
        guess=agent.guess or ON_SCREEN in agent.dialogs,
        stalled=agent.stalled,
        unread=agent.unread,
        can_resume=has_conversation(agent) and is_stuck(agent),
        model=agent.launch.model,
        effort=agent.launch.effort,
        account=agent.launch.account,
        tokens=agent.tokens,
        revision=agent.revision,
    )


def question_of(agent: AgentRecord) -> Question | None:
    if status_of(agent) != "needs_you" or agent.absence:
        return None
    dialog, text = next(iter(agent.dialogs.items()))
    kind, preset = agent.dialog_kinds.get(dialog, "other"), preset_of(agent.launch)
    choices = agent.choices if kind == "question" else []
    has_keys = not preset or bool(preset.approve and (kind == "permission" or choices))
    # Without white space, which changes with the terminal's width.
    identity = "".join([agent.id, str(agent.asked), *text.split()])
    return Question(
        id=hashlib.sha256(identity.encode()).hexdigest()[:8],
        text=text,
        kind=kind,
        choices=choices,
        answerable=kind != "other" and has_keys and not lacks_detail(agent),
    )


def has_conversation(agent: AgentRecord) -> bool:
    preset = preset_of(agent.launch)
    return bool(agent.resumable and agent.session and preset and preset.resume)


def is_stuck(agent: AgentRecord) -> bool:
    """It has ended, stalled or failed, and nothing is about to start it again."""
    if agent.process == "exited":
        return status_of(agent) not in UNDER_WAY
    return agent.stalled or status_of(agent) in FAILED


def takes_prompt(agent: AgentRecord) -> bool:
    """Never at a dialog: the Enter after a paste would answer it."""
    if agent.process != "live" or agent.dialogs or agent.stopping or agent.headless:
        return False
    if agent.held or agent.restarting or agent.absence:
        return False
    if agent.signal:
        return agent.turn == "none" and agent.signal in ("idle", "done", "error")
    # A custom program that reports nothing can't be waited for.
    return not agent.launch.preset


def awaits_enter(agent: AgentRecord) -> bool:
    """A dialog that has opened since the paste is the user's to answer first."""
    return agent.pasted and agent.process == "live" and not (agent.dialogs or agent.absence)


def is_stuck_at_limit(agent: AgentRecord) -> bool:
    """Only a new process can take a prompt."""
    preset = preset_of(agent.launch)
    limited = LIMIT in agent.dialogs or (agent.turn == "none" and agent.rate_limited)
    return bool(preset and preset.sticks_at_limit) and agent.process == "live" and limited


def lacks_detail(agent: AgentRecord) -> bool:
    if agent.dialogs:
        return not any(agent.dialogs.values())
    return _is_unexplained(agent)


def _is_unexplained(agent: AgentRecord) -> bool:
    at_rest = agent.turn == "none" and not agent.queue and agent.process != "unborn"
    return at_rest and agent.outcome == "failed" and not agent.detail


def is_unheard(agent: AgentRecord) -> bool:
    """It should be reporting that it has started, or has taken its prompt, and hasn't."""
    waiting = agent.turn == "sent" or (agent.launch.preset is not None and not agent.signal)
    return agent.process == "live" and waiting


def is_guessed(agent: AgentRecord) -> bool:
    """Its status has to come from its output."""
    preset = preset_of(agent.launch)
    return agent.guess or bool(preset and preset.reports != "signals" and not agent.signal)


def is_wordless(agent: AgentRecord) -> bool:
    """A custom program that reports nothing. It works until it exits."""
    return agent.process == "live" and not agent.launch.preset and not agent.signal


def awaits_setup(agent: AgentRecord) -> bool:
    return agent.process == "unborn" and agent.detail == AWAITING_SETUP
