"""Whatever happens in whatever order, all that was written can be had back."""

import itertools
import os
from pathlib import Path

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import jupyter_orca as orca
from tests.support import commit, git, write
from tests.support.races import files_of, state_of

NAMES = st.sampled_from(["a.txt", "b.txt", "new/c.txt", "model.ignored"])
INDEX = st.integers(0, 5)
numbers = itertools.count()


def lines_in(folder):
    files = files_of(folder).values()
    return {line for content, _ in files for line in content.decode().splitlines()}


def pick(choices, index):
    return choices[index % len(choices)]


class Life(RuleBasedStateMachine):
    """Edits only ever add a line that is unique, so no line may disappear."""

    folder: Path
    seen: set[str]

    @initialize()
    def begin(self):
        self.repo = self.folder / f"repo{next(numbers)}"
        self.repo.mkdir()
        os.chdir(self.repo)
        git(self.repo, "init", "-q")
        commit(self.repo, {"a.txt": "a\n", "b.txt": "b\n", ".gitignore": "*.ignored\n"})
        self.ready, self.away, self.checkpoints = {}, {}, []
        self.written = {self.repo: set()}
        self.create(False, "a.txt")

    def add_line(self, folder, name):
        line, file = f"line {next(numbers)}", folder / name
        write(folder, {name: (file.read_text() if file.exists() else "") + line + "\n"})
        self.written[folder].add(line)

    @precondition(lambda self: len(self.written) < 4)
    @rule(current_files=st.booleans(), name=NAMES)
    def create(self, current_files, name):
        worktree = orca.worktrees.create("task", current_files=current_files)
        path = self.ready[worktree.id] = Path(worktree.path)
        self.written[path] = set()
        self.add_line(path, name)

    @rule(index=INDEX, name=NAMES)
    def edit(self, index, name):
        self.add_line(pick([*self.ready.values(), self.repo], index), name)

    @rule(index=INDEX)
    def commit_all(self, index):
        folder = pick([*self.ready.values(), self.repo], index)
        git(folder, "add", "-A")
        git(folder, "commit", "-qm", "Work", "--allow-empty")

    @precondition(lambda self: self.ready)
    @rule(index=INDEX)
    def checkpoint(self, index):
        id = pick(list(self.ready), index)
        self.checkpoints.append((id, orca.checkpoints.create(id).id, self.unignored(id)))

    @precondition(lambda self: any(id in self.ready for id, *_ in self.checkpoints))
    @rule(index=INDEX)
    def roll_back(self, index):
        id, checkpoint, files = pick([c for c in self.checkpoints if c[0] in self.ready], index)
        now, before = self.unignored(id), state_of(self.ready[id])
        self.checkpoints.append((id, orca.checkpoints.restore(id, checkpoint).id, now))
        assert self.unignored(id) == files
        assert state_of(self.ready[id]) | {"files": None} == before | {"files": None}
        self.seen.add("roll back")

    def unignored(self, id):
        files = files_of(self.ready[id])
        return {name: file for name, file in files.items() if not name.endswith(".ignored")}

    @precondition(lambda self: self.ready)
    @rule(index=INDEX, commit=st.booleans(), squash=st.booleans(), hand_over=st.booleans())
    def merge(self, index, commit, squash, hand_over):
        id = pick(list(self.ready), index)
        options = {
            "commit": commit,
            "squash": squash,
            "on_conflict": "user" if hand_over else "stop",
        }
        if not (landing := self.attempt(orca.worktrees.merge, id, **options)):
            return
        self.seen.add("hand over" if landing.conflicts else "merge")
        for name in landing.conflicts:
            lines = (self.ready[id] / name).read_text().splitlines(keepends=True)
            write(self.ready[id], {name: "".join(line for line in lines if line[0] not in "<=>")})

    def undoable(self):
        listed = [*orca.worktrees.list(), *orca.trash.list()]
        return [worktree.id for worktree in listed if worktree.can_undo]

    @precondition(undoable)
    @rule(index=INDEX)
    def undo(self, index):
        if self.attempt(orca.worktrees.undo, pick(self.undoable(), index)):
            self.seen.add("undo")

    def attempt(self, operation, id, **options):
        before = state_of(self.repo)
        try:
            return operation(id, **options)
        except orca.OrcaError as error:
            if error.code not in ("conflict", "refused"):
                raise
        assert state_of(self.repo) == before
        return None

    @precondition(lambda self: self.ready)
    @rule(index=INDEX, archive=st.booleans())
    def put_away(self, index, archive):
        id = pick(list(self.ready), index)
        path = self.ready.pop(id)
        self.away[id] = path, self.work_in(path)
        (orca.worktrees.archive if archive else orca.worktrees.remove)(id)

    def work_in(self, path):
        # The branch may come back under another name.
        return state_of(path) | {"head": None}

    @precondition(lambda self: self.away)
    @rule(index=INDEX)
    def restore(self, index):
        id = pick(list(self.away), index)
        path, work = self.away.pop(id)
        orca.worktrees.restore(id)
        assert self.work_in(path) == work
        self.ready[id] = path

    @rule()
    def collect_garbage(self):
        git(self.repo, "reflog", "expire", "--expire=now", "--all")
        git(self.repo, "gc", "-q", "--prune=now")

    @invariant()
    def the_users_own_lines_stay_in_their_checkout(self):
        assert self.written[self.repo] <= lines_in(self.repo)

    def teardown(self):
        if not hasattr(self, "written"):
            return
        self.collect_garbage()
        while self.away:
            self.restore(0)
        for id, path in self.ready.items():
            missing = self.written[path] - lines_in(path)
            for checkpoint in reversed(orca.checkpoints.list(id)):
                if missing:
                    orca.checkpoints.restore(id, checkpoint.id)
                    missing -= lines_in(path)
            assert not missing


def test_no_content_becomes_unrecoverable(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Life.folder, Life.seen = tmp_path, set()
    run_state_machine_as_test(
        seed(3)(Life),
        settings=settings(
            max_examples=20,
            stateful_step_count=30,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
    assert Life.seen == {"merge", "hand over", "undo", "roll back"}
