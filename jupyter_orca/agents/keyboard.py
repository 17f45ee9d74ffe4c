"""Type for the user: the answer to the dialog that they saw, or an interrupt."""

import time
from typing import NamedTuple

from jupyter_orca.agents import prompts, readings, status
from jupyter_orca.agents.ledger import Ledger
from jupyter_orca.agents.presets import Preset, Step, preset_of
from jupyter_orca.agents.screens import Screen
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.agents import Question
from jupyter_orca.store.agents import AgentRecord

# The CLIs drop or misread keys that come as a dialog opens: Claude Code for over 0.6 seconds.
OPENING_SECONDS = 1.5
MOVING_SECONDS = 0.6
PATIENCE_SECONDS = 10
POLL_SECONDS = 0.25
IN_TERMINAL = "Answer it in the agent's terminal."


class Answer(NamedTuple):
    approve: bool
    deny: bool
    choice: int | None
    text: str | None


def _require_fit(answer: Answer, question: Question) -> None:
    if not question["answerable"]:
        raise OrcaError("refused", f"This dialog can't be answered from here. {IN_TERMINAL}")
    if question["kind"] == "permission" and not (answer.approve or answer.deny):
        raise OrcaError("invalid_argument", "It asks for permission. Approve or deny it.")
    if question["kind"] == "question" and answer.approve:
        raise OrcaError("invalid_argument", "It asks a question. Give a choice or a text.")
    if answer.choice is not None and not 1 <= answer.choice <= len(question["choices"]):
        count = len(question["choices"])
        advice = f"Use 1 to {count}" if count else "Give a text"
        raise OrcaError("invalid_argument", f"There is no choice {answer.choice}. {advice}.")


def _question_steps(agent: AgentRecord, answer: Answer) -> list[bytes]:
    if answer.text is None:
        return [b"%d" % (answer.choice or 0)]
    text = prompts.checked_prompt(answer.text, agent.launch)
    # The entry after the choices takes any text.
    return [b"%d" % (len(agent.choices) + 1), f"\x1b[200~{text}\x1b[201~".encode(), b"\r"]


class Keyboard:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._store = ledger.store

    def answer(self, id: str, question: str, answer: Answer) -> AgentRecord:
        given = (answer.approve, answer.deny, answer.choice is not None, answer.text is not None)
        if sum(given) != 1:
            raise OrcaError("invalid_argument", "Give one of approve, deny, choice and text.")
        with self._ledger.locks[id]:
            _require_fit(answer, self._shown(id, question))
            agent = self._ledger[id]
            preset = preset_of(agent.launch)
            keys = self._keys(id, question, answer, preset) if preset else _line(agent, answer)
            with self._store.transaction():
                self._shown(id, question)
                # The same answer, sent twice, must not reach the next dialog.
                agent = self._ledger.update(id, asked=self._ledger[id].asked + 1)
            self._type(agent, keys)
        return self._answered(agent)

    def interrupt(self, id: str) -> AgentRecord:
        ledger = self._ledger
        if ledger[id].process == "unborn" or ledger[id].held or ledger[id].restarting:
            raise OrcaError("refused", "The agent has not started yet. Stop it instead.")
        ledger.update(id, queue=[])
        # Keys that come before it has taken its prompt are lost.
        self._store.wait_for(
            lambda: ledger[id].turn != "sent" or ledger[id].dialogs or ledger[id].guess,
            PATIENCE_SECONDS,
        )
        with ledger.locks[id]:
            if ledger[id].dialogs:
                self._let_open(id)
            with self._store.transaction():
                if ledger[id].process != "live" or ledger[id].turn == "none":
                    return ledger[id]
                agent = ledger.update(id, interrupted=True)
            preset = None if agent.headless else preset_of(agent.launch)
            self._type(agent, [key.encode() for key in (preset.interrupt if preset else "\x03")])
        if not self._store.wait_for(
            lambda: ledger[id].turns_ended != agent.turns_ended, 2 * PATIENCE_SECONDS
        ):
            ledger.update(id, interrupted=False)
            raise OrcaError("timeout", "The agent goes on working. Try again, or stop it.")
        return ledger[id]

    def _shown(self, id: str, question: str) -> Question:
        current = status.question_of(self._ledger[id])
        if not current or current["id"] != question:
            now = "It asks something else now: look again." if current else "Nothing was typed."
            raise OrcaError("stale", f"The agent no longer shows that dialog. {now}")
        return current

    def _let_open(self, id: str) -> None:
        opened = max(self._ledger.heard_at.get(id, 0), self._ledger[id].since or 0)
        time.sleep(min(OPENING_SECONDS, max(0, opened + OPENING_SECONDS - time.time())))

    def _look(self, id: str) -> Screen:
        """One dialog can follow another without any signal, so the question is read again."""
        agent = self._ledger[id]
        screen = Screen.of(self._ledger.host, agent)
        with self._store.transaction():
            if self._ledger[id].asked == agent.asked:
                self._ledger.change(id, lambda agent: readings.with_question(agent, screen))
        return screen

    def _keys(self, id: str, question: str, answer: Answer, preset: Preset) -> list[bytes]:
        """The keys that give the answer, once the screen shows what they will do."""
        self._let_open(id)
        deadline = time.monotonic() + PATIENCE_SECONDS / 2
        moved: Step | None = None
        while time.monotonic() < deadline:
            screen, agent = self._look(id), self._ledger[id]
            self._shown(id, question)
            if answer.approve or answer.deny:
                steps = preset.approve if answer.approve else preset.deny
                step = next((step for step in steps if screen.find(step.shown)), None)
                if step and step.moves:
                    self._type(agent, [step.keys.encode()])
                    moved = step
                elif step and not moved:
                    return [step.keys.encode()]
                else:
                    # The selection can jump back, so it has to be seen twice.
                    moved = None
            elif all(
                screen.count(f"{n}. {label[:20]}") for n, label in enumerate(agent.choices, 1)
            ):
                return _question_steps(agent, answer)
            time.sleep(MOVING_SECONDS if moved else POLL_SECONDS)
        raise OrcaError("refused", f"The dialog has no such answer that we know. {IN_TERMINAL}")

    def _type(self, agent: AgentRecord, keys: list[bytes]) -> None:
        for index, data in enumerate(keys):
            time.sleep(prompts.PASTE_SECONDS if index else 0)
            self._ledger.host.write(agent.terminal or "", data)

    def _answered(self, asked: AgentRecord) -> AgentRecord:
        """Wait for the dialog to go. Typing again might answer the one after it."""
        id, preset = asked.id, preset_of(asked.launch)
        deadline = time.monotonic() + (PATIENCE_SECONDS if preset else 2)

        def gone() -> bool:
            return status.question_of(self._ledger[id]) != status.question_of(asked)

        while not self._store.wait_for(gone, 2 * POLL_SECONDS):
            if time.monotonic() > deadline:
                if not preset:
                    break  # a custom program needn't report that it goes on
                raise OrcaError("timeout", f"The dialog is still shown. {IN_TERMINAL}")
            if preset and preset.screens.question:
                self._look(id)
        return self._ledger[id]


def _line(agent: AgentRecord, answer: Answer) -> list[bytes]:
    """A custom program gets its answer as a line."""
    if answer.text is None:
        return [b"y\r" if answer.approve else b"n\r"]
    text = prompts.checked_prompt(answer.text, agent.launch)
    if agent.takes_paste:
        return [prompts.keys_for(text, agent.launch, True), b"\r"]
    # A second line would answer its next question.
    return [prompts.keys_for(text.replace("\n", " "), agent.launch, False) + b"\r"]
