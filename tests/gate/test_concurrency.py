import asyncio
import gc
import sys
from concurrent.futures import ThreadPoolExecutor

from snowcheck.gate.live_run import LiveRun
from tests.gate.depot import GROWTH, LEDGER, RIGHT, WRONG

RUNS = range(40)


def stages(number):
    """One run's error is the next run's truth, so any mixing of runs shows."""
    true, wrong = 6001 + 7 * number, 6008 + 7 * number
    yield (
        "reader",
        f"Parcels in March: {wrong:,}",
        {"evidence": [f"The depot handled {true:,} parcels in March."]},
    )
    yield "reader", f"Parcels in March: {true:,}", {}
    yield "writer", f"The depot handled {true:,} parcels in March.", {"final": True}


def expected(number):
    return [("retry", [f"{6001 + 7 * number:,}"]), ("pass", []), ("pass", [])]


def gist(decision):
    return decision.action, [found.expected.split()[0] for found in decision.hallucinations]


def test_threads_keep_their_runs_apart_and_the_log_whole(gate, audit_log):
    def run(number):
        return [gist(gate.check(f"r{number}", name, text, **more)) for name, text, more in stages(number)]

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(run, RUNS)) == list(map(expected, RUNS))
    finally:
        sys.setswitchinterval(interval)
    audit = audit_log("--no-store")
    assert (audit["problems"], audit["summary"]["stopped_by_gates"], gate.open_runs) == ([], len(RUNS), 0)


def test_tasks_keep_their_runs_apart_and_the_loop_turning(gate):
    async def run(number):
        return [
            gist(await gate.acheck(f"r{number}", name, text, **more)) for name, text, more in stages(number)
        ]

    async def main():
        work, turns = asyncio.gather(*map(run, RUNS)), 0
        while not work.done():
            turns += 1
            await asyncio.sleep(0)
        return work.result(), turns

    answers, turns = asyncio.run(main())
    assert answers == list(map(expected, RUNS))
    assert turns > 5


def test_branches_of_one_run_march_be_checked_at_once(gate):
    gate.check("r", "reader", RIGHT, evidence=LEDGER)
    with ThreadPoolExecutor(8) as pool:
        branches = pool.map(
            lambda n: gate.check("r", f"b{n}", (GROWTH, WRONG)[n % 2], upstream=["reader"]), range(16)
        )
        assert [decision.action for decision in branches] == ["pass", "retry"] * 8


def test_finished_runs_are_freed(gate):
    def alive():
        gc.collect()
        return sum(type(one) is LiveRun for one in gc.get_objects())

    before = alive()
    gate.check("passed", "reader", RIGHT, evidence=LEDGER, final=True)
    gate.check("held", "reader", WRONG, evidence=LEDGER, final=True)
    gate.check("refused", "reader", RIGHT, upstream=["nobody"])
    assert (gate.open_runs, alive() - before) == (1, 1)
    gate.finish("held")
    assert (gate.open_runs, alive() - before) == (0, 0)


def test_a_run_that_was_dropped_for_room_is_not_checked_as_a_new_one(make_gate):
    gate = make_gate(max_runs=2, on_unchecked="pass")
    for run in "abc":
        gate.check(run, "reader", RIGHT, evidence=LEDGER)
    assert (gate.open_runs, gate.check("b", "analyst", GROWTH).action) == (2, "pass")
    late = gate.check("a", "analyst", WRONG)
    assert (late.action, "was dropped" in late.feedback) == ("escalate", True)
