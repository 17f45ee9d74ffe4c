"""Decide which waiting work starts, and where. It reads and changes nothing outside itself."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from jupyter_orca.agents.accounts import USUAL
from jupyter_orca.races.pacing.claims import Claim, Seat
from jupyter_orca.races.pacing.policy import Policy
from jupyter_orca.store.queues import CooldownRecord

HERE = "This machine"
ALL = ""


class Admit(NamedTuple):
    turn: Seat
    seat: Seat


class Wait(NamedTuple):
    reason: str
    # Another place on its host is all that it lacks.
    for_place: bool = False


def _cooling(cooldown: CooldownRecord) -> str:
    when = time.strftime("%a %H:%M", time.localtime(cooldown.until))
    ending = f"resets on {when}" if cooldown.known else f"is tried again on {when}"
    return f"{cooldown.account} has reached its usage limit, and {ending}."


class Seating:
    def __init__(
        self, claims: list[Claim], policy: Policy, cooldowns: Mapping[str, CooldownRecord]
    ) -> None:
        self._claims = claims
        self._policy = policy
        self._cooldowns = cooldowns
        # They take no place, or else they and the work they wait for could block each other.
        self.lenders = {parent for claim in claims for parent in claim.parents}
        # These lend their places to other groups, or else one night's questions would stop all.
        # Their own group gets none: it would only ask more, and then run all at once.
        long_ago = time.time() - policy.idle_seconds
        self.unanswered = {c.id for c in claims if c.asked_at and c.asked_at <= long_ago}
        self._kept_hosts: Counter[tuple[str, str | None]] = Counter()
        self._kept_seats: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._asking: Counter[str | None] = Counter()
        self.on_host: Counter[str | None] = Counter()
        self.in_use: Counter[str] = Counter()
        self._in_group: Counter[str] = Counter()
        # The workers of each run that are next in line, in all and by agent and account.
        self._lined_up: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for claim in claims:
            if claim.state in ("running", "checking"):
                self.take(claim, claim.seats[0])
            elif claim.kind == "worker" and not self._cooling(claim, claim.seats[0]):
                self._lined_up[claim.group].update({ALL, *claim.seats[0].keys})

    def take(self, claim: Claim, seat: Seat) -> None:
        if claim.kind == "task":
            self._lined_up[claim.group].update({ALL, *seat.keys})
            return
        if claim.kind == "worker" and claim.state == "waiting":
            self._lined_up[claim.group].subtract({ALL, *seat.keys})
        if claim.id in self.lenders:
            return
        self._in_group[claim.group] += 1
        if claim.id in self.unanswered:
            self._kept_hosts[claim.group, claim.host] += 1
            self._kept_seats[claim.group].update(set(seat.keys))
        elif claim.state != "checking":
            self._asking[claim.host] += bool(claim.asked_at)
            self.on_host[claim.host] += 1
            self.in_use.update(set(seat.keys))

    def waiting(self, chains: Mapping[str | None, int]) -> list[Claim]:
        """The group that has the fewest places goes first, so a long run can't shut out a race."""
        ahead = self._in_group.copy()
        ranked = []
        waiting = (claim for claim in self._claims if claim.state == "waiting")
        # Within a group: what has its worktree, then what holds up the longest chain of tasks.
        for claim in sorted(
            waiting, key=lambda one: (one.kind == "task", -chains.get(one.task, 0), one.since)
        ):
            ranked.append((ahead[claim.group], claim))
            ahead[claim.group] += 1
        return [claim for _, claim in sorted(ranked, key=lambda pair: (pair[0], pair[1].since))]

    def decide(self, claim: Claim, last: Seat | None) -> Admit | Wait:
        """`last` is the seat whose turn it was last in the claim's group."""
        if claim.kind == "task":
            return self._line_up(claim, last)
        lends = claim.id in self.lenders
        if not lends and claim.group_limit and self._in_group[claim.group] >= claim.group_limit:
            group = "race" if claim.kind == "lane" else "run"
            return Wait(f"Its {group} is at its `max_parallel` of {claim.group_limit}.")
        reasons, in_use = [], self.in_use + self._kept_seats[claim.group]
        kept = self._kept_hosts[claim.group, claim.host]
        for turn, seat in self._routes(claim, last):
            crowded = "" if lends else self._crowded(seat, in_use)
            if reason := self._cooling(claim, seat) or crowded:
                reasons.append(reason)
            elif not lends and self.on_host[claim.host] + kept >= self._policy.places(claim.host):
                return Wait(self._full(claim.host, kept), for_place=True)
            else:
                return Admit(turn, seat)
        if self._cooling(claim, claim.seats[0]):
            reasons += [f"It can't move to {name}: {cause}" for name, cause in claim.unfit.items()]
        return Wait(" ".join(dict.fromkeys(reasons)))

    def _line_up(self, claim: Claim, last: Seat | None) -> Admit | Wait:
        """A task gets its worker a round early, so that its worktree is made while others work."""
        line, places = self._lined_up[claim.group], self._policy.places(claim.host)
        routes = list(self._routes(claim, last))
        if not (usable := [route for route in routes if not self._cooling(claim, route[1])]):
            return Wait(" ".join(dict.fromkeys(self._cooling(claim, seat) for _, seat in routes)))
        if line[ALL] < min(places, claim.group_limit or places):
            # An agent that could start it now is better than one that it has to wait for.
            for taken in (self.in_use + line, line):
                for turn, seat in usable:
                    if not self._crowded(seat, taken):
                        return Admit(turn, seat)
        return Wait("Other tasks of its run are ahead of it.")

    def _full(self, host: str | None, kept: int) -> str:
        asking = self._asking[host] + kept
        cause = f", with {asking} waiting for an answer" if asking else ""
        return f"{host or HERE} is at its limit of {self._policy.places(host)}{cause}."

    def _routes(self, claim: Claim, last: Seat | None) -> Iterator[tuple[Seat, Seat]]:
        first = claim.seats.index(last) + 1 if last in claim.seats else 0
        turns = claim.seats[first:] + claim.seats[:first]
        yield from ((turn, turn) for turn in turns)
        for turn in turns:
            if self._cooling(claim, turn):
                spares = self._policy.spares(turn, claim.may_change_vendor)
                for spare in spares:
                    # An account is a login on this machine.
                    if spare.agent not in claim.unfit and (spare.login == USUAL or not claim.host):
                        yield turn, spare

    def _cooling(self, claim: Claim, seat: Seat) -> str:
        cooldown = self._cooldowns.get(seat.account)
        if cooldown and (claim.heeds == "all" or (claim.heeds == "known" and cooldown.known)):
            return _cooling(cooldown)
        return ""

    def _crowded(self, seat: Seat, taken: Counter[str]) -> str:
        for key in seat.keys:
            if (limit := self._policy.limits.get(key)) and taken[key] >= limit:
                return f"{key} is at its limit of {limit}."
        return ""
