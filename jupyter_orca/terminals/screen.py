"""Screens, built on demand with pyte: it is too slow and too big to follow every terminal."""

import re
from collections import deque
from itertools import dropwhile
from operator import not_
from typing import NamedTuple

import pyte

from jupyter_orca.terminals.modes import ALTERNATE_SCREEN

DEFAULT_SIZE = (32, 120)
SCROLLBACK_LINES = 2000
SCROLLBACK_BYTES = 128 << 10
_CURSOR_BYTES = 8 << 10

# pyte prints parts of the sequences that it doesn't know, and raises on surplus or endless numbers.
_UNDERSTOOD = (
    rb"\[(?:[0-9]{0,20}[@A-GLMPSTXabde]|[0-9]{0,20}(?:;[0-9]{0,20})?[Hfr]|[0-2]?[JK]|[03]?g|[su]"
    rb"|4[hl]|\?[67][hl])|[78DEHMc]"
)
_OTHER_SEQUENCES = re.compile(
    rb"\x1b(?!%s)(?:\[[0-?]*[ -/]*[@-~]?|[\]PX^_][^\x07\x1b]*\x07?|[ -/]*[0-~]?)"
    rb"|\xc2[\x80-\x9f]|[\x00-\x07\x0e-\x1a\x1c-\x1f]" % _UNDERSTOOD
)
_SIZE = re.compile(rb"\x1b\[8;([1-9][0-9]{0,2});([1-9][0-9]{0,2})t")
_SWITCH = re.compile(
    rb"\x1b\[\?(?:[0-9]+;)*(?:%s)(?:;[0-9]+)*([hl])|\x1b(?=c)"
    % b"|".join(b"%d" % mode for mode in ALTERNATE_SCREEN)
)


def size_mark(rows: int, columns: int) -> bytes:
    """Records a resize in the output log, for replays to follow."""
    return b"\x1b[8;%d;%dt" % (rows, columns)


class _Stream(pyte.ByteStream):
    csi = pyte.ByteStream.csi | {
        "S": "scroll_up",
        "T": "scroll_down",
        "b": "repeat",
        "s": "save_cursor",
        "u": "restore_cursor",
    }


class _Screen(pyte.Screen):
    """Adds plain scrollback, and the sequences of xterm-256color that pyte lacks."""

    def __init__(self, rows: int, columns: int, scrollback: int) -> None:
        self.scrollback: deque[str] = deque(maxlen=scrollback)
        self.overflowed = False
        self._last_drawn = ""
        super().__init__(columns, rows)

    def play(self, output: bytes) -> None:
        stream = _Stream(self)
        first, *rest = _SIZE.split(output)
        stream.feed(_OTHER_SEQUENCES.sub(b"", first))
        for rows, columns, piece in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            self._fit(int(rows), int(columns))
            stream.feed(_OTHER_SEQUENCES.sub(b"", piece))

    def text_lines(self, *, scrollback: bool) -> list[str]:
        lines = [*(self.scrollback if scrollback else ()), *map(self._line, range(self.lines))]
        return "".join(lines).rstrip().splitlines()

    def draw(self, data: str) -> None:
        self._last_drawn = data[-1:]
        for piece in [data] if self.cursor.x + 2 * len(data) <= self.columns else data:
            # Column -1 is never shown, so a cell there can mark a line that goes on.
            if self.cursor.x == self.columns and pyte.modes.DECAWM in self.mode:
                self.buffer[self.cursor.y][-1] = self.default_char
            super().draw(piece)

    def erase_in_line(self, how: int = 0, private: bool = False) -> None:
        self.buffer[self.cursor.y].pop(-1, None)
        super().erase_in_line(how)

    def erase_in_display(self, how: int = 0, *args: object, **kwargs: object) -> None:
        rows = {0: range(self.cursor.y + 1, self.lines), 1: range(self.cursor.y)}
        for row in rows.get(how, range(self.lines)):
            self.buffer.pop(row, None)
        if how in rows:
            self.erase_in_line(how)

    def index(self) -> None:
        top, bottom = self.margins or (0, self.lines - 1)
        if top == 0 and self.cursor.y == bottom:
            self.overflowed = len(self.scrollback) == self.scrollback.maxlen
            self.scrollback.append(self._line(0))
        super().index()

    def scroll_up(self, count: int = 0) -> None:
        row, self.cursor.y = self.cursor.y, self.margins.bottom if self.margins else self.lines - 1
        for _ in range(min(count or 1, self.lines)):
            self.index()
        self.cursor.y = row

    def scroll_down(self, count: int = 0) -> None:
        row, self.cursor.y = self.cursor.y, self.margins.top if self.margins else 0
        for _ in range(min(count or 1, self.lines)):
            self.reverse_index()
        self.cursor.y = row

    def repeat(self, count: int = 0) -> None:
        self.draw(self._last_drawn * min(count or 1, self.columns))

    def save_cursor(self, *_: int) -> None:
        self.savepoints.clear()
        super().save_cursor()

    def restore_cursor(self, *_: int) -> None:
        # A saved position can be restored many times, but pyte pops it.
        super().restore_cursor()
        self.save_cursor()

    def cursor_to_line(self, line: int | None = None) -> None:
        self.cursor_position(line, self.cursor.x + 1)

    def _fit(self, rows: int, columns: int) -> None:
        # pyte's own resize drops lines from the top even when the bottom is empty.
        self.margins = None
        if (surplus := self.cursor.y + 1 - rows) > 0:
            self.scroll_up(surplus)
        for row in range(rows, self.lines):
            self.buffer.pop(row, None)
        self.lines, self.columns = rows, columns
        self.ensure_vbounds()
        self.cursor.x = min(self.cursor.x, columns)

    def _line(self, row: int) -> str:
        cells = self.buffer[row]
        text = "".join(cells[column].data for column in range(max(cells, default=-1) + 1))
        return text if -1 in cells else text.rstrip() + "\n"


