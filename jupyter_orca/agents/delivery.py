"""Type a waiting prompt into a running agent."""

import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from jupyter_orca.agents import machine, prompts, status
from jupyter_orca.agents.catalog import has_placeholder
from jupyter_orca.agents.launcher import with_task
from jupyter_orca.agents.ledger import Ledger
from jupyter_orca.agents.presets import preset_of
from jupyter_orca.agents.screens import Screen
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.store.agents import AgentRecord

# How long a custom program gets to set up its terminal before its first prompt is typed.
STARTUP_SECONDS = 1.5
ECHO_SECONDS = 5
ECHO_CHARACTERS = 16
POLL_SECONDS = 0.2


def deliver(ledger: Ledger, agent: AgentRecord) -> None:
    id, terminal, preset = agent.id, agent.terminal, preset_of(agent.launch)
    assert terminal
    if not preset:
        grace = agent.started_at + STARTUP_SECONDS - time.time()
        ledger.store.wait_for(lambda: ledger[id].takes_paste, max(grace, 0))
    elif (
        ready := (agent.resuming and preset.screens.resumed) or preset.screens.ready
    ) and not _shows(ledger, id, lambda screen: screen.find(ready), preset.silence_seconds):
        return
    guessed, watched = agent.guess, agent.guess or (preset and preset.screens.ready)
    before = Screen.of(ledger.host, agent) if watched else None
    with ledger.locks[id]:
        agent = ledger[id]
        if not (agent.queue and status.takes_prompt(agent)):
            return
        prompt = agent.queue[0]
        try:
            keys = prompts.keys_for(prompt, agent.launch, agent.takes_paste)
            # It may never read its terminal. Then it is run again with the prompt.
            receipt = prompt if has_placeholder(agent.launch.command) else ""
            if preset and preset.clear and agent.detail == machine.INTERRUPTED:
                ledger.host.write(terminal, preset.clear.encode())
                time.sleep(prompts.PASTE_SECONDS)
            # A preset's line is cleared first, and a guess may have to be typed again.
            step = "" if preset or guessed else f"text {agent.typed} {zlib.crc32(keys)}"
            ledger.host.write(terminal, keys, receipt, step)
        except OrcaError as error:
            # If it has just ended, its exit decides what becomes of the prompt.
            if error.code != "refused":
                ledger.host.stop(terminal)
                ledger.fail(id, error.message)
            return
        if not guessed:
            ledger.change(id, _after_typing)
    if before and guessed:
        # We only guessed that it is ready. If a dialog has swallowed the text, Enter would answer.
        if _shows(ledger, id, lambda now: _echoes(before, now, prompt), ECHO_SECONDS):
            ledger.change(id, _after_typing)
    elif before:
        # The pause before Enter has to count from when it took the paste, which can be late.
        deadline = time.monotonic() + 2 * ECHO_SECONDS
        while time.monotonic() < deadline:
            if _echoes(before, Screen.of(ledger.host, agent), prompt):
                break
            time.sleep(POLL_SECONDS)


def submit(ledger: Ledger, agent: AgentRecord) -> None:
    """Press Enter after a paste, which may have been an earlier engine's."""
    if agent.takes_paste:
        time.sleep(prompts.PASTE_SECONDS)
    with ledger.locks[agent.id]:
        if (now := ledger.store.agents.get(agent.id)) and status.awaits_enter(now):
            with suppress(OrcaError):
                # If this can't be recorded, a second Enter might answer a dialog.
                ledger.host.write(now.terminal or "", b"\r", step=f"enter {now.typed}")
            ledger.update(agent.id, pasted=False)


def _echoes(before: Screen, after: Screen, prompt: str) -> bool:
    text = prompt.strip()
    # A long paste is shown as a note, such as "[Pasted text]".
    signs = (text[:ECHO_CHARACTERS], text[-ECHO_CHARACTERS:], "paste")
    return any(after.count(sign) > before.count(sign) for sign in signs)


def _shows(ledger: Ledger, id: str, test: Callable[[Screen], object], seconds: float) -> bool:
    """Wait for the screen to pass the test. If it doesn't, the user is asked to look."""
    deadline = time.monotonic() + seconds
    while status.takes_prompt(agent := ledger[id]) and agent.queue:
        if test(screen := Screen.of(ledger.host, agent)):
            return True
        if time.monotonic() > deadline:
            ledger.change(id, partial(_asking, screen))
        ledger.store.wait_for(lambda: not status.takes_prompt(ledger[id]), POLL_SECONDS)
    return False


def _asking(screen: Screen, agent: AgentRecord) -> AgentRecord:
    text = screen.quote() or "Its screen is empty, and it takes no prompt."
    waits = status.takes_prompt(agent)
    return machine.with_dialog(agent, status.ON_SCREEN, text) if waits else agent


def _after_typing(agent: AgentRecord) -> AgentRecord:
    agent = replace(with_task(agent, next(iter(agent.queue), None)), queue=agent.queue[1:])
    if agent.process != "live":
        return agent
    return replace(machine.begin_turn(agent), pasted=True, typed=agent.typed + 1)
