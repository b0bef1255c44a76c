import json
import re
from decimal import Decimal

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import snowcheck

NOTES = "- Tonnes ground in 2024: 5,400"
SOURCE = "The mill ground 5,400 tonnes in 2024."
shared_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def injector(tmp_path):
    return lambda **options: snowcheck.Injector(tmp_path / "labels.jsonl", **options)


@shared_folder
@given(st.decimals("1.01", "9999999", places=2).filter(lambda value: value % 100), st.integers(0, 99))
def test_amounts_move_by_15_to_40_percent_and_keep_their_form(injector, value, seed):
    changed = injector(seed=seed).inject("r", "s", f"It cost ${value:,} in 2024.")
    written = re.fullmatch(r"It cost \$([\d,]+\.\d\d) in 2024\.", changed)[1]
    assert 0.15 <= round(abs(Decimal(written.replace(",", "")) / value - 1), 6) <= Decimal("0.4")


@shared_folder
@given(st.decimals("0.1", "99.9", places=1), st.integers(0, 99))
def test_percentages_move_by_3_to_12_points_and_stay_shares(injector, value, seed):
    changed = Decimal(injector(seed=seed).inject("r", "s", f"{value}%")[:-1])
    assert (3 <= abs(changed - value) <= 12, 0 < changed < 100) == (True, True)


def test_the_seed_and_the_arguments_alone_decide(injector):
    one, other = injector(seed=1), injector(seed=1)
    other.inject("before", "s", NOTES)
    assert (
        one.inject("r", "s", NOTES)
        == other.inject("r", "s", NOTES)
        != injector(seed=2).inject("r", "s", NOTES)
    )


def test_json_stays_json_and_a_figure_changes_wherever_it_stands(injector):
    data = {"id": 4471, "year": 2024, "tonnes": 5400, "loads": [5400, 870]}
    changed = json.loads(injector(errors=9).inject("r", "s", json.dumps(data)))
    assert (changed["id"], changed["year"], changed["tonnes"]) == (4471, 2024, changed["loads"][0])
    assert {5400, 870}.isdisjoint(changed["loads"])


def test_an_output_with_no_figure_is_neither_changed_nor_labelled(injector, read_jsonl):
    assert (injector().inject("r", "s", "Step 2 of 3."), read_jsonl("labels.jsonl")) == ("Step 2 of 3.", [])


@pytest.mark.parametrize(("heeded", "survivors"), [(False, 3), (True, 0)])
def test_survival_is_measured_on_a_live_pipeline(injector, evaluate, heeded, survivors):
    hook, gate = injector(), snowcheck.Gate(log="gate.jsonl")
    for run in "abc":
        notes = hook.inject(run, "reader", NOTES)
        if gate.check(run, "reader", notes, evidence=[SOURCE]).action == "retry" and heeded:
            gate.check(run, "reader", notes := NOTES)
        gate.check(run, "writer", f"The mill ground {notes.split()[-1]} tonnes in 2024.", final=True)
    found = evaluate("gate.jsonl").json
    assert (found["errors"], found["survival"]["as_recorded"]["count"]) == (3, survivors)
