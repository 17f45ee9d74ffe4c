import random
from itertools import combinations

import pytest

from jupyter_orca.widgets.graph import HEIGHT, WIDTH, lay_out


def reachable(links, start):
    found, waiting = set(), [start]
    for each in waiting:
        waiting += (new := set(links[each]) - found)
        found |= new
    return found


@pytest.mark.parametrize("seed", range(20))
def test_tasks_are_apart_and_below_all_that_they_need(seed):
    rng = random.Random(seed)
    names = [f"t{number}" for number in range(rng.choice([1, 7, 60, 200]))]
    pairs = [(n, rng.sample(names[:i], min(i, rng.randrange(4)))) for i, n in enumerate(names)]
    needs = dict(rng.sample(pairs, len(pairs)))
    layout = lay_out(needs, columns := rng.randrange(1, 9))

    assert layout.places.keys() == needs.keys()
    assert layout.width < (columns + 1) * (WIDTH + 14)
    for x, y in layout.places.values():
        assert 0 < x < layout.width - WIDTH and 0 < y < layout.height - HEIGHT
    for (x, y), (other_x, other_y) in combinations(layout.places.values(), 2):
        assert abs(x - other_x) > WIDTH or abs(y - other_y) > HEIGHT
    drawn = {name: [] for name in names}
    for edge in layout.edges:
        drawn[edge["target"]].append(edge["source"])
        assert layout.places[edge["source"]][1] + HEIGHT < layout.places[edge["target"]][1]
    for name in names:
        assert reachable(drawn, name) == reachable(needs, name)
        assert not any(reachable(drawn, need) & set(drawn[name]) for need in drawn[name])
