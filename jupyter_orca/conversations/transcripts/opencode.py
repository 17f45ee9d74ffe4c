"""OpenCode: messages and their parts in a database that all its sessions share."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from jupyter_orca.conversations.transcripts import items, reader
from jupyter_orca.conversations.transcripts.items import Item, Row, count, said
from jupyter_orca.conversations.transcripts.reader import Cursors, Source
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.conversations import Cursor

# A row gets its time a little before it is committed.
OVERLAP_MS = 5000
# A subagent is a session with a parent. Its messages have usage; its parts aren't shown.
CHANGED = """
WITH RECURSIVE family(id) AS (
    SELECT :session UNION SELECT session.id FROM session JOIN family ON parent_id = family.id
)
SELECT id, time_created, time_updated, session_id = :session, data, NULL FROM message
WHERE session_id IN family AND time_updated > :since
UNION ALL
SELECT part.id, part.time_created, part.time_updated, TRUE, message.data, part.data
FROM part JOIN message ON message.id = message_id
WHERE part.session_id = :session AND part.time_updated > :since
ORDER BY 2, 1
"""


def _sources(agent: AgentRecord, folder: Path, _: Cursors) -> list[Source]:
    paths = folder.glob("opencode/opencode*.db")
    return [Source(path, session=agent.session) for path in paths] if agent.session else []


def _read(source: Source, cursor: Cursor) -> tuple[list[Item], Cursor]:
    # The first to open the database rebuilds its index under a lock, and an OpenCode that starts
    # just then exits. So leave the index alone, unless there is none that can be read.
    for options in ("mode=ro&readonly_shm=1", "mode=ro"):
        address = f"{source.path.absolute().as_uri()}?{options}"
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(address, uri=True, timeout=1)) as database,
        ):
            return _changes(database, source.session, cursor.offset)
    return [], cursor


def _changes(database: sqlite3.Connection, session: str, latest: int) -> tuple[list[Item], Cursor]:
    found: list[Item] = []
    wanted = {"session": session, "since": latest - OVERLAP_MS}
    for key, created, updated, own, message, part in database.execute(CHANGED, wanted):
        with suppress(*reader.UNKNOWN_ROW):
            latest, time = max(latest, updated), items.amount(created / 1000)
            if part:
                found.extend(_part(key, time, json.loads(part), json.loads(message)))
            else:
                found.extend(_message(key, time, json.loads(message), own))
    return found, Cursor(offset=latest)


def _message(key: str, time: float, message: Row, own: bool) -> Iterator[Item]:
    if tokens := message.get("tokens"):
        yield from items.charged(
            key,
            time,
            message.get("modelID"),
            input=count(tokens, "input") + count(tokens["cache"], "read", "write"),
            cached=count(tokens["cache"], "read"),
            cache_write=count(tokens["cache"], "write"),
            output=count(tokens, "output", "reasoning"),
            cost=message.get("cost"),
        )
    if own and (error := message.get("error")):
        if error["name"] == "MessageAbortedError":
            yield from said(key, "note", time, "Interrupted.")
        else:
            yield from said(key, "error", time, error["data"].get("message") or error["name"])


def _part(key: str, time: float, part: Row, message: Row) -> Iterator[Item]:
    if part["type"] == "text" and not part.get("synthetic"):
        yield from said(key, "prompt" if message["role"] == "user" else "reply", time, part["text"])
    elif part["type"] == "tool":
        state = part["state"]
        yield items.called(key, time, part["tool"], state.get("input"))
        if state["status"] == "error":
            yield items.returned(key, state["error"], True)
        elif state["status"] == "completed":
            yield items.returned(key, state["output"], state.get("metadata", {}).get("exit"))


# Its database holds logins too, and can't be copied.
READER = reader.Reader(".local/share", _sources, _read, None)
