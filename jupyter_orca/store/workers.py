"""Background work that brings the world in line with a record."""

import logging
import threading
from collections.abc import Callable
from weakref import WeakValueDictionary

from jupyter_orca.store.room import blame
from jupyter_orca.store.tables import StoreClosed

log = logging.getLogger(__name__)


class Workers:
    """Runs `work(id)` in a thread after each `kick(id)`, never twice at once for one id."""

    def __init__(self, work: Callable[[str], None]) -> None:
        self._work = work
        self._lock = threading.Lock()
        self._again: dict[str, bool] = {}

    def kick(self, id: str) -> None:
        with self._lock:
            running = id in self._again
            self._again[id] = True
        if not running:
            threading.Thread(target=self._run, args=[id], name=f"orca-{id}", daemon=True).start()

    def _run(self, id: str) -> None:
        while True:
            with self._lock:
                if not self._again[id]:
                    del self._again[id]
                    return
                self._again[id] = False
            try:
                self._work(id)
            except StoreClosed:
                pass  # the next engine takes the work up from the records
            except Exception as error:
                if not blame(error):
                    log.exception("Background work on %s failed", id)


class Locks:
    """A re-entrant lock for each key, kept only while someone holds it or waits for it."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._locks: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()

    def __getitem__(self, key: str) -> threading.RLock:
        with self._guard:
            return self._locks.setdefault(key, threading.RLock())
