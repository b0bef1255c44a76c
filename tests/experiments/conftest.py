import json

import pytest


@pytest.fixture
def read_jsonl(tmp_path):
    return lambda name: [json.loads(line) for line in (tmp_path / name).read_text("utf-8").splitlines()]


@pytest.fixture
def inject(cli):
    return lambda *arguments: cli("inject", *arguments, "--output", "out.jsonl", "--labels", "labels.jsonl")


@pytest.fixture
def evaluate(cli):
    def run(traces, *options):
        return cli("eval", traces, "--labels", "labels.jsonl", "--format", "json", *options)

    return run
