import dataclasses
import json
import random
from collections import Counter

from jupyter_orca.races.pacing.claims import Claim, Seat
from jupyter_orca.races.pacing.policy import PolicyFile
from jupyter_orca.races.pacing.seating import Admit, Seating

SEATS = [Seat("a", "a", "default"), Seat("a", "a", "work"), Seat("b", "b", "default")]


def test_limits_hold_and_any_tree_of_work_ends(tmp_path):
    chance = random.Random(3)
    for trial in range(100):
        places, limits = chance.randint(1, 4), {"a": chance.randint(1, 3), "a/work": 1}
        (home := tmp_path / str(trial)).mkdir()
        config = {"fleet": {"max_agents": places, "limits": limits}}
        (home / "config.yaml").write_text(json.dumps(config))
        policy, claims, made = PolicyFile(home).current(), {}, 0
        while claims or not made:
            running = [id for id, claim in claims.items() if claim.state == "running"]
            for _ in range(chance.randint(1, 3) if made < 30 else 0):
                made += 1
                claims[str(made)] = Claim(
                    id=str(made),
                    kind=chance.choice(["lane", "worker", "automation"]),
                    title="",
                    state="waiting",
                    seats=(chance.choice(SEATS),),
                    since=made,
                    group=chance.choice("xyz"),
                    host=chance.choice([None, None, "far"]),
                    parents=tuple(chance.sample(running, min(len(running), chance.randint(0, 1)))),
                )
            seating = Seating(list(claims.values()), policy, {})
            for claim in seating.waiting({}):
                if isinstance(seating.decide(claim, None), Admit):
                    busy = [
                        one
                        for one in claims.values()
                        if one.state == "running" and one.id not in seating.lenders
                    ]
                    keys = Counter(key for one in busy for key in {*one.seats[0].keys})
                    assert sum(one.host == claim.host for one in busy) < places
                    assert all(keys[key] < limits.get(key, 99) for key in claim.seats[0].keys)
                    seating.take(claim, claim.seats[0])
                    claims[claim.id] = dataclasses.replace(claim, state="running")
            parents = {parent for claim in claims.values() for parent in claim.parents}
            able = [
                id for id, one in claims.items() if one.state == "running" and id not in parents
            ]
            assert able, "deadlock"
            del claims[chance.choice(able)]
