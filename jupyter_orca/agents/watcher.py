"""Notice what agents don't report. One thread looks at them all, and ends with the last."""

import time
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import replace

from jupyter_orca.agents import readings, status
from jupyter_orca.agents.ledger import Ledger
from jupyter_orca.agents.presets import preset_of
from jupyter_orca.agents.screens import Screen
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.tables import StoreClosed
from jupyter_orca.store.workers import Workers

TICK_SECONDS = 0.25
# For an agent that can only stall, or whose screen has long been at rest.
SLOW_TICK_SECONDS = 5
RESTING_SECONDS = 40
# Building screens is slow, so we rest this many times as long as we have looked.
REST = 4
# A working agent has stalled after this long without output, or with nothing but a spinner.
STALL_SECONDS = 5 * 60
UNREPORTING_SECONDS = 30 * 60
# Between looks at output that keeps coming, and at a dialog that the agent has reported.
LOOK_SECONDS = 1.5
DIALOG_SECONDS = 15
# So many equal looks are a screen that is only redrawn, and so many changes one that moves.
EQUAL_LOOKS = 5
MOVING_LOOKS = 3


@dataclass
class Sight:
    """What we saw of an agent in its present phase."""

    phase: object
    began: float
    due: float = 0
    written: float = -1
    screen: Screen = field(default_factory=Screen)
    looked: float = 0
    changed: float = 0
    equal: int = 0
    changes: int = 0


def _needs_screen(agent: AgentRecord) -> bool:
    preset = preset_of(agent.launch)
    if status.ON_SCREEN in agent.dialogs or status.is_guessed(agent):
        return True
    if agent.dialogs:
        return bool(preset and preset.screens.question)
    return status.is_unheard(agent) or bool(preset and preset.screens.dialog)


def _needs_watching(agent: AgentRecord) -> bool:
    return agent.process == "live" and (agent.turn != "none" or _needs_screen(agent))


class Watcher:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._sights: dict[str, Sight] = {}
        self._thread = Workers(self._watch)

    def follow(self, agent: AgentRecord) -> None:
        """Called with the store locked, for each change."""
        if not (_needs_watching(agent) and self._ledger.store.agents.get(agent.id)):
            self._sights.pop(agent.id, None)
            return
        phase = (agent.terminal, agent.turn, agent.turns_ended, agent.signal, agent.asked)
        if not (sight := self._sights.get(agent.id)) or sight.phase != phase:
            self._sights[agent.id] = Sight(phase, time.time())
            self._thread.kick("watcher")

    def _watch(self, _: str) -> None:
        rest = TICK_SECONDS
        while self._sights:
            time.sleep(rest)
            if self._ledger.store.closed:
                raise StoreClosed
            began = time.thread_time()
            for id, sight in self._sights.copy().items():
                if sight.due <= time.time() and (agent := self._ledger.store.agents.get(id)):
                    with suppress(OSError, OrcaError):
                        self._look(agent, sight)
            rest = max(TICK_SECONDS, REST * (time.thread_time() - began))

    def _look(self, agent: AgentRecord, sight: Sight) -> None:
        terminal = self._ledger.store.terminals[agent.terminal or ""]
        if agent.absence or (terminal.host and not self._ledger.host.is_current(terminal.id)):
            # Silence on the line is not the agent's.
            sight.began = time.time()
            return
        now, written = time.time(), self._ledger.host.last_output_at(agent.terminal or "")
        seen, reads = agent, _needs_screen(agent)
        if reads:
            seen = self._read(agent, sight, written, now)
        elif written != sight.written:
            seen = self._ledger.with_last_line(agent)
        if not reads or now - max(written, sight.began) > RESTING_SECONDS:
            sight.due = now + (1 if status.is_wordless(agent) else SLOW_TICK_SECONDS)
        seen = self._stalled(seen, sight, written, now)
        if seen != agent:
            with self._ledger.store.transaction():
                # Whatever happened meanwhile is newer than what we saw.
                if self._ledger.store.agents.get(agent.id) is not agent:
                    return
                self._ledger.change(agent.id, lambda _: seen)
        if not reads:
            sight.written = written

    def _read(self, agent: AgentRecord, sight: Sight, written: float, now: float) -> AgentRecord:
        quiet = now - max(written, sight.began)
        reported = agent.dialogs.keys() - {status.ON_SCREEN, status.LIMIT}
        if reported and now - max(sight.looked, sight.began) < DIALOG_SECONDS:
            return agent
        # Of an agent that reports its work, only a screen at rest can tell us more.
        in_motion = status.is_guessed(agent) or status.is_unheard(agent) or agent.dialogs
        due = in_motion and now - sight.looked >= LOOK_SECONDS
        if written != sight.written and (quiet >= readings.DRAWN_SECONDS or due):
            screen = Screen.of(self._ledger.host, agent)
            if screen.lines == sight.screen.lines:
                sight.equal, sight.changes = sight.equal + 1, 0
            else:
                sight.equal, sight.changes, sight.changed = 0, sight.changes + 1, now
            sight.screen, sight.written, sight.looked = screen, written, now
        if quiet >= LOOK_SECONDS:
            sight.changes = 0
        current = sight.written == written

        def still(seconds: float) -> bool:
            redrawn = sight.equal >= EQUAL_LOOKS and sight.looked - sight.changed >= seconds
            return redrawn or (current and quiet >= seconds)

        if not sight.screen.lines or not (current or sight.equal >= EQUAL_LOOKS):
            return agent
        moving = sight.changes >= MOVING_LOOKS
        return readings.after_reading(agent, sight.screen, still, moving, now)

    def _stalled(self, agent: AgentRecord, sight: Sight, written: float, now: float) -> AgentRecord:
        heard = self._ledger.heard_at.get(agent.id, sight.began) if agent.signal else 0
        stalled = now - (max(written, heard) or sight.began) > STALL_SECONDS
        if agent.signal and agent.launch.preset and not agent.guess:
            stalled |= now - max(heard, sight.began) > UNREPORTING_SECONDS
        stalled &= status.status_of(agent) in status.UNDER_WAY
        stalled = stalled and not self._awaits_answer(agent)
        if stalled == agent.stalled:
            return agent
        return replace(agent, stalled=stalled, unread=stalled)

    def _awaits_answer(self, agent: AgentRecord) -> bool:
        store = self._ledger.store
        return any(
            message.question == "pending" and message.sender == f"dispatch:{dispatch.id}"
            for dispatch in store.dispatches.all()
            if dispatch.agent == agent.id
            for message in store.messages.of(dispatch.run)
        )