class Rendering(NamedTuple):
    """Lines that the terminal wrapped are joined again. `lines` ends with those of the `screen`."""

    lines: list[str]
    screen: list[str]
    # Whether earlier output was passed over, and whether scrollback was played but not kept.
    cut: bool
    overflowed: bool


def render(output: bytes, depth: int, rows: int) -> Rendering:
    """Plays the main screen's last `depth` bytes, and keeps that many `rows` of scrollback."""
    main, alternate = bytearray(), None
    pieces = _SWITCH.split(output)
    for switch, piece in zip([b"l", *pieces[1::2]], pieces[::2], strict=True):
        if switch == b"h" and alternate is None:
            alternate = bytearray(_last_size(main))
        elif switch != b"h" and alternate is not None:
            main += _last_size(alternate)
            alternate = None
        (main if alternate is None else alternate).extend(piece if switch else b"\x1b" + piece)
    cut = max(len(main) - depth, 0)
    played = _played(main, cut and max(main.find(b"\n", cut, cut + 4096), cut), rows)
    lines, screen = played.text_lines(scrollback=True), played.text_lines(scrollback=False)
    if alternate is not None:
        cleared = max(alternate.rfind(b"\x1b[2J"), 0)
        screen = _played(alternate, cleared, 0).text_lines(scrollback=False)
        lines += screen
    return Rendering(list(dropwhile(not_, lines)), screen, cut > 0, played.overflowed)


def plain_text(output: bytes) -> str:
    """Recent scrollback, then the screen."""
    return "\n".join(render(output, SCROLLBACK_BYTES, SCROLLBACK_LINES).lines)


def _last_size(output: bytes | bytearray) -> bytes:
    sizes = _SIZE.findall(output)
    return size_mark(*map(int, sizes[-1])) if sizes else b""


def _played(output: bytearray, start: int, scrollback: int) -> _Screen:
    screen = _Screen(*DEFAULT_SIZE, scrollback)
    screen.play(_last_size(output[:start]) + output[start:])
    return screen


class Cursor:
    """Works out the cursor's position when asked, from the latest output alone."""

    def __init__(self) -> None:
        self._screen: _Screen | None = None
        self._unplayed = b""
        self._skipped = False

    def follow(self, output: bytes) -> None:
        self._skipped |= len(self._unplayed) + len(output) > _CURSOR_BYTES
        self._unplayed = (self._unplayed + output[-_CURSOR_BYTES:])[-_CURSOR_BYTES:]

    def position(self, rows: int, columns: int) -> tuple[int, int]:
        """Row and column, counted from 1."""
        screen = self._screen = self._screen or _Screen(rows, columns, 0)
        # That much output has most likely scrolled to the bottom, or else it places the cursor.
        start = b"\x1b[%dH" % rows if self._skipped else b""
        resize = (
            b"" if (screen.lines, screen.columns) == (rows, columns) else size_mark(rows, columns)
        )
        screen.play(resize + start + self._unplayed)
        self._unplayed, self._skipped = b"", False
        screen.buffer.clear()
        return screen.cursor.y + 1, min(screen.cursor.x + 1, columns)
