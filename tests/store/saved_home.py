"""Pack a home and its repository without this machine's paths, and unpack them anywhere."""

import io
import os
import sqlite3
import sys
import tarfile
from contextlib import closing
from pathlib import Path

FORMATS = Path(__file__).with_name("formats")
FOLDERS = ("orca", "repo", "python")
STATE = "orca/state.sqlite"


def _places(root):
    """What stands for each path in an archive. Those that may lie within another come first."""
    interpreter = Path(sys.executable).resolve()
    return {
        "/SAVED/root": str(root),
        "/SAVED/environment": sys.prefix,
        "/SAVED/interpreter": str(interpreter),
        "/SAVED/interpreters": str(interpreter.parent),
    }


def _translated(data, pairs):
    for old, new in pairs:
        data = data.replace(os.fsencode(old), os.fsencode(new))
    return data


def _dump(path):
    """As SQL, in which a path may change its length."""
    with closing(sqlite3.connect(path)) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        return "\n".join([*database.iterdump(), f"PRAGMA user_version = {version};"]).encode()


def pack(root, archive):
    pairs = [(path, name) for name, path in _places(root).items()]
    with tarfile.open(archive, "w:xz") as saved:
        for path in sorted(path for folder in FOLDERS for path in (root / folder).rglob("*")):
            entry = saved.gettarinfo(path, path.relative_to(root))
            entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
            entry.linkname = _translated(entry.linkname.encode(), pairs).decode()
            if entry.isreg():
                data = _translated(_dump(path) if entry.name == STATE else path.read_bytes(), pairs)
                entry.size = len(data)
                saved.addfile(entry, io.BytesIO(data))
            elif not entry.isfifo():
                saved.addfile(entry)


def unpack(archive, root):
    pairs = sorted(_places(root).items(), reverse=True)
    with tarfile.open(archive) as saved:
        for entry in saved:
            path = root / entry.name
            path.parent.mkdir(parents=True, exist_ok=True)
            if entry.isdir():
                path.mkdir(exist_ok=True)
            elif entry.issym():
                path.symlink_to(_translated(entry.linkname.encode(), pairs).decode())
            elif entry.name == STATE:
                with closing(sqlite3.connect(path)) as database:
                    script = _translated(saved.extractfile(entry).read(), pairs)
                    database.executescript(script.decode())
            else:
                path.write_bytes(_translated(saved.extractfile(entry).read(), pairs))
                path.chmod(entry.mode)
