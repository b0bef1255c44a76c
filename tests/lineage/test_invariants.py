"""Properties that hold for any run, through the real command."""

from collections import Counter

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

with_fixtures = settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])

SOURCE = "Ridership was 500,000 in 2024 and 520,000 in 2025. Fare income was $1,560,000 in 2025."
LINES = [
    "- 2025 ridership: 650,000",
    "- 2025 ridership: 520,000",
    "🚌 Ridership reached **650,000** in 2025.",
    "Growth = (650,000 - 500,000) / 500,000 = 30%",
    r"\[ \text{Fare} = \frac{1,560,000}{650,000} = 2.40 \]",
    '{"note": "caf\\u00e9 \\"takings\\" were $9,100", "ridership_2025": 650000}',
    "| Year | Ridership |\n|---|---|\n| 2025 | 650,000 |",
    "Ridership grew by almost a third.",
    "The figure of 650,000 is wrong.",
    "See https://example.org/made-up for İstanbul.",
    "Approved.",
]


@st.composite
def runs(draw):
    """Any acyclic graph of stages, whose outputs are made of those lines or were not recorded."""
    stages = []
    for number in range(draw(st.integers(1, 6))):
        lines = draw(st.lists(st.sampled_from(LINES), min_size=0 if number else 1, max_size=3))
        upstream = draw(st.sets(st.integers(0, number - 1), min_size=1)) if number else set()
        stages.append(
            {
                "stage": f"s{number}",
                "output": "\n".join(lines) or None,
                "upstream": [f"s{n}" for n in upstream],
            }
        )
    stages[0]["evidence"] = [SOURCE]
    return stages


def audit(cli, *paths):
    return cli("audit", *paths, "--format", "json", "--no-store", "--fail-on", "never").json


def as_records(batch):
    return [{"run_id": f"r{number}", "stages": stages} for number, stages in enumerate(batch)]


@with_fixtures
@given(st.lists(runs(), min_size=1, max_size=4))
def test_offsets_slice_the_output_and_each_trail_starts_at_its_origin(cli, write_jsonl, batch):
    audited = audit(cli, write_jsonl(as_records(batch)))["runs"]
    assert len(audited) == len(batch)
    for run in audited:
        outputs = {stage["id"]: stage["output"] for stage in run["stages"]}
        for found in run["hallucinations"]:
            assert found["occurrences"][0]["stage"] == found["origin"]
            for place in found["occurrences"]:
                assert outputs[place["stage"]][place["start"] : place["end"]] == place["text"] != ""


@with_fixtures
@given(st.lists(runs(), min_size=1, max_size=4))
def test_the_boundary_counts_add_up_the_crossings(cli, write_jsonl, batch):
    result = audit(cli, write_jsonl(as_records(batch)))
    counted = ("escaped", "corrected", "dropped")
    crossings = Counter(
        (crossing["from"], crossing["to"], crossing["outcome"])
        for run in result["runs"]
        for found in run["hallucinations"]
        for crossing in found["crossings"]
        if found["severity"] == "error" and crossing["outcome"] in counted
    )
    rows = result["boundaries"]
    assert crossings == +Counter({(b["from"], b["to"], name): b[name] for b in rows for name in counted})
    assert all(row["arrived"] == sum(row[name] for name in counted) for row in rows)


@with_fixtures
@given(st.lists(runs(), min_size=2, max_size=4), st.randoms())
def test_file_order_changes_nothing(cli, write_jsonl, batch, random):
    files = [write_jsonl([record], f"{record['run_id']}.jsonl") for record in as_records(batch)]
    one, other = audit(cli, *files), audit(cli, *random.sample(files, len(files)))
    assert [one[key] for key in ("summary", "runs", "boundaries")] == [
        other[key] for key in ("summary", "runs", "boundaries")
    ]


def spellings(millions):
    return [
        f"${millions:,} million",
        f"${millions}M",
        f"${millions / 1000:.3f} billion",
        f"${millions * 1000:,} thousand",
        f"USD {millions * 10**6:,}",
    ]


@with_fixtures
@given(st.integers(101, 9999), st.sampled_from([1, 1, 0.7, 1.3]), st.integers(0, 4))
def test_a_figure_keeps_its_verdict_in_any_scale(audit_chain, true, factor, written_as):
    evidence = f"The bridge cost {spellings(true)[written_as]}."
    for spelling in spellings(round(true * factor)):
        claims = audit_chain(evidence, f"The cost of the bridge was {spelling}.")["claims"]
        assert (claims["contradicted"], claims["unsupported"]) == (int(factor != 1), 0)
        assert factor != 1 or claims["supported"]
