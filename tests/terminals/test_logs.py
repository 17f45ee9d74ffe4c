import asyncio
import os
import random

from jupyter_orca.terminals import allowance, events, output
from jupyter_orca.terminals.allowance import Allowance
from jupyter_orca.terminals.events import Dropped, Exited, PasteReady
from jupyter_orca.terminals.output import OutputLog, read_excerpt, read_output
from jupyter_orca.terminals.reading import read_text


def new_log(folder, grew=lambda size: None):
    folder.mkdir()
    return OutputLog(folder, lambda: b"", grew)


def test_reading_from_cursor_to_cursor_gives_every_byte_once(tmp_path, monkeypatch):
    monkeypatch.setattr(output, "SEGMENT_BYTES", 100)
    chance, log = random.Random(5), new_log(tmp_path / "t")
    cursor = 0
    for _ in range(300):
        written = [chance.randbytes(chance.randrange(90)) for _ in range(chance.randrange(5))]
        for piece in written:
            log.append(piece)
        excerpt = read_excerpt(tmp_path / "t", cursor)
        assert (excerpt.output, excerpt.whole) == (b"".join(written), True)
        cursor = excerpt.end
    log.close()
    assert not read_excerpt(tmp_path / "t", 1).whole


def test_a_read_looks_behind_a_spinner(tmp_path):
    log = new_log(tmp_path / "t")
    log.append(b"The answer\r\n" + b"\r\x1b[38;2;200;100;50mThinking\x1b[0m" * 6000)
    log.close()
    assert read_text(tmp_path / "t", 0, None, screen=True).text == "The answer\nThinking"


def test_the_oldest_output_goes_when_all_logs_pass_the_cap(tmp_path, monkeypatch):
    monkeypatch.setattr(output, "SEGMENT_BYTES", 1000)
    monkeypatch.setattr(allowance, "TOTAL_BYTES", 30_000)

    async def fill():
        (tmp_path / "opened").mkdir()
        (tmp_path / "opened/output.0~").touch()
        cap = Allowance(tmp_path, lambda name: name in ("0", str(number)))
        for number in range(12):
            log = new_log(tmp_path / str(number), cap.grew)
            for _ in range(75):
                log.append(b"x" * 98 + b"\r\n")
            log.append(b"last words")
            log.close()
            for file in (tmp_path / str(number)).iterdir():
                os.utime(file, (number, number))
            await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})
            assert sum(file.stat().st_size for file in tmp_path.glob("*/*")) <= 30_000

    asyncio.run(fill())
    running, oldest, newest = (read_output(tmp_path / name) for name in ("0", "1", "11"))
    assert running.endswith(b"last words")
    assert b"was dropped" in oldest
    assert len(newest) == 7510


def test_an_event_log_and_its_copy_stay_short_and_keep_their_offsets(tmp_path, monkeypatch):
    monkeypatch.setattr(events, "LOG_BYTES", 1000)
    (copy := tmp_path / "copy").mkdir()
    offset = 0
    for number in range(500):
        events.append_event(tmp_path, PasteReady(number))
        new, offset = events.read_events(tmp_path, offset)
        assert new == [PasteReady(number)]
        # The copy's host is out of reach for a while.
        if not 200 < number < 400:
            start, lines = events.read_lines(tmp_path, events.end_offset(copy))
            events.append_lines(copy, lines, start)
    for folder in (tmp_path, copy):
        assert (folder / events.LOG_NAME).stat().st_size < 1100
        (first, *kept), end = events.read_events(folder, 0)
        assert isinstance(first, Dropped)
        assert (kept, end) == (list(map(PasteReady, range(500 - len(kept), 500))), offset)
        assert len(kept) > 10


def test_ended_terminals_events_count_towards_the_cap(tmp_path, monkeypatch):
    monkeypatch.setattr(allowance, "TOTAL_BYTES", 10_000)
    monkeypatch.setattr(allowance, "LAST_EVENTS_BYTES", 200)
    for name in ("ended", "running"):
        (tmp_path / name).mkdir()
        for number in range(250):
            events.append_event(tmp_path / name, PasteReady(number))
    events.append_event(tmp_path / "ended", Exited(1, 3))

    async def sweep():
        Allowance(tmp_path, lambda name: name == "running").grew(1)
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})

    asyncio.run(sweep())
    assert sum(file.stat().st_size for file in tmp_path.glob("*/*")) <= 10_000
    assert events.exit_code(tmp_path / "ended") == 3
    assert len(events.read_events(tmp_path / "running", 0)[0]) == 250
