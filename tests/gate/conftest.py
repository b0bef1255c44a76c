import pytest

import snowcheck


@pytest.fixture
def make_gate(tmp_path, monkeypatch):
    """A gate in an empty folder, which logs to gate.jsonl there."""
    monkeypatch.chdir(tmp_path)

    def make(settings="", **options):
        (tmp_path / "snowcheck.toml").write_text(settings)
        return snowcheck.Gate(**{"log": "gate.jsonl"} | options)

    return make


@pytest.fixture
def gate(make_gate):
    return make_gate()


@pytest.fixture
def audit_log(cli):
    return lambda *options: cli("audit", "gate.jsonl", "--format", "json", *options).json
