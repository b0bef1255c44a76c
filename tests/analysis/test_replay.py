from itertools import product
from math import prod

from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from snowcheck.analysis import replay
from snowcheck.analysis.replay import Carrier, ship_chance


def route_of(*onward):
    return tuple(Carrier(f"s{n}", "raw", n == len(onward) - 1, tuple(to)) for n, to in enumerate(onward))


@st.composite
def gated_routes(draw):
    size = draw(st.integers(1, 8))
    senders = {taker: draw(st.sets(st.integers(0, taker - 1), min_size=1)) for taker in range(1, size)}
    route = route_of(*([taker for taker in senders if place in senders[taker]] for place in range(size)))
    return route, draw(st.lists(st.sampled_from([0, 0.25, 0.6, 1]), min_size=size, max_size=size))


def by_trying_every_outcome(route, misses):
    total = 0
    for missed in product([True, False], repeat=len(route)):
        reached = {0}
        for place, carrier in enumerate(route):
            if place in reached and missed[place]:
                reached.update(carrier.onward)
        if len(route) - 1 in reached and missed[-1]:
            total += prod(miss if past else 1 - miss for miss, past in zip(misses, missed, strict=True))
    return total


@given(gated_routes())
def test_on_any_graph_the_chance_is_that_of_trying_every_outcome(gated):
    assert ship_chance(*gated) == approx(by_trying_every_outcome(*gated))


def test_two_hundred_branches_are_exact():
    route = route_of(range(1, 201), *[[201]] * 200, [])
    assert ship_chance(route, [0.5, *[0.01] * 200, 0.8]) == approx(0.5 * (1 - 0.99**200) * 0.8)


def test_with_too_many_cases_the_chance_can_only_be_too_high(monkeypatch):
    route = route_of([1, 2, 3], [4, 5], [5, 6], [4, 6], [7], [7], [7], [])
    misses = [0.9, 0.3, 0.4, 0.5, 0.2, 0.3, 0.4, 0.9]
    monkeypatch.setattr(replay, "_MOST_CASES", 2)
    assert by_trying_every_outcome(route, misses) < ship_chance(route, misses) <= 0.9 * 0.9
