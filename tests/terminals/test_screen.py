import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jupyter_orca.terminals.screen import SCROLLBACK_LINES, Cursor, plain_text, size_mark


@pytest.mark.parametrize(
    ("output", "text"),
    [
        (b"\x1b[1;38:2::1:2:3mred\x1b[0m\r\n10%\r99%", "red\n99%"),
        (b"\x1b[>4;2m\x1b[<u\x1b[?4m\x1b]8;;x\x1b\\a\x1bP+q1\x1b\\\x1b_G\x1b\\\x1b(Bb", "ab"),
        ("数据 é\r\n".encode() + b"\xff", "数据 é\n\ufffd"),
        (b"x" * 300 + b"\r\nnext", "x" * 300 + "\nnext"),
        (b"x" * 120 + b"\r\nnext", "x" * 120 + "\nnext"),
        (b"shell\r\n\x1b[?1049h\x1b[Hfull\x1b[3;3Hscreen", "shell\nfull\n\n  screen"),
        (b"shell\r\n\x1b[?1049h\x1b[Hfull\x1b[?1049lback", "shell\nback"),
        pytest.param(b"a\x1b[" + b"7" * 5000 + b"Cb", "ab", id="endless number"),
        (b"old\x1b[?1049hfull\x1bcnew", "new"),
        (b"old\r\nold\x1b[2J\x1b[Hnew", "new"),
        (b"a\x1b[sb\r\n\x1b[uc\x1b[ud-\x1b[3b", "ad----"),
        (b"a\r\nb\x1b[T\x1b[Hc", "c\na\nb"),
        (size_mark(5, 200) + b"\x1b[150Gx", " " * 149 + "x"),
        (b"top" + size_mark(5, 40) + b"\r\nnext", "top\nnext"),
    ],
)
def test_plain_text(output, text):
    assert plain_text(output) == text


def test_scrollback_keeps_the_latest_lines():
    lines = plain_text(b"".join(b"%d\r\n" % n for n in range(100_000))).splitlines()
    assert len(lines) > SCROLLBACK_LINES
    assert lines == [str(n) for n in range(100_000 - len(lines), 100_000)]


def test_the_cursor_is_followed_from_question_to_question():
    cursor = Cursor()
    for output, position in [
        (b"one\r\ntwo", (2, 4)),
        (b"\x1b7\x1b[999;999H", (32, 120)),
        (b"\x1b8", (2, 4)),
        (b"line\r\n" * 5000 + b"$ ", (32, 3)),
    ]:
        cursor.follow(output)
        assert cursor.position(32, 120) == position


CONTROL_SEQUENCES = st.builds(
    "\x1b[{}{}{}".format,
    st.sampled_from(["", "", "?", ">"]),
    st.lists(st.sampled_from(["", "0", "1", "2", "3", "6", "8", "999"]), max_size=3).map(";".join),
    st.sampled_from("@ABCDEFGHJKLMPSTXabdefghlmrstu"),
)
PIECES = st.sampled_from(["\x1b", "\x1b8", "\x1bM", "\x1b[?6h", "\x1b[2;3r", "\n", "数", "\u0301"])


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(CONTROL_SEQUENCES | PIECES | st.text(max_size=3), max_size=30))
def test_any_output_gives_plain_text_and_a_cursor_on_the_screen(parts):
    output = "".join(parts).encode()
    assert "\x1b" not in plain_text(output)
    cursor = Cursor()
    cursor.follow(output)
    row, column = cursor.position(10, 20)
    assert 1 <= row <= 10
    assert 1 <= column <= 20
