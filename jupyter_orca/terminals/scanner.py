"""Picks queries, status reports and mode changes out of a program's output.

Everything else, colours and cursor moves included, is passed over inside one regular expression.
"""

import base64
import re
from typing import NamedTuple

from jupyter_orca.terminals.modes import BRACKETED_PASTE, Modes

# Lengths are bounded so that an unfinished sequence can't hold output back for ever.
_PARAMETERS = rb"[0-9;]{0,64}+"
_BODY = rb"[^\x07\x1b]{0,16384}+"
_STRING_START = rb"(?:\](?:7501|[024]|1[012]);|P[$+]q)"
# What more bytes could turn into one of our sequences. A final ESC can be half of a terminator.
_UNFINISHED = rb"(?:\[[?>=!]?%s\$?|\][0-9]{0,4}|P[$+]?|%s%s\x1b?)?\Z" % (
    _PARAMETERS,
    _STRING_START,
    _BODY,
)
_SEQUENCE = re.compile(
    # Colours, cursor moves and frame marks are nearly all sequences. This passes them quickly.
    rb"\x1b(?!\[[0-9;]*+[mA-Z])(?!\[\?2026[hl])"
    rb"(?:\[(?:\?%(p)s(?:[hlnu]|\$p)|>%(p)s[cq]|=%(p)sc|%(p)s(?:[cnrt]|\$p)|!p)"
    rb"|%(start)s%(body)s(?:\x07|\x1b\\)|[c=>]|(?P<unfinished>%(tail)s))"
    % {b"p": _PARAMETERS, b"start": _STRING_START, b"body": _BODY, b"tail": _UNFINISHED}
)
_WINDOW_REPORT = re.compile(rb"\[(?:8|1[1345689]|2[01])(?:;[0-9;]*)?t")

_TITLE_STATES = {"✦": "working", "⏲": "working", "◇": "idle", "✋": "blocked"}


class Query(NamedTuple):
    """A question to the terminal, without its leading ESC and any string terminator."""

    text: bytes


class Status(NamedTuple):
    state: str
    kind: str
    message: str
    id: str
    source: str = ""


class PasteOn(NamedTuple):
    """Bracketed paste was turned on."""


class ModeReport(NamedTuple):
    """A question about a private mode, with the mode's value at that point of the stream."""

    mode: int
    on: bool | None


# Bytes are what viewers get.
Token = bytes | Query | Status | PasteOn | ModeReport


class Scanner:
    """Gives the same tokens however the stream is cut, apart from where bytes are split."""

    def __init__(self) -> None:
        self.modes = Modes()
        self._held = b""

    def feed(self, data: bytes) -> list[Token]:
        data, self._held = self._held + data, b""
        if b"\x1b" not in data:
            return [data]
        tokens: list[Token] = []
        shown = 0
        for match in _SEQUENCE.finditer(data):
            if match.lastgroup == "unfinished":
                self._held = match[0]
            elif (token := self._interpret(match[0][1:])) is not None:
                seen = isinstance(token, PasteOn) or (isinstance(token, Status) and token.source)
                tokens += (data[shown : match.end() if seen else match.start()], token)
                shown = match.end()
        tokens.append(data[shown : len(data) - len(self._held)])
        return tokens

    def flush(self) -> bytes:
        """The start of a sequence that the program never finished."""
        held, self._held = self._held, b""
        return held

    def _interpret(self, text: bytes) -> Token | None:
        """None for a sequence that only viewers act on."""
        if text.startswith((b"]", b"P")):
            return _string(text.removesuffix(b"\x07").removesuffix(b"\x1b\\"))
        if text in (b"c", b"[!p"):
            self.modes.reset(soft=text != b"c")
        elif text in (b"=", b">"):
            self.modes.set_keypad(text == b"=")
        elif text.endswith(b"r"):
            self.modes.margins = b"\x1b" + text
        elif text.endswith((b"h", b"l")):
            modes = [int(mode) for mode in text[2:-1].split(b";") if mode]
            for mode in modes:
                self.modes.set(mode, text.endswith(b"h"))
            if text.endswith(b"h") and BRACKETED_PASTE in modes:
                return PasteOn()
        elif asked := re.fullmatch(rb"\[\?([0-9]+)\$p", text):
            return ModeReport(int(asked[1]), self.modes.get(int(asked[1])))
        elif not text.endswith(b"t") or _WINDOW_REPORT.fullmatch(text):
            return Query(text)
        return None


def _string(text: bytes) -> Query | Status | None:
    if text.startswith((b"]0;", b"]2;")):
        state = _TITLE_STATES.get(text[3:7].decode(errors="ignore")[:1])
        return Status(state, "", "", "", "title") if state else None
    if text.startswith(b"P") or b"?" in text.split(b";")[1:]:
        return Query(text)
    if not text.startswith(b"]7501;"):
        return None
    pairs = text.removeprefix(b"]7501;").decode(errors="replace").split(":")
    fields = dict(pair.partition("=")[::2] for pair in pairs)
    try:
        # Padding is optional for senders, and too much of it does no harm.
        message = base64.b64decode(fields.get("msg", "") + "==").decode(errors="replace")
    except ValueError:
        message = ""
    return Status(fields.get("state", ""), fields.get("kind", ""), message, fields.get("id", ""))
