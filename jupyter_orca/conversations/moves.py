"""Move an agent's work to another agent, or its conversation to another account.

The agent that carries on is `held` from the moment that the move is recorded until it can start,
so that nobody who waits sees the work end, and the next engine completes a move that was cut short.
"""

import time
from pathlib import Path

from msgspec.structs import replace

from jupyter_orca.agents.accounts import USUAL
from jupyter_orca.agents.manager import CARRY_ON, Agents
from jupyter_orca.agents.prompts import checked_prompt
from jupyter_orca.agents.status import FAILED, UNDER_WAY, has_conversation, status_of
from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.conversations import Entry
from jupyter_orca.conversations.archive import conversation_id
from jupyter_orca.conversations.briefing import briefing
from jupyter_orca.conversations.manager import Conversations
from jupyter_orca.conversations.transcripts import READERS
from jupyter_orca.conversations.transcripts.items import said
from jupyter_orca.conversations.transcripts.reader import is_kept_in
from jupyter_orca.review.diffs import Diffs
from jupyter_orca.store.agents import AgentRecord, Launch
from jupyter_orca.store.conversations import ConversationRecord, Move
from jupyter_orca.store.records import new_id
from jupyter_orca.store.tables import Store
from jupyter_orca.store.workers import Workers
from jupyter_orca.worktrees.environment.environments import Environments

UNFINISHED = (*UNDER_WAY, *FAILED, "needs_you")
# What the user adds has to fit beside the briefing.
PROMPT_BYTES = 30_000
FILES_SHOWN = 200
ENTRIES_KEPT = 2000


