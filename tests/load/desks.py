"""Ordinary work in one worktree, with a note of all that it must hold."""

import itertools
import random
import subprocess
import time
from pathlib import Path

from jupyter_orca.api.errors import OrcaError
from tests.load.ledger import PATIENCE, Problem, ask, expect, missing
from tests.support import git

NUMBERS = itertools.count()
# Other faults must not even interrupt an agent.
FATAL_TO_AGENTS = {"kill the terminal host", "fill the disk"}


class Desk:
    """Only one thread works at a desk. `longest_turn` is None for one without an agent."""

    def __init__(self, ledger, longest_turn):
        self.ledger, self.do, self.stage = ledger, ledger.do, ledger.stage
        self.longest_turn = longest_turn
        self.broken = False

    def open(self):
        self.name = f"task-{next(NUMBERS)}"
        self.files, self.comments, self.commit = {}, set(), self.stage.start
        self.agent = self.token = None
        self.removed = False
        made = self.do("worktree.create", self._listed, name=self.name, base=self.stage.start)
        self.id, self.path = made["id"], Path(made["path"])
        self.edit()
        self.prompt()

    def work(self):
        if self.removed:
            self.restore()
        elif self.is_at_rest():
            chores = (self.edit, self.land, self.roll_back, self.review, self.remove, self.replace)
            if not self.longest_turn or random.random() < 0.25:
                random.choices(chores, (4, 3, 2, 2, 3, 1))[0]()
        else:
            return
        if self.removed and self.longest_turn:
            self.restore()
        if not self.token:
            self.prompt()

    def _listed(self):
        found = self.ledger.find("worktree.list", self.name)
        return found if found and found["state"] == "ready" else None

    def _own_agent(self):
        return next((each for each in self.do("agent.list") if each["worktree"] == self.id), None)

    def prompt(self):
        if not self.longest_turn:
            return
        if not self.agent:
            self.agent = self.do("agent.run", self._own_agent, worktree=self.id, agent="steady")
        token, self.prompted = f"prompt-{next(NUMBERS)}", time.monotonic()
        text = f"{token} {random.randint(0, self.longest_turn)}"
        # If the outcome is unknown, nothing is promised of this prompt.
        accepted = self.do("agent.send", lambda: "unknown", id=self.agent["id"], text=text)
        self.token = None if accepted == "unknown" else token
        if not self.token:
            self.prompt()

    def is_at_rest(self, timeout=0.001):
        """An accepted prompt has been carried out, unless its agent is shown as failed."""
        if not self.token:
            return True
        try:
            status = ask("agent.wait", id=self.agent["id"], timeout=timeout)["status"]
        except OrcaError:
            return False
        token, self.token = self.token, None
        if token in self.stage.done_tokens():
            self.files[f"notes/{token}"] = f"{token}\n"
            self.ledger.counts["prompts carried out"] += 1
        else:
            cause = self.ledger.faults_since(self.prompted) & FATAL_TO_AGENTS
            expect(status == "failed" and cause, f"{self.name} lost {token}, and is {status}")
            self.ledger.counts["prompts shown as failed"] += 1
        return True

    def _write(self, name):
        text = f"{self.name} {next(NUMBERS)}\n"
        while not self.stage.save(self.path / name, text):
            time.sleep(0.2)
        self.files[name] = text

    def edit(self):
        self._write(f"notes/{self.name}")
        self._write(f"notes/{self.name}-{random.randrange(3)}.{random.choice(['txt', 'bin'])}")
        if random.random() < 0.3:
            command = ["sh", "-c", "git add -A && git commit -qm Edit && git rev-parse HEAD"]
            done = subprocess.run(command, cwd=self.path, capture_output=True, text=True)
            self.commit = done.stdout.strip() or self.commit

    def _work(self):
        return {name: text for name, text in self.files.items() if not name.endswith(".bin")}

    def land(self):
        self.edit()
        self.do("worktree.merge", worktree=self.id)
        lost = missing(self.stage.repo, self._work())
        expect(not lost, f"The merge of {self.name} left out {lost}")
        if random.random() < 0.25:
            self.do("worktree.undo", lambda: not self._listed()["can_undo"], worktree=self.id)
            expect(missing(self.stage.repo, self._work()), f"{self.name} was not undone")
        else:
            self.ledger.landed.update(self._work())

    def roll_back(self):
        checkpoint, before = self.do("checkpoint.create", worktree=self.id), dict(self.files)
        self._write(f"notes/{self.name}")
        self.do("checkpoint.restore", worktree=self.id, id=checkpoint["id"])
        self.files = before
        self.verify()

    def review(self):
        self.edit()
        path, text = f"notes/{self.name}", f"Remark {next(NUMBERS)}"
        shown = [file["path"] for file in self.do("diff", worktree=self.id)["files"]]
        expect(path in shown, f"The diff of {self.name} lacks {path}")
        self.do("comment.add", worktree=self.id, path=path, text=text, line=1)
        self.comments.add(text)

    def remove(self):
        self.do(
            "worktree.remove", lambda: self.ledger.find("trash.list", self.name), worktree=self.id
        )
        self.removed = True
        expect(not self.path.exists(), f"{self.name} is removed, but its folder is there")

    def restore(self):
        self.path = Path(self.do("worktree.restore", self._listed, worktree=self.id)["path"])
        self.removed = False
        self.verify()

    def replace(self):
        self.remove()
        self.do(
            "trash.empty", lambda: not self.ledger.find("trash.list", self.name), worktree=self.id
        )
        self.open()

    def verify(self):
        lost = missing(self.path, self.files)
        expect(not lost, f"{self.name} has lost {lost}")
        expect(self.commit in git(self.path, "rev-list", "HEAD"), f"{self.name} has lost a commit")

    def audit(self):
        if self.removed:
            self.restore()
        if not self.is_at_rest(PATIENCE):
            raise Problem(f"{self.name} never finished {self.token}: {self._own_agent()}")
        self.verify()
        if self.comments:
            kept = {comment["text"] for comment in self.do("comment.list", worktree=self.id)}
            expect(kept >= self.comments, f"{self.name} has lost {self.comments - kept}")
