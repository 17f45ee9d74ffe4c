"""The JSON files in `formats` have records that a saved home lacks, as of hosts and pulls."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from jupyter_orca.store.migrations import MIGRATIONS
from jupyter_orca.store.tables import Store

SAVED = sorted(Path(__file__).with_name("formats").glob("*.json"))


def assert_kept(saved, now, place):
    """Later versions may add fields."""
    if isinstance(saved, dict):
        for key, value in saved.items():
            assert key in now, f"{place}.{key} was dropped"
            assert_kept(value, now[key], f"{place}.{key}")
    elif isinstance(saved, list):
        for value, other in zip(saved, now, strict=True):
            assert_kept(value, other, place)
    else:
        assert saved == now, place


@pytest.mark.parametrize("saved", SAVED, ids=lambda path: path.stem)
def test_a_saved_state_opens_whole(saved, tmp_path):
    tables, version = json.loads(saved.read_text()), int(saved.stem)
    with closing(sqlite3.connect(tmp_path / "state.sqlite")) as database:
        database.executescript(f"{''.join(MIGRATIONS[:version])} PRAGMA user_version = {version}")
        for name, records in tables.items():
            rows = [(record["id"], json.dumps(record)) for record in records]
            database.executemany(f"INSERT INTO {name} VALUES (?, ?)", rows)
        database.commit()

    with closing(Store(tmp_path / "state.sqlite")) as store:
        for name, records in tables.items():
            assert records, name
            assert_kept(records, msgspec.to_builtins(getattr(store, name).all()), name)
