"""The engine's side: hand tables to a worker, whose memory and crashes are not Jupyter's."""

import json
import os
import select
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from jupyter_orca.api.errors import OrcaError
from jupyter_orca.api.results.diffs import FileDiff
from jupyter_orca.api.results.tables import TableDiff
from jupyter_orca.api.wording import format_size
from jupyter_orca.git.files import GIGABYTE
from jupyter_orca.review.changes import TABLE_TYPES, Change, Changes, suffix
from jupyter_orca.review.tables.jobs import Job, Source, failure
from jupyter_orca.worktrees.calls import Call
from jupyter_orca.worktrees.memo import Memo

TABLE_LIMIT = 5 * GIGABYTE
# A diff brings so many tables, of so many bytes in all. Others must be asked for by their path.
UNASKED_TABLES, UNASKED_BYTES = 20, 20 * 10**6
WORKERS = 2
COMMAND = [sys.executable, "-P", "-m", "jupyter_orca.review.tables"]


class _Worker:
    """A process that starts with its first job, and ends with the `stack`."""

    def __init__(self, call: Call, stack: ExitStack, turns: threading.Semaphore) -> None:
        self._call, self._stack, self._turns = call, stack, turns
        self._process: subprocess.Popen[bytes] | None = None

    def _pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        if not self._process:
            self._stack.enter_context(self._turns)
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(COMMAND, stdin=pipe, stdout=pipe, bufsize=0, cwd="/")
            self._stack.enter_context(self._process)
            self._stack.callback(self._process.kill)
        assert self._process.stdin and self._process.stdout
        return self._process.stdin, self._process.stdout

    def ask(self, job: Job) -> TableDiff | None:
        """None if the process died."""
        jobs, answers = self._pipes()
        with suppress(BrokenPipeError):
            jobs.write(json.dumps(job).encode() + b"\n")
        answer = b""
        while not answer.endswith(b"\n"):
            while not select.select([answers], [], [], 0.2)[0]:
                if self._call.abandoned():
                    self._end()
                    raise OrcaError("cancelled", "It was cancelled.")
            if not (piece := answers.read(2**20)):
                self._end()
                return None
            answer += piece
        table: TableDiff = json.loads(answer)
        return table

    def _end(self) -> None:
        self._stack.close()
        self._process = None


class Tables:
    def __init__(self) -> None:
        self._known: Memo[TableDiff] = Memo(
            20_000, lambda table: 10 + len(table["columns"]) * (1 + len(table["rows"]) // 10)
        )
        self._turns = threading.Semaphore(WORKERS)

    @contextmanager
    def _worker(self, call: Call) -> Iterator[_Worker]:
        with ExitStack() as stack:
            yield _Worker(call, stack, self._turns)

    def one(self, call: Call, changes: Changes, change: Change) -> TableDiff:
        with self._worker(call) as worker:
            return self._table(call, worker, changes, change)

    def add(self, call: Call, changes: Changes, files: list[FileDiff], everything: bool) -> None:
        """Give the data files among these their `table`, or a note on how to get it."""
        count, room = UNASKED_TABLES, UNASKED_BYTES
        with self._worker(call) as worker:
            for file in files:
                change = changes.files[file["path"]]
                if file["preview"] != "table" or change.old == change.new:
                    continue
                size = max(file["size_before"] or 0, file["size_after"] or 0)
                if everything or (count > 0 and size <= room):
                    count, room = count - 1, room - size
                    file["table"] = self._table(call, worker, changes, change)
                elif not file["note"]:
                    file["note"] = "To compare it as a table, name it with `--path`, or `paths=`."

    def _table(self, call: Call, worker: _Worker, changes: Changes, change: Change) -> TableDiff:
        if known := self._known.get(change.key):
            return known
        sides = (changes.old, change.old_path), (changes.new, change.path)
        sizes = [side.size(path) for side, path in sides]
        if (largest := max(size or 0 for size in sizes)) > TABLE_LIMIT:
            return failure(f"Too large to compare: the limit is {format_size(TABLE_LIMIT)}.")
        if any(v and size is None for v, size in zip((change.old, change.new), sizes, strict=True)):
            return failure("It is no longer there.")
        if largest > UNASKED_BYTES:
            call.progress(f"Comparing {change.path} ({format_size(largest)})")
        try:
            with ExitStack() as stack:
                scratch = tempfile.TemporaryDirectory(
                    prefix="orca-table-", ignore_cleanup_errors=True
                )
                job = Job(folder=stack.enter_context(scratch), before=None, after=None)
                for name, (side, path), size in zip(("before", "after"), sides, sizes, strict=True):
                    if size is not None:
                        # Under a name of ours, since DuckDB takes a file's name for a pattern.
                        link = Path(job["folder"], name)
                        os.symlink(stack.enter_context(side.folder([path])) / path, link)
                        job[name] = Source(path=str(link), format=TABLE_TYPES[suffix(path)])  # type: ignore[literal-required]
                table = worker.ask(job)
        except (OrcaError, OSError) as error:
            if call.abandoned():
                raise
            return failure(f"It can't be read: {error}")
        if table is None:
            return failure("DuckDB crashed on it. The file may be damaged, or memory short.")
        if not table["error"] and changes.is_current(change):
            self._known.put(change.key, table)
        return table
