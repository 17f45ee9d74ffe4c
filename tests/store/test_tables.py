import sqlite3
from collections import namedtuple
from contextlib import closing

import psutil
import pytest

from jupyter_orca.store import migrations
from jupyter_orca.store.records import RepositoryRecord, TerminalRecord
from jupyter_orca.store.tables import Store
from tests.support.races import refused

Mount = namedtuple("Mount", "mountpoint fstype")


@pytest.fixture
def path(tmp_path):
    with closing(Store(tmp_path / "state.sqlite")) as store:
        store.terminals.put(TerminalRecord(id="t", worktree=None, title="caf\udce9"))
    return tmp_path / "state.sqlite"


def test_records_come_back_whole(path):
    with closing(Store(path)) as store:
        assert store.terminals.all() == [TerminalRecord(id="t", worktree=None, title="caf\udce9")]


def test_no_wal_on_a_network_disk(path, monkeypatch):
    mounts = [Mount("/", "ext4"), Mount(str(path.parent), "nfs4")]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    with closing(Store(path)) as store:
        assert store.database.execute("PRAGMA journal_mode").fetchone() == ("persist",)
        assert len(store.terminals.all()) == 1


def test_a_failed_transaction_changes_nothing_and_tells_nobody(path):
    heard = []
    with closing(Store(path)) as store:
        store.listeners.append(heard.append)
        with pytest.raises(ZeroDivisionError), store.transaction():
            store.repositories.put(RepositoryRecord(id="/r"))
            store.terminals.delete("t")
            raise ZeroDivisionError
        assert (store.repositories.all(), len(store.terminals.all()), heard) == ([], 1, [])
    with closing(Store(path)) as store:
        assert (store.repositories.all(), len(store.terminals.all())) == ([], 1)


def test_migrations_run_once_each_and_all_or_nothing(path, monkeypatch):
    rename = "UPDATE terminals SET record = json_set(record, '$.title', 'migrated')"
    released = migrations.MIGRATIONS
    monkeypatch.setattr(migrations, "MIGRATIONS", [*released, f"{rename}; SELECT nonsense"])
    with pytest.raises(sqlite3.Error):
        Store(path)
    monkeypatch.setattr(migrations, "MIGRATIONS", released)
    with closing(Store(path)) as store:
        assert store.terminals["t"].title != "migrated"
    monkeypatch.setattr(migrations, "MIGRATIONS", [*released, rename])
    with closing(Store(path)) as store:
        assert store.terminals["t"].title == "migrated"
    monkeypatch.setattr(migrations, "MIGRATIONS", released)
    with refused("version_mismatch", "newer jupyter-orca"):
        Store(path)
