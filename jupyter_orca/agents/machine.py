"""The state machine. Reports, hooks, titles and readings of the screen all become signals."""

import re
from typing import Any

from msgspec.structs import replace

from jupyter_orca.agents.catalog import has_placeholder
from jupyter_orca.agents.presets import preset_of
from jupyter_orca.agents.status import (
    DETAIL_LIMIT,
    FAILED,
    LIMIT,
    ON_SCREEN,
    QUESTION_LIMIT,
    ROOT,
    UNDER_WAY,
    status_of,
)
from jupyter_orca.api.results.agents import QuestionKind
from jupyter_orca.api.results.common import Status
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.terminals.events import Exited, HookEvent, PasteReady, StatusSignal, TerminalEvent

# Sources of signals, beside the program's own reports.
TITLE = "title"
GUESS = "guess"
RATE_LIMIT = "rate_limit"
INTERRUPTED = "Interrupted"
LIMIT_WORDS = re.compile(r"(?i)\b429\b|(?:usage|rate).?limit|hit your .{0,30}limit|quota")
# It goes on the command line that resumes the conversation.
SESSION = re.compile(r"\w[\w.-]*")
KINDS: dict[str, QuestionKind] = {"permission": "permission", "question": "question"}


def stamped(old: AgentRecord, new: AgentRecord, time: float) -> AgentRecord:
    """The new record, with when its status began and whether that is news to the user."""
    status = status_of(new)
    again = status in ("done", *FAILED) and new.turns_ended != old.turns_ended
    if status == status_of(old) and not again:
        return new
    news = status in ("needs_you", "done", *FAILED)
    return replace(new, since=time, unread=news, stalled=False)


def begin_turn(agent: AgentRecord) -> AgentRecord:
    silent = not agent.launch.preset and not agent.signal
    return replace(
        agent,
        turn="running" if silent else "sent",
        detail="",
        rate_limited=False,
        interrupted=False,
        cut_short=False,
        resuming=False,
    )


def end_turn(agent: AgentRecord, outcome: Status, time: float) -> AgentRecord:
    return replace(
        agent,
        turn="none",
        outcome=outcome,
        dialogs={},
        dialog_kinds={},
        interrupted=False,
        turns_ended=agent.turns_ended + 1,
        turn_ended_at=time,
        failed_turns=agent.failed_turns + [agent.turns_ended + 1] * (outcome == "failed"),
    )


def with_dialog(agent: AgentRecord, id: str, text: str, kind: str = "") -> AgentRecord:
    if len(text) >= QUESTION_LIMIT:
        # Nobody should approve here what they can't read here.
        text, kind = f"{text[:QUESTION_LIMIT]}…", ""
    kinds = {other: known for other, known in agent.dialog_kinds.items() if other in agent.dialogs}
    return replace(
        agent,
        dialogs=agent.dialogs | {id: text},
        dialog_kinds=kinds | {id: KINDS.get(kind, "other")},
    )


def without_dialogs(agent: AgentRecord, *ids: str) -> AgentRecord:
    return replace(agent, dialogs={id: text for id, text in agent.dialogs.items() if id not in ids})


def after_event(agent: AgentRecord, event: TerminalEvent) -> AgentRecord:
    if isinstance(event, StatusSignal):
        return _after_title(agent, event) if event.source == TITLE else _after_signal(agent, event)
    if isinstance(event, HookEvent):
        return _after_hook(agent, event)
    if isinstance(event, Exited):
        return replace(agent, queue=event.unread + agent.queue)
    return replace(agent, takes_paste=True) if isinstance(event, PasteReady) else agent


def after_exit(agent: AgentRecord, code: int | None, time: float) -> AgentRecord:
    """`code` is None if the terminal was lost, as by a reboot."""
    ended = replace(agent, process="exited", exit_code=code, dialogs={}, stalled=False)
    if agent.held or (agent.restarting and not agent.stopping):
        return replace(ended, turn="none", restarting=False, cut_short=agent.turn != "none")
    busy = status_of(agent) in (*UNDER_WAY, "needs_you")
    outcome, detail = agent.outcome, agent.detail
    if agent.stopping or (agent.interrupted and busy):
        outcome, detail = "stopped", "" if busy else detail
    elif code is None and busy:
        outcome, detail = "failed", "Its terminal was lost. Resume it, or send it a prompt."
    elif agent.headless and busy:
        outcome = "failed" if code else "done"
        ended = replace(ended, rate_limited=bool(code and LIMIT_WORDS.search(detail)))
    elif code and (busy or not agent.launch.preset):
        outcome, detail = "failed", ""
    elif busy and not agent.launch.preset:
        outcome = "done"
    elif busy or outcome == "idle":
        outcome = "stopped"
    if busy:
        ended = end_turn(ended, outcome, time)
    # Prompts that were waiting go to a new process, but never into a loop of crashes. A command
    # with a placeholder can't loop, since each run uses one up.
    again = outcome == "failed" and code is not None and has_placeholder(agent.launch.command)
    return replace(
        ended,
        outcome=outcome,
        detail=detail,
        last_message=(detail if busy and outcome == "done" else "") or agent.last_message,
        queue=agent.queue if outcome == "done" or again else [],
        unsent=agent.unsent + agent.queue if outcome == "failed" and not again else agent.unsent,
        cut_short=agent.turn != "none" and outcome != "done",
        guess=agent.guess and outcome == agent.outcome and not busy,
        restarting=False,
    )


