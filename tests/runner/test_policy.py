from datetime import UTC, datetime, timedelta

import pytest

from tests.runner.pipelines import run


@pytest.fixture
def audit(cli, write_jsonl, tmp_path):
    def invoke(records, *arguments, settings=""):
        (tmp_path / "snowcheck.toml").write_text(settings)
        return cli("audit", write_jsonl(records), "--format", "json", "--no-store", *arguments)

    return invoke


def waiver(selectors, expires="2999-01-01"):
    return f'[[policy.waivers]]\nreason = "Feed is late"\nexpires = {expires}\n{selectors}\n'


@pytest.mark.parametrize(
    ("selectors", "code"),
    [
        ('rule = "contradicted-figure"', 0),
        ('stage = "coll*"', 0),
        ('run_id = "r1"\npipeline = "default"', 0),
        ('run_id = "r1"\npipeline = "other"', 1),
        ('stage = "writer"', 1),
    ],
)
def test_a_waiver_excuses_what_matches_all_of_its_selectors(audit, selectors, code):
    result = audit(run(revenue=960), settings=waiver(selectors))
    assert result.code == code
    assert result.json["runs"][0]["hallucinations"][0]["excused"] == (None if code else "Feed is late")
    assert result.json["summary"]["errors"] == 1


def test_a_waiver_can_name_a_fingerprint(audit):
    fingerprint = audit(run(revenue=960)).json["runs"][0]["hallucinations"][0]["fingerprint"]
    assert audit(run("later", revenue=960), settings=waiver(f'fingerprint = "{fingerprint}"')).code == 0


def test_a_waiver_holds_through_its_last_day_and_then_says_that_it_expired(audit):
    today = datetime.now(UTC).date()
    assert audit(run(revenue=960), settings=waiver('run_id = "*"', today)).code == 0
    result = audit(run(revenue=960), settings=waiver('run_id = "*"', today - timedelta(days=1)))
    assert result.code == 1
    assert 'The waiver "Feed is late" expired' in result.err


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (waiver(""), "A waiver needs one of"),
        ('[[policy.waivers]]\nrule = "*"\nreason = "Later"', "expires"),
        ('[[policy.waivers]]\nrule = "*"\nreason = " "\nexpires = 2999-01-01', "reason"),
    ],
)
def test_a_waiver_needs_a_selector_a_reason_and_an_expiry(audit, settings, message):
    result = audit(run(), settings=settings)
    assert result.code == 2
    assert message in result.err


HALF_ESCAPE = [*run("a", revenue=960), *run("b", revenue=960, ships=False)]


@pytest.mark.parametrize(
    ("limits", "code"),
    [
        (["0.5"], 0),
        (["49%"], 1),
        (["collector:writer=0.4"], 1),
        (["default/collector:writer=0.4"], 1),
        (["*:writer=0.4"], 1),
        (["0.1", "collector:writer=0.6"], 0),
        (["colector:writer=0.9"], 2),
    ],
)
def test_max_escape_rate_gates_a_boundary(audit, limits, code):
    options = [part for limit in limits for part in ("--max-escape-rate", limit)]
    assert audit(HALF_ESCAPE, "--fail-on", "never", *options).code == code


def test_a_leak_is_stated_with_its_counts_and_interval(audit):
    settings = '[policy]\nfail_on = "never"\nmax_escape_rate = { "collector:writer" = 0.25 }'
    assert audit(HALF_ESCAPE, settings=settings).json["verdict"]["reasons"] == [
        "default: 1 of 2 errors escaped collector → writer (50.0%, 95% interval 9%–91%, 2 runs), "
        "and --max-escape-rate is 0.25."
    ]


def test_a_boundary_that_no_error_met_is_within_any_limit(audit):
    assert audit(run(), "--max-escape-rate", "collector:writer=0").code == 0
