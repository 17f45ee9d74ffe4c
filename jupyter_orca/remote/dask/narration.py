"""In the link: turn a program's output into lines for its terminal, and a word on its state."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

# A worker's output is text. Were it to report `done` itself, its files would not be here yet.
ESCAPES = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))|[\0-\b\v-\x1f\x7f-\x9f]"
)
LINE_LIMIT = 1 << 24
STREAMS = ("stdout", "stderr")
TOOL_SUBJECTS = ("command", "file_path", "path", "pattern", "url", "description")


def plain(text: str) -> str:
    return ESCAPES.sub("", text.encode(errors="replace").decode())


def _claude(event: dict[str, Any]) -> Iterator[str]:
    if event["type"] == "assistant":
        for block in event["message"]["content"]:
            if block["type"] == "text":
                yield block["text"]
            elif block["type"] == "tool_use":
                subject = next(
                    (block["input"][k] for k in TOOL_SUBJECTS if k in block["input"]), ""
                )
                yield f"{block['name']}: {subject}"
    elif event["type"] == "result":
        denied = [denial["tool_name"] for denial in event.get("permission_denials", [])]
        if denied:
            yield f"Denied, since nobody can be asked on a worker: {', '.join(denied)}."
        yield event["result"]


def _codex(event: dict[str, Any]) -> Iterator[str]:
    match event:
        case {"type": "item.started", "item": {"command": command}}:
            yield f"Bash: {command}"
        case {"type": "item.completed", "item": {"type": "agent_message", "text": text}}:
            yield text
        case {"type": "item.completed", "item": {"type": "file_change", "changes": changes}}:
            yield f"Edit: {', '.join(change['path'] for change in changes)}"
        case {"type": "turn.failed", "error": {"message": text}} | {
            "type": "error",
            "message": text,
        }:
            yield text


READERS: dict[str | None, Callable[[dict[str, Any]], Iterator[str]]] = {
    "claude": _claude,
    "codex": _codex,
}


class Narrator:
    def __init__(self, preset: str | None) -> None:
        self._read = READERS.get(preset)
        self._decoders = {n: codecs.getincrementaldecoder("utf-8")("replace") for n in STREAMS}
        self._begun = dict.fromkeys(STREAMS, "")
        self._last = dict.fromkeys(STREAMS, "")

    @property
    def latest(self) -> str:
        return self._last["stdout"] or self._last["stderr"]

    def cause(self, code: int) -> str:
        """A preset's events name their error. Any other program's is the last that it said."""
        said = self.latest if self._read else self._last["stderr"] or self.latest
        return f"Exited with code {code}. {said}".strip()

    def feed(self, stream: str, data: bytes) -> str:
        """The lines that are now whole. Empty data ends the stream."""
        text = self._begun[stream] + self._decoders[stream].decode(data, final=not data)
        *lines, rest = re.split(r"\r\n?|\n", text)
        if rest and (not data or len(rest) > LINE_LIMIT):
            lines, rest = [*lines, rest], ""
        self._begun[stream], shown = rest, []
        for line in lines:
            for said in map(plain, self._said(stream, line)):
                if not (self._read and said.strip() == self._last[stream]):
                    shown.append(f"{said}\n")
                self._last[stream] = said.strip() or self._last[stream]
        return "".join(shown)

    def _said(self, stream: str, line: str) -> list[str]:
        if not (self._read and stream == "stdout" and line.startswith("{")):
            return [line]
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            return list(map(str, self._read(json.loads(line))))
        return []
