import io
import json
import sys
from dataclasses import dataclass

import pytest
from hypothesis import settings

from snowcheck.cli.main import run

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Run the real command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SNOWCHECK_DEBUG", "1")

    def invoke(*arguments, stdin=None):
        if stdin is not None:
            data = stdin.encode() if isinstance(stdin, str) else stdin
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), encoding="utf-8"))
        capsys.readouterr()
        code = run([str(argument) for argument in arguments])
        return Result(code, *capsys.readouterr())

    return invoke


@pytest.fixture
def write_jsonl(tmp_path):
    def write(records, name="traces.jsonl"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
        return path

    return write


@pytest.fixture
def audit_chain(cli, write_jsonl):
    """Audit one run. Each stage is an output or a native record; the first gets the evidence."""

    def audit(evidence, *stages):
        records = [
            {
                "run_id": "r",
                "stage": f"s{number}",
                **(stage if isinstance(stage, dict) else {"output": stage}),
            }
            for number, stage in enumerate(stages, 1)
        ]
        if evidence is not None:
            records[0]["evidence"] = evidence if isinstance(evidence, list) else [evidence]
        result = cli("audit", write_jsonl(records), "--format", "json", "--no-store")
        return result.json["runs"][0]

    return audit
