import re
import time

from jupyter_orca.terminals.answers import answer
from jupyter_orca.terminals.output import without_sequences
from jupyter_orca.terminals.scanner import ModeReport, Query, Scanner
from jupyter_orca.terminals.screen import Cursor, plain_text, size_mark
from tests.fuzz.seeds import cut, for_each_seed

MODES = [1, 6, 7, 25, 47, 66, 1000, 1003, 1004, 1047, 1049, 2004, 2026]
PARAMETERS = ["", "0", "1", "2", "3", "4", "5", "6", "8", "18", "40", "999", *map(str, MODES)]
LONG_PARAMETERS = ["9" * 20, "1" * 64, "1" * 65, "7" * 5000, "1:2", "²"]
STRINGS = [
    "]0;",
    "]2;✦ ",
    "]4;1;",
    "]11;",
    "]8;;",
    "]7501;",
    "]7501;state=",
    "P$q",
    "P+q",
    "_",
    "^",
]
BODIES = ["", "?", "done", "blocked:msg=aGk", "a:msg=é", "x" * 16379, "x" * 16385, "\n"]
TEXTS = ["a", "word ", "x" * 130, "数据", "é", "\u0301", "\u200d", "👩‍🔬", "\x9b", "\u2028", "\x7f"]
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def piece(chance):
    pick = chance.choice
    match chance.randrange(10):
        case 0 | 1 | 2 | 3:
            numbers = PARAMETERS + LONG_PARAMETERS * (chance.random() < 0.2)
            parameters = ";".join(chance.choices(numbers, k=pick([0, 1, 1, 1, 2, 3])))
            end = pick([*"@ABCDEFGHJKLMPSTXZ`abcdefghhhlllmnqrrstu", "$p", "!p", " q", ""])
            text = f"\x1b[{pick(['', '', '', '?', '?', '>', '='])}{parameters}{end}"
        case 4:
            text = "\x1b" + pick(STRINGS) + pick(BODIES) + pick(["\a", "\x1b\\", "\x1b", ""])
        case 5:
            text = "\x1b" + pick([*"78DEHMc=>\\[]P", "", "#8", "(0", "%G"])
        case 6:
            text = pick(["\r", "\n", "\r\n", "\t", "\b", "\x0b", "\x0e", "\x18", "\0"])
        case 7:
            return chance.randbytes(chance.randrange(4))
        case _:
            text = pick(TEXTS)
    return text.encode()


def stream(chance):
    return b"".join(piece(chance) for _ in range(chance.choice([2, 8, 40])))


def scan(pieces):
    """What viewers are shown, the other tokens with their places in that, and the modes."""
    scanner, shown, others = Scanner(), b"", []
    for token in [*(token for each in pieces for token in scanner.feed(each)), scanner.flush()]:
        if isinstance(token, bytes):
            shown += token
        else:
            others.append((len(shown), token))
    modes = scanner.modes
    return shown, others, (modes.sequences(), modes.alternate_screen, *map(modes.get, MODES))


def test_the_scanner_is_indifferent_to_cuts_and_its_modes_can_be_replayed():
    def trial(chance):
        output = stream(chance)
        shown, others, modes = whole = scan([output])
        assert scan(cut(chance, output)) == whole
        assert others or shown == output
        assert scan([modes[0]])[2] == modes
        # They are stored as the first line of a log.
        assert b"\n" not in modes[0]

    for_each_seed(1500, trial)


def test_any_output_gives_plain_text_and_answers_in_good_time():
    def trial(chance):
        began, cursor, log = time.process_time(), Cursor(), b""
        for _ in range(3):
            size = chance.choice([1, 2, 24, 200]), chance.choice([1, 2, 80, 999])
            output = stream(chance)
            log += size_mark(*size) + output
            for token in Scanner().feed(output):
                if isinstance(token, bytes):
                    cursor.follow(token)
                elif isinstance(token, Query | ModeReport):
                    assert re.fullmatch(rb"(\x1b[ -~]+)*", answer(token, cursor, size))
            row, column = cursor.position(*size)
            assert 1 <= row <= size[0] and 1 <= column <= size[1]
        assert not CONTROLS.search(plain_text(log))
        assert "\x1b" not in without_sequences(log)
        assert time.process_time() - began < 20

    for_each_seed(30, trial)


def test_printed_lines_are_read_back_at_any_width_and_in_any_colour():
    def trial(chance):
        words = ["a", "word", " and ", "x" * 37, "数据", "é"]
        lines = [
            chance.choices(words, k=chance.randint(1, 12)) for _ in range(chance.randint(1, 9))
        ]
        marks = ["", "", "\x1b[1;31m", "\x1b]8;;link\x1b\\", "\x1b[?25l", "\x1b(B", "\a"]
        output = "\r\n".join("".join(w + chance.choice(marks) for w in line) for line in lines)
        size = size_mark(chance.randint(1, 12), chance.randint(4, 60))
        expected = "\n".join("".join(line).rstrip() for line in lines)
        assert plain_text(size + output.encode()) == expected

    for_each_seed(150, trial)
