"""Reading OpenCode's database while no OpenCode has it open."""

import os
import subprocess
import sys

from jupyter_orca.conversations.transcripts import READERS
from jupyter_orca.conversations.transcripts.reader import Source
from jupyter_orca.store.conversations import Cursor

SESSION = """
PRAGMA journal_mode = WAL;
CREATE TABLE session (id, parent_id);
CREATE TABLE message (id, session_id, time_created, time_updated, data);
CREATE TABLE part (id, message_id, session_id, time_created, time_updated, data);
INSERT INTO message VALUES ('m', 's', 1, 1, '{"role": "assistant"}');
INSERT INTO part VALUES ('p', 'm', 's', 2, 2, '{"type": "text", "text": "The reply"}');
"""


def write(path, ending):
    program = (
        "import os, sqlite3, sys; database = sqlite3.connect(sys.argv[1]); "
        f"database.executescript(sys.argv[2]); {ending}"
    )
    subprocess.run([sys.executable, "-c", program, path, SESSION], check=True)


def texts(path):
    items, _ = READERS["opencode"].read(Source(path, session="s"), Cursor())
    return [item.text for item in items]


def test_the_index_is_not_rebuilt_since_that_locks_out_an_opencode_that_starts(tmp_path):
    write(tmp_path / "opencode.db", "os._exit(0)")
    index = tmp_path / "opencode.db-shm"
    os.utime(index, (0, 0))
    assert texts(tmp_path / "opencode.db") == ["The reply"]
    assert index.stat().st_mtime == 0


def test_a_database_that_was_closed_has_no_index_and_is_read(tmp_path):
    write(tmp_path / "opencode.db", "database.close()")
    assert not (tmp_path / "opencode.db-shm").exists()
    assert texts(tmp_path / "opencode.db") == ["The reply"]
