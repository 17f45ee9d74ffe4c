"""The store's format. Migration N takes a file from version N to N + 1; never edit one."""

import sqlite3

from jupyter_orca.api.errors import OrcaError

MIGRATIONS = [
    """
    CREATE TABLE repositories (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE worktrees (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE terminals (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE agents (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE checkpoints (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE races (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE landings (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    """,
    """
    CREATE TABLE comments (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE marks (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE conversations (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE entries (
        position INTEGER PRIMARY KEY, agent TEXT NOT NULL, key TEXT NOT NULL,
        revision INTEGER NOT NULL, kind TEXT NOT NULL, time REAL NOT NULL, text TEXT NOT NULL,
        tool TEXT, output TEXT, failed INTEGER NOT NULL, UNIQUE (agent, key)
    );
    CREATE INDEX entries_by_revision ON entries (agent, revision);
    CREATE TABLE charges (
        key TEXT PRIMARY KEY, agent TEXT NOT NULL, account TEXT, time REAL NOT NULL,
        model TEXT NOT NULL, input INTEGER NOT NULL, cached INTEGER NOT NULL,
        cache_write INTEGER NOT NULL, output INTEGER NOT NULL, cost REAL
    );
    CREATE INDEX charges_by_agent ON charges (agent);
    """,
    """
    CREATE TABLE runs (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE tasks (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE dispatches (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE messages (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE gates (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE plans (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE places (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE cooldowns (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE automations (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE firings (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE links (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE trackings (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE pulls (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE hosts (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE receivers (id TEXT PRIMARY KEY, record TEXT NOT NULL);
    """,
]


def migrate(database: sqlite3.Connection) -> None:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise OrcaError(
            "version_mismatch",
            f"The state was written by a newer jupyter-orca (format {version}; this one reads up "
            f"to {len(MIGRATIONS)}). Upgrade jupyter-orca.",
        )
    for number, script in enumerate(MIGRATIONS[version:], start=version + 1):
        database.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT;")
