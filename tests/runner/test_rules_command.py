from snowcheck.config.rules import catalogue


def test_every_rule_is_listed_within_80_columns(cli):
    result = cli("rules")
    assert [line.split()[0] for line in result.out.splitlines() if line[:1].strip()] == sorted(catalogue())
    assert max(map(len, result.out.splitlines())) <= 80


def test_a_rule_is_shown_as_the_settings_and_packs_have_it(cli, tmp_path):
    (tmp_path / "ours.toml").write_text(
        'kind = "rules"\n[[rules]]\nid = "rounding-slip"\nseverity = "warning"\n'
        'summary = "Off by [bold]one."\nremedy = "Round last."'
    )
    (tmp_path / "snowcheck.toml").write_text(
        'packs = ["ours.toml"]\n[rules.rounding-slip]\nseverity = "error"\nthreshold = 0.8'
    )
    assert cli("rules", "rounding-slip").out == (
        "rounding-slip  (error, from confidence 0.8)\n  Off by [bold]one.\n  Remedy: Round last.\n"
    )
    rule = {"id": "rounding-slip", "severity": "error", "threshold": 0.8}
    assert cli("rules", "rounding-slip", "--format", "json").json == {
        "schema_version": 1,
        "rules": [{**rule, "summary": "Off by [bold]one.", "remedy": "Round last."}],
    }


def test_an_unknown_rule_exits_2_with_the_choices(cli):
    result = cli("rules", "rounding")
    assert result.code == 2
    assert "rounding-slip" in result.err
