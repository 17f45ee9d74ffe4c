"""Claude Code: a row for each block of a message, each with the whole message's usage."""

import re
from collections.abc import Iterator
from pathlib import Path

from jupyter_orca.conversations.transcripts import items, reader
from jupyter_orca.conversations.transcripts.items import Bill, Item, Row, count, said, text_of
from jupyter_orca.conversations.transcripts.reader import Cursors, Memory, Source
from jupyter_orca.store.agents import AgentRecord
from jupyter_orca.store.conversations import LimitRecord

PATTERN = "projects/*/{}.jsonl"
WINDOWS = {"five_hour": "5 hours", "seven_day": "7 days"}
PASTE_TAG = re.compile(r"</?pasted_content\b[^>]*>\n?")
# The CLI's own rows in the user's name.
NOT_TYPED = re.compile(r"<(task-notification|command-\w+|local-command-\w+|bash-\w+)>")


def _sources(agent: AgentRecord, folder: Path, _: Cursors) -> list[Source]:
    paths = reader.reported(agent, folder, PATTERN)
    children = [child for path in paths for child in path.with_suffix("").rglob("agent-*.jsonl")]
    # Subagents first, since the bill in the main transcript covers them.
    return [Source(child, subagent=True) for child in children] + list(map(Source, paths))


def _parse(row: Row, memory: Memory) -> Iterator[Item]:
    if row["type"] == "cost-state" and not row.get("hasUnknownModelCost"):
        yield from _bills(row, memory)
    elif row["type"] == "attachment" and row["attachment"]["type"] == "queued_command":
        yield from _prompt(row, text_of(row["attachment"]["prompt"]))
    elif row["type"] in ("user", "assistant"):
        memory["time"] = str(items.time_of(row))
        yield from _usage(row)
        if not row.get("isSidechain") and not row.get("isMeta"):
            yield from (_user if row["type"] == "user" else _assistant)(row)


def _bills(row: Row, memory: Memory) -> Iterator[Item]:
    """It writes the session's running total as it exits."""
    for model, usage in row["modelUsage"].items():
        total, before = items.amount(usage["costUSD"]), float(memory.get(f"cost {model}", 0))
        memory[f"cost {model}"] = str(total)
        if total != before:
            key = items.clipped(f"{row['sessionId']} {model} {total}")
            name = items.clipped(model.partition("[")[0])
            yield Bill(key, float(memory["time"]), name, total - before * (total > before))


def _usage(row: Row) -> Iterator[Item]:
    message, time = row["message"], items.time_of(row)
    if usage := message.get("usage"):
        cached = count(usage, "cache_read_input_tokens")
        written = count(usage, "cache_creation_input_tokens")
        yield from items.charged(
            message["id"],
            time,
            message["model"],
            input=count(usage, "input_tokens") + cached + written,
            cached=cached,
            cache_write=written,
            output=count(usage, "output_tokens"),
        )
    if limit := row.get("quotaLimits"):
        window = items.clipped(limit.get("rateLimitType") or "usage")
        yield LimitRecord(
            window=WINDOWS.get(window, window.replace("_", " ")),
            seen_at=time,
            reached=limit.get("status") == "rejected",
            resets_at=items.amount(limit["resetsAt"]) if limit.get("resetsAt") else None,
        )


def _prompt(row: Row, text: str) -> list[Item]:
    key, time = row["uuid"], items.time_of(row)
    if row.get("isCompactSummary"):
        return said(key, "note", time, "The conversation was compacted.")
    if text.startswith("[Request interrupted"):
        return said(key, "note", time, "Interrupted.")
    return [] if NOT_TYPED.match(text) else said(key, "prompt", time, PASTE_TAG.sub("", text))


def _user(row: Row) -> Iterator[Item]:
    content = row["message"]["content"]
    for block in [] if isinstance(content, str) else content:
        if block["type"] == "tool_result":
            output = text_of(block.get("content"))
            yield items.returned(block["tool_use_id"], output, block.get("is_error"))
    yield from _prompt(row, text_of(content))


def _assistant(row: Row) -> Iterator[Item]:
    message, time = row["message"], items.time_of(row)
    if row.get("isApiErrorMessage"):
        yield from said(row["uuid"], "error", time, text_of(message["content"]))
    elif message.get("model") != "<synthetic>":
        yield from said(row["uuid"], "reply", time, text_of(message["content"]))
        for block in message["content"]:
            if block["type"] == "tool_use":
                yield items.called(block["id"], time, block["name"], block["input"])


READER = reader.Reader(".claude", _sources, reader.json_lines(_parse), reader.carry_in_place)