class Moves:
    def __init__(
        self,
        store: Store,
        agents: Agents,
        environments: Environments,
        diffs: Diffs,
        conversations: Conversations,
    ) -> None:
        self._store = store
        self._agents = agents
        self._environments = environments
        self._diffs = diffs
        self._archive = conversations.archive
        self._follower = conversations.follower

    def start(self) -> None:
        workers = Workers(self._complete)
        for record in self._store.conversations.all():
            if record.move:
                workers.kick(record.agent)

    def begin_handoff(self, id: str, launch: Launch, prompt: str | None) -> AgentRecord:
        with self._store.transaction():
            source = self._store.agents[id]
            move = self._plan(source, launch, prompt)
            agent = self._store.agents.update(
                self._agents.create(source.worktree, launch, source.task).id,
                process="exited",
                held=True,
                queue=source.unsent + source.queue,
            )
            self._store.agents.update(id, stopping=True, queue=[], unsent=[])
            self._store.conversations.update(self._follower.record(source).id, handed_to=agent.id)
            record = self._follower.record(agent)
            self._store.conversations.update(record.id, handed_from=id, move=move)
            return agent

    def begin_swap(self, id: str, launch: Launch, prompt: str | None) -> AgentRecord:
        with self._store.transaction():
            agent = self._store.agents[id]
            move, record = self._plan(agent, launch, prompt), self._follower.record(agent)
            if agent.process == "live" and not (move.prompt or move.unfinished):
                move = replace(move, reopen=True)
            self._store.conversations.update(record.id, move=move)
            return self._store.agents.update(id, held=True, stopping=False)

    def finish(self, id: str) -> AgentRecord:
        """Complete the move that was begun, and wait until the agent has been started."""

        def started() -> bool:
            agent = self._store.agents[id]
            return not agent.held and (agent.process == "live" or not agent.queue)

        self._complete(id)
        self._store.wait_for(started)
        return self._store.agents[id]

    def refuse_replaced(self, id: str, *, anywhere: bool = False) -> None:
        """A lane has one agent. Elsewhere the user may take the first one up again."""
        record = self._store.conversations.get(conversation_id(id))
        if record and record.handed_to and (record.race or anywhere):
            raise OrcaError(
                "refused",
                f"{record.name} has handed its work to {record.handed_to}. Use that agent.",
            )

    def _plan(self, source: AgentRecord, launch: Launch, prompt: str | None) -> Move:
        if source.held or source.process == "unborn":
            raise OrcaError(
                "refused", f"{source.launch.name} is about to start. Try again once it has."
            )
        self.refuse_replaced(source.id, anywhere=source.stopping)
        prompt = checked_prompt(prompt, launch) if prompt else None
        if len((prompt or "").encode()) > PROMPT_BYTES:
            raise OrcaError(
                "too_large", f"The prompt is over {PROMPT_BYTES // 1000} kB. Send it afterwards."
            )
        return Move(
            source=source.id,
            launch=launch,
            prompt=prompt,
            unfinished=status_of(source) in UNFINISHED or source.cut_short,
            unbegun=bool(source.queue) and source.turn == "none" and not source.turns_ended,
        )

    def _complete(self, id: str) -> None:
        if not (move := self._store.conversations[conversation_id(id)].move):
            return
        try:
            if move.source == id:
                self._agents.end_process(id)
            else:
                self._agents.stop([move.source])
            self._follower.catch_up(move.source)
            (self._swap if move.source == id else self._take_over)(self._store.agents[id], move)
        except Exception as error:
            # Whatever it was, the agent must not be left held.
            with self._store.transaction():
                self._store.conversations.update(conversation_id(id), move=None)
                if self._store.agents.get(id):
                    self._store.agents.update(id, held=False)
                    self._agents.fail(id, f"The work could not be moved. {error}")
            if not isinstance(error, OrcaError | OSError):
                raise

    def _take_over(self, agent: AgentRecord, move: Move) -> None:
        source = self._store.agents[move.source]
        prompt = None if move.unbegun else self._briefing(source, agent, move)
        with self._store.transaction():
            self._note(source, f"Handed over to {agent.launch.name}.")
            self._note(agent, f"Took over from {source.launch.name}. {move.prompt or ''}")
            self._release(agent.id, move, prompt)

    def _swap(self, agent: AgentRecord, move: Move) -> None:
        copies = self._carry(agent, move.launch)
        if copies:
            prompt = move.prompt or (CARRY_ON if move.unfinished else None)
        else:
            begun = not move.unbegun and (agent.prompt or self._archive.entries(agent.id, 1)[0])
            prompt = self._briefing(agent, agent, move) if begun else move.prompt
        with self._store.transaction():
            # What has been read of a transcript has been read of its copy.
            cursors = self._store.conversations[conversation_id(agent.id)].cursors
            same = {
                str(new): cursors[str(old)] for old, new in copies.items() if str(old) in cursors
            }
            self._follower.add(agent.id, [], same)
            anew = "" if copies else f" It begins anew there. {move.prompt or ''}"
            self._note(agent, f"Moved to the account {move.launch.account or USUAL}.{anew}")
            current = copies.get(Path(agent.transcript or ""))
            agent = self._store.agents.update(
                agent.id,
                launch=move.launch,
                resumable=agent.resumable and bool(copies),
                transcript=str(current) if current else None,
                # Codex names its transcript only at its next prompt.
                transcripts=list(dict.fromkeys([*agent.transcripts, *map(str, copies.values())])),
            )
            self._follower.record(agent)
            agent = self._release(agent.id, move, prompt)
        if move.reopen and not agent.queue:
            self._agents.launch(agent.id, None)

    def _release(self, id: str, move: Move, prompt: str | None) -> AgentRecord:
        self._store.conversations.update(conversation_id(id), move=None)
        agent = self._store.agents[id]
        # The user may have stopped it meanwhile.
        if agent.stopping:
            return self._store.agents.update(id, held=False, queue=[], outcome="stopped")
        queue = agent.unsent + agent.queue
        if move.unbegun:
            prompt, queue = "\n\n".join(filter(None, [*queue[:1], move.prompt])), queue[1:]
        queue = [prompt, *queue] if prompt else queue
        return self._store.agents.update(
            id, held=False, queue=queue, unsent=[], stopping=not (queue or move.reopen)
        )

    def _note(self, agent: AgentRecord, text: str) -> None:
        self._follower.add(agent.id, said(new_id("note"), "note", time.time(), text))

    def _carry(self, agent: AgentRecord, launch: Launch) -> dict[Path, Path]:
        """Copy its transcripts, and nothing else, into the other account's folder."""
        reader = READERS.get(launch.preset)
        if not (reader and reader.carry and has_conversation(agent)):
            return {}
        folder = launch.account_folder or agent.usual_folder
        old, new = reader.folder(agent), reader.folder(replace(agent, config_folder=folder))
        paths = (source.path for source in reader.sources(agent, old, {}) if not source.subagent)
        return {path: reader.carry(path, old, new) for path in paths if is_kept_in(path, old)}

    def _briefing(self, source: AgentRecord, agent: AgentRecord, move: Move) -> str:
        worktree = self._store.worktrees[agent.worktree]
        diff = self._diffs.page(worktree, 0, FILES_SHOWN, summary=False)
        file = self._environments.venv(worktree) / f"{agent.id}.handoff.md"
        if not self._archive.entries(source.id, 1)[0]:
            self._follower.add(source.id, said("task", "prompt", source.started_at, source.prompt))
        entries = self._history(self._store.conversations[conversation_id(source.id)])
        text = briefing(source.launch.name, entries, diff, move.prompt, file)
        return checked_prompt(text, move.launch)

    def _history(self, record: ConversationRecord) -> list[Entry]:
        """Its entries, after those of the agents that it took over from."""
        earlier = self._store.conversations.get(conversation_id(record.handed_from or ""))
        own = self._archive.recent(record.agent, ENTRIES_KEPT)
        return self._history(earlier) + own if earlier else own
