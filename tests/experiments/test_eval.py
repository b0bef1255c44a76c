import json
import tomllib

import pytest

SOURCE = "The mill ground 5,437 tonnes in 2024. It employs 312 people."


def stages(run_id, *outputs, model="m"):
    records = [
        {"run_id": run_id, "stage": f"s{n}", "model": model, "output": o} for n, o in enumerate(outputs, 1)
    ]
    return [records[0] | {"evidence": [SOURCE]}, *records[1:]]


def span(record, text, kind, **more):
    start = record["output"].index(text)
    return {
        "stage": record["stage"],
        "start": start,
        "end": start + len(text),
        "kind": kind,
        "text": text,
    } | more


def counts(rate):
    return rate["count"], rate["total"]


@pytest.fixture
def labelled(write_jsonl):
    """Three errors: caught all the way, dropped after the first stage, and missed all the way."""
    wrong, prose = "Tonnes ground in 2024: 7,437", "In 2024 the mill ground 7,437 tonnes."
    caught, dropped = stages("caught", wrong, prose), stages("dropped", wrong, "It employs 312 people.")
    missed = stages("missed", "Tonnes ground in 2024: 5,437", "In 2024 the mill ground 5,437 tonnes.")
    born, later = {"state": "raw", "id": "e"}, {"state": "narrative", "roots": ["e"]}
    labels = {
        "caught": [
            span(caught[0], "7,437", "injected", **born),
            span(caught[1], "7,437", "repeated", **later),
        ],
        "dropped": [span(dropped[0], "7,437", "injected", **born), span(dropped[1], "312", "sound")],
        "missed": [span(missed[0], "5,437", "stale", **born), span(missed[1], "5,437", "repeated", **later)],
    }
    write_jsonl([*caught, *dropped, *missed, *stages("alarm", wrong), *stages("unlabelled", wrong)])
    lines = [{"run_id": run_id, "spans": spans} for run_id, spans in labels.items()]
    write_jsonl([*lines, {"run_id": "alarm", "faithful": True}], "labels.jsonl")


def test_every_figure_is_counted_from_the_labels(labelled, evaluate):
    found = evaluate("traces.jsonl").json
    assert (found["runs"], found["unlabelled_runs"], found["errors"]) == (4, 1, 3)
    keys = ("carried", "detected", "detected_of_all")
    assert [[counts(stage[key]) for key in keys] for stage in found["by_stage"]] == [
        [(3, 3), (2, 3), (2, 3)],
        [(2, 3), (1, 2), (1, 3)],
    ]
    assert [counts(rate) for rate in found["by_state"].values()] == [(2, 3), (0, 0), (1, 2), (0, 0)]
    assert [counts(rate) for rate in found["survival"].values()] == [(2, 3), (1, 3), (1, 3)]
    assert [counts(rate) for rate in found["false_alarms"].values()] == [(1, 2), (1, 1)]
    raw = found["by_state"]["raw"]
    assert (round(raw["ci_low"], 3), round(raw["ci_high"], 3)) == (0.208, 0.939)


def test_kinds_can_be_counted_apart(labelled, evaluate):
    assert {k: counts(v) for k, v in evaluate("traces.jsonl").json["by_kind"].items()} == {
        "injected": (2, 2),
        "stale": (0, 1),
    }
    assert evaluate("traces.jsonl", "--kind", "stale").json["errors"] == 1


def test_the_text_shows_counts_and_intervals(labelled, cli):
    out = " ".join(cli("eval", "traces.jsonl", "--labels", "labels.jsonl").out.split())
    assert "s2 2/3 1/2 50.0%* 9.5–90.5% 33.3%* 6.1–79.2%" in out
    assert "Left out: 1 run with no labels." in out


@pytest.fixture
def two_models(write_jsonl):
    """Twenty errors and twenty sound figures of each. Three of one's sound figures look wrong."""
    records, labels = [], []
    for model in ("steady", 'noisy "2"'):
        for number in range(20):
            people = 313 + 40 * number if model != "steady" and number < 3 else 312
            run = stages(
                f"{model}{number}",
                f"Tonnes ground in 2024: 9,137\nPeople employed: {people}",
                "Done.",
                model=model,
            )
            spans = [span(run[0], "9,137", "injected", state="raw"), span(run[0], str(people), "sound")]
            records += run
            labels.append({"run_id": run[0]["run_id"], "spans": spans})
    write_jsonl(records)
    write_jsonl(labels, "labels.jsonl")


