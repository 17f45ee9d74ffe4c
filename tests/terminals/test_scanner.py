import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jupyter_orca.terminals.scanner import ModeReport, PasteOn, Query, Scanner, Status

QUERIES = [
    b"\x1b[c",
    b"\x1b[>c",
    b"\x1b[6n",
    b"\x1b[?6n",
    b"\x1b[?u",
    b"\x1b[>0q",
    b"\x1b[18t",
    b"\x1b[4$p",
    b"\x1b[?1007$p",
    b"\x1b]7501;?\x07",
    b"\x1b]11;?\x1b\\",
    b"\x1b]4;1;?\x07",
    b"\x1bP$qm\x1b\\",
]
SHOWN = [
    b"text\r\n",
    "数据".encode(),
    b"\x1b[1;31m",
    b"\x1b[2 q",
    b"\x1b[>1u",
    b"\x1b[22;0t",
    b"\x1b[?1049h",
    b"\x1b[?1049l",
    b"\x1b[?1000;2004h",
    b"\x1b[2;10r",
    b"\x1b]0;title?\x07",
    b"\x1b]11;#ffffff\x1b\\",
    b"\x1b=",
    b"\x1bc",
]
STATUSES = [b"\x1b]7501;state=done\x07", b"\x1b]7501;state=working:msg=aGk=\x1b\\"]
FRAGMENTS = [
    b"\x1b",
    b"\x1b[",
    b"\x1b[?",
    b"\x1b]7501;",
    b"\x1bP",
    b"\\",
    b"\x07",
    b"6",
    b"n",
    b"c",
]


def scan(*pieces):
    """The tokens with adjacent bytes joined, and the final modes."""
    scanner, tokens = Scanner(), []
    for token in [*(t for piece in pieces for t in scanner.feed(piece)), scanner.flush()]:
        if isinstance(token, bytes) and tokens and isinstance(tokens[-1], bytes):
            tokens[-1] += token
        elif token != b"":
            tokens.append(token)
    return tokens, scanner.modes.sequences()


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(
    st.lists(st.sampled_from(QUERIES + SHOWN + STATUSES + FRAGMENTS) | st.binary(max_size=3)),
    st.lists(st.integers(0, 120)),
)
def test_the_result_is_the_same_however_the_stream_is_cut(parts, cuts):
    stream = b"".join(parts)
    edges = [0, *sorted(cuts), None]
    pieces = [stream[edges[i] : edges[i + 1]] for i in range(len(edges) - 1)]
    assert scan(*pieces) == scan(stream)
    assert scan(*re.findall(b"(?s).", stream)) == scan(stream)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(QUERIES + SHOWN + STATUSES)))
def test_viewers_get_everything_but_queries_and_statuses(parts):
    tokens, _ = scan(b"".join(parts))
    shown = b"".join(token for token in tokens if isinstance(token, bytes))
    assert shown == b"".join(part for part in parts if part in SHOWN)
    asked = [token for token in tokens if isinstance(token, Query | ModeReport)]
    assert len(asked) == sum(part in QUERIES for part in parts)


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"state=idle:app=codex", Status("idle", "", "", "")),
        (b"state=blocked:kind=question:id=a/b:msg=w6k", Status("blocked", "question", "é", "a/b")),
        (b"state=error:msg=A", Status("error", "", "", "")),
        (b"nonsense", Status("", "", "", "")),
    ],
)
def test_status_fields(body, status):
    assert scan(b"\x1b]7501;" + body + b"\x07")[0] == [status]


def test_an_endless_sequence_does_not_hold_output_back():
    stream = b"\x1b]7501;" + b"x" * 20_000
    assert Scanner().feed(stream) == [stream]


def test_a_mode_is_reported_as_it_was_when_asked():
    tokens, _ = scan(b"\x1b[?2004$p\x1b[?2004h\x1b[?2004$p\x1b[?4242$p")
    assert tokens == [
        ModeReport(2004, False),
        b"\x1b[?2004h",
        PasteOn(),
        ModeReport(2004, True),
        ModeReport(4242, None),
    ]


def test_modes_keep_their_order_until_a_reset():
    stream = b"\x1b[?1003;1049h\x1b[?1000h\x1b[?1003l\x1b[2;9r"
    assert scan(stream)[1] == b"\x1b[?1049h\x1b[?1000h\x1b[?1003l\x1b[2;9r"
    assert scan(stream + b"\x1bc")[1] == b""