def _after_title(agent: AgentRecord, signal: StatusSignal) -> AgentRecord:
    preset = preset_of(agent.launch)
    if not preset or preset.reports != "titles":
        return agent
    if signal.state != "idle":
        return _after_signal(agent, signal)
    # A title doesn't say how the turn ended, so it stays open until the screen has been read.
    return replace(without_dialogs(agent, ROOT), signal="idle", guess=False)


def _after_signal(agent: AgentRecord, signal: StatusSignal) -> AgentRecord:
    message = signal.message[:DETAIL_LIMIT]
    agent = without_dialogs(agent, signal.id, ON_SCREEN, LIMIT)
    if signal.state == "blocked":
        preset = preset_of(agent.launch)
        # A hook may have given the question already, but the screen is surer where we can read it.
        hinted = agent.turn == "running" and not (preset and preset.screens.question)
        text = _in_full(signal.message, agent.action) or (agent.detail if hinted else "")
        kind = "" if preset and text.endswith("…") else signal.kind
        agent = replace(with_dialog(agent, signal.id, text, kind), asked=agent.asked + 1)
    if signal.id != ROOT:
        return agent
    agent = without_dialogs(agent, *(id for id in agent.dialogs if id.startswith("startup/")))
    only_started = _starts_up(agent)
    # A preset clears its status as it exits. Any other program may do so and stay.
    at_rest = signal.state == "clear" and agent.turn == "none" and not agent.launch.preset
    state = "idle" if at_rest else signal.state
    agent = replace(agent, signal=state, guess=signal.source == GUESS)
    if signal.state == "working":
        detail = message or (agent.detail if agent.turn == "running" else "")
        return replace(agent, turn="running", resumable=True, detail=detail, rate_limited=False)
    # Codex turns `done` and `error` into `idle` at the next key, so only an open turn can end.
    if agent.turn == "none":
        return agent
    if signal.state == "error":
        limited = agent.rate_limited or signal.kind == RATE_LIMIT
        limited |= bool(LIMIT_WORDS.search(message))
        return end_turn(replace(agent, detail=message, rate_limited=limited), "failed", signal.time)
    if signal.state == "done":
        last = message or agent.last_message
        agent = replace(agent, detail=message or agent.detail, last_message=last)
        return end_turn(agent, "done", signal.time)
    if signal.state == "idle" and agent.turn == "running" and not only_started:
        return end_turn(replace(agent, detail=INTERRUPTED), "idle", signal.time)
    return agent


def _starts_up(agent: AgentRecord) -> bool:
    """A custom program has its prompt, and has yet to report anything."""
    prompted = agent.prompt and (has_placeholder(agent.launch.command) or not agent.queue)
    return bool(prompted) and not agent.launch.preset and not agent.signal


def _after_hook(agent: AgentRecord, hook: HookEvent) -> AgentRecord:
    """The CLIs' hooks miss denials and interrupts, so only our own plugins' decide the status."""
    payload = hook.payload

    def text(key: str) -> str:
        return value if isinstance(value := payload.get(key), str) else ""

    event = text("hook_event_name")
    if event == "Report":
        if text("kind") == "question":
            agent = replace(agent, choices=_choices(payload))
        fields = map(text, ("state", "kind", "message", "id"))
        return _after_signal(agent, StatusSignal(hook.time, *fields))
    if event in ("SessionStart", "UserPromptSubmit") and not text("agent_id"):
        transcript = text("transcript_path") or agent.transcript
        known = [*agent.transcripts, agent.transcript, transcript]
        agent = replace(
            agent,
            session=text("session_id") if SESSION.fullmatch(text("session_id")) else agent.session,
            transcript=transcript,
            transcripts=list(filter(None, dict.fromkeys(known))),
        )
        # A version that has hooks but no reports is past its start-up dialogs by now.
        if event == "UserPromptSubmit" and agent.launch.preset and not agent.signal:
            return _after_signal(agent, StatusSignal(hook.time, "working", source=GUESS))
    elif event in ("PreToolUse", "PermissionRequest"):
        arguments = given if isinstance(given := payload.get("tool_input"), dict) else {}
        choices = _choices(arguments) if "questions" in arguments else agent.choices
        action = _action(text("tool_name"), arguments)
        return replace(agent, action=action, detail=action[:DETAIL_LIMIT], choices=choices)
    elif event in ("Stop", "StopFailure"):
        message = text("last_assistant_message")[:DETAIL_LIMIT]
        return replace(
            agent,
            detail=message or agent.detail,
            last_message=(message if event == "Stop" else "") or agent.last_message,
            rate_limited=agent.rate_limited or text("error") == RATE_LIMIT,
        )
    return agent


def _action(tool: str, arguments: dict[str, Any]) -> str:
    keys = ("command", "file_path", "filePath", "path", "pattern", "url", "description")
    subject = next((arguments[key] for key in keys if isinstance(arguments.get(key), str)), "")
    return f"{tool}: {subject}" if subject else tool


def _in_full(message: str, action: str) -> str:
    """Claude Code's report puts a command on one line, and may cut it. Its hook doesn't."""
    said, line = message.removeprefix("approve "), " ".join(action.split())
    cut = said.endswith("…") and line.startswith(said[:-1])
    return action if message and (cut or line == " ".join(said.split())) else message


def _choices(arguments: dict[str, Any]) -> list[str]:
    """The options of a single question with a single answer. Others need the terminal."""
    match arguments.get("questions"):
        case [{"options": [*options]} as one] if not (
            one.get("multiSelect") or one.get("multiple")
        ):
            labels = [option.get("label") for option in options if isinstance(option, dict)]
            # Each is picked with one digit, as is the free answer after them.
            return list(map(str, labels)) if len(labels) < 9 else []
    return []