def test_plan_takes_the_catch_rates(two_models, evaluate, cli):
    evaluate("traces.jsonl", "--catch-rates", "rates.json")
    cli("audit", "traces.jsonl")
    rates = cli("plan", "--catch-rates", "rates.json", "--format", "json").json["catch_rates"]
    assert (rates["raw"], rates["derived"]["source"]) == ({"value": 1.0, "source": "file"}, "paper")


def test_the_thresholds_give_the_chosen_rate_when_they_are_used(two_models, evaluate, tmp_path):
    before = evaluate("traces.jsonl", "--false-alarm-rate", 0.05, "--thresholds", "models.toml").json
    noisy, steady = before["thresholds"]
    assert (counts(noisy["false_alarms"]), steady["threshold"]) == ((1, 20), 0)
    after = evaluate("traces.jsonl", "--false-alarm-rate", 0.05, "--config", "models.toml").json
    assert [counts(one["false_alarms"]["sound_claims"]) for one in (before, after)] == [(3, 40), (1, 40)]
    assert after["by_kind"]["injected"]["count"] == noisy["detected"]["count"] + steady["detected"]["count"]
    assert after["thresholds"] == before["thresholds"]
    rules = tomllib.loads((tmp_path / "models.toml").read_text())["models"]['noisy "2"']["rules"]
    assert (rules["contradicted-figure"], "assumed-figure" in rules) == (noisy["threshold"], False)


def test_too_few_sound_claims_give_no_threshold(two_models, evaluate, tmp_path):
    found = evaluate("traces.jsonl", "--thresholds", "models.toml").json
    assert [one["threshold"] for one in found["thresholds"]] == [None, None]
    assert tomllib.loads((tmp_path / "models.toml").read_text()) == {}


SPAN = {"stage": "s1", "start": 0, "end": 6, "kind": "injected"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ({"spans": []}, "this is no label"),
        ({"run_id": "unlabelled", "spans": [SPAN | {"end": 0}]}, "`end` must be after"),
        ({"run_id": "elsewhere"}, "lack labelled runs: elsewhere"),
        ({"run_id": "unlabelled", "spans": [SPAN | {"stage": "s9"}]}, "no stage 's9'"),
        ({"run_id": "unlabelled", "spans": [SPAN | {"text": "Barley"}]}, "not the labelled text"),
        ({"run_id": "unlabelled", "spans": [SPAN | {"end": 999}]}, "not the labelled text"),
        ({"run_id": "unlabelled", "spans": [SPAN | {"roots": ["x"]}]}, "0 errors are called 'x'"),
    ],
)
def test_a_label_that_does_not_fit_is_named_and_the_rest_are_scored(
    labelled, evaluate, tmp_path, line, cause
):
    with (tmp_path / "labels.jsonl").open("a") as file:
        file.write(json.dumps(line) + "\n")
    result = evaluate("traces.jsonl")
    assert (result.code, result.json["errors"]) == (2, 3)
    assert ("labels.jsonl:5" in result.err, cause in result.err) == (True, True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--labels", "empty.jsonl"), "labels nothing"),
        (("--kind", "misspelt"), "no error is labelled"),
        (("--labels", "missing.jsonl"), "cannot read the labels"),
        (("--false-alarm-rate", "5"), "give a share"),
        (("--thresholds", "snowcheck.toml"), "in use"),
        (("--catch-rates", "labels.jsonl"), "in use"),
    ],
)
def test_wrong_usage_is_refused(labelled, evaluate, tmp_path, options, cause):
    (tmp_path / "empty.jsonl").touch()
    (tmp_path / "snowcheck.toml").touch()
    result = evaluate("traces.jsonl", *options)
    assert (result.code, result.out, cause in result.err) == (2, "", True)
