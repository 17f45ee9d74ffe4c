"""Proof that files have not changed, from inotify. Elsewhere there is simply never any proof."""

import os
import sys
import threading
from collections.abc import Container, Iterable
from contextlib import suppress
from pathlib import Path

from jupyter_orca.git.files import is_local

if sys.platform == "linux":
    from inotify_simple import INotify, flags

    WRITES = int(flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE)
    ENTRIES = int(flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO)
    MASK = WRITES | ENTRIES | flags.DELETE_SELF | flags.MOVE_SELF | flags.ONLYDIR

# The user's editors need watches too.
SHARE_OF_WATCHES = 0.5
ANY_NAME = "/"


class Watch:
    """`holds` until something that it covers changes. That is known as of the last `drain`."""

    def __init__(self) -> None:
        self.holds = True
        # False if something could not be watched, so that no change need ever be heard of.
        self.complete = True
        self.subjects: list[tuple[int, str]] = []


class Watcher:
    def __init__(self, limit: int | None = None) -> None:
        self._lock = threading.RLock()
        # For each watched folder and name in it: who cares, and whose writes they don't mind.
        self._watches: dict[int, dict[str, dict[Watch, Container[str]]]] = {}
        self._local: dict[int, bool] = {}
        self._inotify = None
        self._limit = 0
        if sys.platform == "linux":
            with suppress(OSError):
                allowed = int(Path("/proc/sys/fs/inotify/max_user_watches").read_text())
                self._limit = int(allowed * SHARE_OF_WATCHES) if limit is None else limit
                self._inotify = INotify()

    def close(self) -> None:
        with self._lock:
            self._void(self._watches.values())
            if self._inotify:
                self._inotify.close()
            self._inotify = None

    def begin(self) -> Watch:
        self.drain()  # what happened earlier is no concern of the new watch
        return Watch()

    def add_folder(self, watch: Watch, folder: str, muted: Container[str] = ()) -> None:
        """Cover a folder's entries, apart from writes to the `muted` ones."""
        if not self._add(watch, folder, ANY_NAME, muted):
            watch.holds = False

    def add_files(self, watch: Watch, paths: Iterable[str]) -> None:
        """Cover these paths, whether or not they or their folders exist."""
        for path in paths:
            folder, name = os.path.split(path)
            missing = None
            while not self._add(watch, folder, name, ()):
                missing, (folder, name) = folder, os.path.split(folder)
            if missing and os.path.isdir(missing):
                watch.holds = False

    def release(self, watch: Watch) -> None:
        with self._lock:
            watch.holds = False
            for descriptor, name in watch.subjects:
                names = self._watches[descriptor]
                del names[name][watch]
                if not names[name]:
                    del names[name]
                if not names:
                    del self._watches[descriptor]
                    if self._inotify:
                        with suppress(OSError):  # it went with its folder
                            self._inotify.rm_watch(descriptor)
            watch.subjects.clear()

    def drain(self) -> None:
        """Take in every change made so far: the kernel queues it before the write returns."""
        with self._lock:
            for descriptor, mask, _, name in self._inotify.read(0) if self._inotify else ():
                names = self._watches.get(descriptor, {})
                if descriptor < 0:  # the queue overflowed
                    self._void(self._watches.values())
                elif not name:
                    self._void([names])
                else:
                    for key in (name, ANY_NAME):
                        for watch, muted in names.get(key, {}).items():
                            if mask & ENTRIES or name not in muted:
                                watch.holds = False

    def _void(self, folders: Iterable[dict[str, dict[Watch, Container[str]]]]) -> None:
        for names in folders:
            for watches in names.values():
                for watch in watches:
                    watch.holds = False

    def _add(self, watch: Watch, folder: str, name: str, muted: Container[str]) -> bool:
        """False if there is no such folder."""
        try:
            # Inotify hears nothing of what other machines write.
            if (
                watch.complete
                and self._is_local(folder)
                and self._subscribe(watch, folder, name, muted)
            ):
                return True
        except (FileNotFoundError, NotADirectoryError):
            return False
        except OSError:
            pass  # the system has no watches left, or the folder can't be read
        watch.complete = False
        self.release(watch)
        return True

    def _is_local(self, folder: str) -> bool:
        if (device := os.stat(folder).st_dev) not in self._local:
            self._local[device] = is_local(Path(folder))
        return self._local[device]

    def _subscribe(self, watch: Watch, folder: str, name: str, muted: Container[str]) -> bool:
        with self._lock:
            if not self._inotify:
                return False
            descriptor = self._inotify.add_watch(folder, MASK)
            if descriptor not in self._watches and len(self._watches) >= self._limit:
                self._inotify.rm_watch(descriptor)
                return False
            watches = self._watches.setdefault(descriptor, {}).setdefault(name, {})
            if watch not in watches:
                watch.subjects.append((descriptor, name))
            watches[watch] = muted
            return True
