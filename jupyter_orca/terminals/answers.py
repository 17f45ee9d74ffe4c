"""What the host tells a program that asks about its terminal.

Viewers never see a query: there may be none or several, and each replay would answer it again.
Questions about colours and keyboard protocols depend on the viewer. They get no answer, which
programs take to mean that the feature is missing.
"""

from jupyter_orca.terminals.scanner import ModeReport, Query
from jupyter_orca.terminals.screen import Cursor

_FIXED = {
    b"]7501;?": b"\x1b]7501;?\x1b\\",
    b"[c": b"\x1b[?1;2c",
    b"[0c": b"\x1b[?1;2c",
    b"[>c": b"\x1b[>0;276;0c",
    b"[>0c": b"\x1b[>0;276;0c",
    b"[5n": b"\x1b[0n",
}


def answer(query: Query | ModeReport, cursor: Cursor, size: tuple[int, int]) -> bytes:
    if isinstance(query, ModeReport):
        return b"\x1b[?%d;%d$y" % (query.mode, {None: 0, True: 1, False: 2}[query.on])
    if query.text in (b"[6n", b"[?6n"):
        return b"\x1b%s%d;%dR" % (query.text.removesuffix(b"6n"), *cursor.position(*size))
    if query.text == b"[18t":
        return b"\x1b[8;%d;%dt" % size
    if query.text.startswith((b"P$q", b"P+q")):
        return b"\x1bP0%cr\x1b\\" % query.text[1]  # "no such setting"
    return _FIXED.get(query.text, b"")
