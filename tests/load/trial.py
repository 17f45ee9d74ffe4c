"""The course of a trial: build up, a storm of faults, a long calm, and the audit."""

import itertools
import random
import sqlite3
import subprocess
import threading
import time
import traceback
from collections import Counter
from contextlib import closing, contextmanager, suppress
from functools import partial

import psutil

from jupyter_orca.client.connection import subscribe
from tests.load import contests, faults, gauges
from tests.load.desks import Desk
from tests.load.ledger import AFTERMATH, PATIENCE, Problem, expect, missing
from tests.load.stage import STATUS, UNCOMMITTED
from tests.support import git, wait_for

USERS = 4
# Shares of the time. Leaks show only in processes that live, so the calm has no kills.
STORM, WARM_UP, CALM = 0.55, 0.1, 0.35
FIRST_FAULTS = (faults.kill_engine, faults.kill_host, faults.start_servers, faults.fill_disk)
FAULTS = (
    faults.kill_engine_on_full_disk,
    faults.stop_server,
    faults.kill_engine,
    faults.fill_disk,
    faults.drop_sockets,
)


class Trial:
    def __init__(self, ledger, worktrees, agents, seconds, only=None):
        self.ledger, self.stage, self.seconds = ledger, ledger.stage, seconds
        turns = [max(int(seconds / 5), 1)] * agents + [None] * (worktrees - agents)
        self.desks = [Desk(ledger, turn) for turn in turns]
        self.faults = [getattr(faults, only)] if only else [*FAULTS * 2, faults.kill_host]
        self.working = []
        self._watching = True

    def run(self):
        self._at_each_desk(Desk.open)
        self.ledger.say(f"{len(self.desks)} worktrees are open")
        page = threading.Thread(target=self._watch, daemon=True)
        page.start()
        with self._users_at_work():
            self._storm()
        self._at_each_desk(lambda desk: desk.longest_turn and desk.work())
        status = self.ledger.do("status")
        (other,) = {server.process.pid for server in self.stage.serving} - {status["engine_pid"]}
        processes = {
            "engine": psutil.Process(status["engine_pid"]),
            "terminal host": psutil.Process(status["host_pid"]),
            "second server": psutil.Process(other),
        }
        self._calm(WARM_UP)
        self.before = gauges.lowest(processes, 1 + self.seconds / 100)
        self._calm(CALM)
        with suppress(AssertionError):
            wait_for(lambda: not self._risen(processes), 10 + self.seconds / 20)
        for problem in gauges.risen(self.before, self.after):
            self.ledger.report(problem)
        self._audit()
        self._sabotage(processes)
        self._watching = False
        page.join(PATIENCE)
        self._stop()

    def _risen(self, processes):
        self.after = gauges.lowest(processes, 1)
        return gauges.risen(self.before, self.after)

    def _attempt(self, work):
        try:
            work()
        except Exception as error:
            self.ledger.report(error if isinstance(error, Problem) else traceback.format_exc())
            return False
        return True

    def _use(self, desk, work):
        desk.broken = desk.broken or not self._attempt(partial(work, desk))

    @contextmanager
    def _threads(self, jobs):
        threads = [threading.Thread(target=job, daemon=True) for job in jobs]
        for thread in threads:
            thread.start()
        yield
        for thread in threads:
            thread.join(3 * PATIENCE)
            expect(not thread.is_alive(), "An operation hangs")

    def _at_each_desk(self, work):
        def user(number):
            for desk in self.desks[number::USERS]:
                self._use(desk, work)

        with self._threads(partial(user, number) for number in range(USERS)):
            pass

    @contextmanager
    def _users_at_work(self):
        over = threading.Event()

        def user(number):
            while not over.wait(0.1):
                self._use(random.choice(self.desks[number::USERS]), Desk.work)

        def organizer(contest):
            while not over.wait(self.seconds / 100):
                self._attempt(partial(contest, self.ledger))

        jobs = [partial(user, number) for number in range(USERS)]
        with self._threads(jobs + [partial(organizer, c) for c in (contests.race, contests.run)]):
            try:
                yield
            finally:
                over.set()

    def _watch(self):
        """Follow the events as an open page does, and note each second how many agents work."""
        statuses, noted = {}, 0
        for event in subscribe(lambda: False):
            if not self._watching:
                return
            if event and event["type"] in ("state", "changed"):
                statuses |= {agent["id"]: agent["status"] for agent in event["agents"]}
            if time.monotonic() > noted + 1:
                noted = time.monotonic()
                self.working.append(list(statuses.values()).count("working"))

    def _storm(self):
        """Each kind of fault comes at least once. The host's death is rarer: it ends all agents."""
        end = time.monotonic() + STORM * self.seconds
        course = itertools.chain(FIRST_FAULTS, itertools.cycle(self.faults))
        for number, fault in enumerate(course):
            if number >= len(FIRST_FAULTS) + 2 and time.monotonic() > end:
                break
            time.sleep(random.uniform(0.5, 1.5) * self.seconds / 60)
            self._attempt(partial(fault, self.ledger))
        time.sleep(AFTERMATH)

    def _calm(self, share):
        self.ledger.say("calm, but for dropped sockets")
        end = time.monotonic() + share * self.seconds
        with self._users_at_work():
            while time.monotonic() < end:
                self._attempt(partial(faults.drop_sockets, self.ledger))
                self.ledger.do("worktree.ps")
                time.sleep(self.seconds / 60)

    def _audit(self):
        self.ledger.say("audit")
        (self.stage.folder / "finish").touch()
        self._at_each_desk(Desk.audit)
        self._attempt(self._audit_checkout)
        for token, times in Counter(self.stage.done_tokens()).items():
            if times > 1 or token == "stray-enter":
                self.ledger.report(f"Agents were sent {token} {times} times")

    def _audit_checkout(self):
        repo = self.stage.repo
        lost = missing(repo, self.ledger.landed | UNCOMMITTED)
        expect(not lost, f"The user's checkout has lost {lost}")
        status = git(repo, "status", "--porcelain")
        expect(status == STATUS, f"The user's checkout has the status\n{status}")
        git(repo, "fsck", "--no-dangling")
        listed = {each["path"] for each in self.ledger.do("worktree.list")}
        known = {line.split()[0] for line in git(repo, "worktree", "list").splitlines()[1:]}
        wanted = {str(desk.path) for desk in self.desks}
        expect(listed == known == wanted, f"Stray worktrees: {listed ^ wanted | known ^ wanted}")

    def _sabotage(self, processes):
        """Do what the checks are there to find, to see that they do."""

        def must_find(what, found):
            if not found:
                self.ledger.report(f"The check for {what} can't fail")

        desk = self.desks[-1]
        (desk.path / f"notes/{desk.name}").unlink()
        (self.stage.repo / "untracked.txt").write_text("overwritten\n")
        for what, check in (("lost files", desk.audit), ("the checkout", self._audit_checkout)):
            try:
                check()
            except Problem:
                continue
            must_find(what, False)
        before = gauges.lowest(processes, 0.5)
        unfinished = [faults.connect(self.ledger, bytes(4 << 20)) for _ in range(40)]
        found = " ".join(gauges.risen(before, gauges.lowest(processes, 0)))
        for gauge in ("MB", "descriptors", "threads"):
            must_find(gauge, f"{gauge} of the engine" in found)
        for connection in unfinished:
            connection.close()
        with subprocess.Popen(["sleep", "987"]) as stray:
            must_find("processes", wait_for(lambda: "sleep 987" in gauges.left_over()))
            stray.kill()

    def _stop(self):
        self.ledger.do("shutdown", terminals=True)
        while self.stage.serving:
            self.stage.serving.pop().stop()

    def inspect_remains(self):
        with suppress(AssertionError):
            wait_for(lambda: not gauges.left_over(), 30)
        for command in gauges.left_over():
            self.ledger.report(f"A process is left over: {command}")
        with closing(sqlite3.connect(self.stage.home / "state.sqlite")) as database:
            if (verdict := database.execute("PRAGMA integrity_check").fetchall()) != [("ok",)]:
                self.ledger.report(f"The state is damaged: {verdict}")
        for line in gauges.crashes([*self.stage.folder.glob("*.log"), *self.logs()]):
            self.ledger.report(f"A traceback was logged: {line}")

    def logs(self):
        return list(self.stage.home.glob("*.log"))
