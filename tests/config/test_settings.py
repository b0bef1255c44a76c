"""Settings files and rule packs, through the real command."""

import pytest

from snowcheck.config.packs import builtin_packs, validate

RUN = {
    "run_id": "r",
    "stage": "clerk",
    "model": "small-1",
    "evidence": ["Rent: $910"],
    "output": "Rent: $990",
}


@pytest.fixture
def audit(cli, write_jsonl, tmp_path):
    def run(settings, name="snowcheck.toml", record=RUN):
        (tmp_path / name).write_text(settings, encoding="utf-8")
        return cli("audit", write_jsonl([record]), "--no-store", "--format", "json", "--max-unchecked", "1")

    return run


@pytest.mark.parametrize("pack", builtin_packs(), ids=lambda pack: pack.name)
def test_each_built_in_pack_meets_its_schema(pack):
    assert validate(pack) is None


@pytest.mark.parametrize(
    ("settings", "errors", "warnings"),
    [
        ("", 1, 0),
        ('[rules.contradicted-figure]\nseverity = "warning"', 0, 1),
        ('[rules.contradicted-figure]\nseverity = "off"', 0, 0),
        ("[rules.contradicted-figure]\nthreshold = 1", 0, 0),
        ('[models."small-*"]\nthreshold = 1', 0, 0),
        ('[models."large-*"]\nthreshold = 1', 1, 0),
        ('[models."small-*"]\nthreshold = 1\nrules = { contradicted-figure = 0 }', 1, 0),
    ],
)
def test_severities_and_thresholds(audit, settings, errors, warnings):
    result = audit(settings).json
    assert (result["summary"]["errors"], result["summary"]["warnings"]) == (errors, warnings)
    # What the settings leave out is never counted as supported.
    assert result["runs"][0]["claims"]["supported"] == 0


def test_settings_may_be_in_pyproject(audit):
    result = audit('[tool.snowcheck.rules.contradicted-figure]\nseverity = "warning"', "pyproject.toml")
    assert (result.code, result.json["summary"]["warnings"]) == (0, 1)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("colour = 1", "colour"),
        ("db = [", "cannot read"),
        ("[rules.no-such-rule]\nthreshold = 0.5", "no-such-rule"),
        ("[rules.contradicted-figure]\nthreshold = 2", "threshold"),
        ('redact = ["("]', "redact"),
    ],
)
def test_bad_settings_name_the_file_and_the_cause(audit, settings, cause):
    result = audit(settings)
    assert (result.code, result.out) == (2, "")
    assert "snowcheck.toml" in result.err
    assert cause in result.err


def test_a_pack_teaches_a_field_its_words(audit, tmp_path):
    record = {**RUN, "evidence": ["Berths: 412. Cranes: 37."], "output": "Moorings: 37"}
    assert audit("", record=record).json["summary"]["errors"] == 0
    (tmp_path / "ports.toml").write_text('kind = "vocabulary"\n[synonyms]\nberth = ["moorings"]')
    [found] = audit('packs = ["ports.toml"]', record=record).json["runs"][0]["hallucinations"]
    assert found["expected"] == "412"


def test_a_pack_that_breaks_its_schema_is_refused(audit, tmp_path):
    (tmp_path / "ports.toml").write_text('kind = "vocabulary"\nsynonyms = 3')
    result = audit('packs = ["ports.toml"]')
    assert result.code == 2
    assert "ports.toml" in result.err
    assert "synonyms" in result.err
