import inspect
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import snowcheck

ROOT = Path(__file__).parents[2]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


@pytest.mark.parametrize(
    ("command", "name"), [("gate", "gate.md"), ("inject", "experiments.md"), ("eval", "experiments.md")]
)
def test_every_option_is_in_the_manual(cli, command, name):
    offered = set(re.findall(r"^  (--[a-z-]+)", cli(command, "--help").out, re.MULTILINE)) - {"--help"}
    assert set(re.findall(r"`(--[a-z-]+)`", page(name))) >= offered != set()


def test_every_parameter_and_field_of_the_gate_is_in_the_manual():
    names = [*inspect.signature(snowcheck.Gate).parameters, *snowcheck.Decision.__struct_fields__]
    assert [name for name in names if f"`{name}`" not in page("gate.md")] == []


def test_the_gate_says_what_the_manual_shows(cli, capsys, tmp_path):
    (tmp_path / "snowcheck.toml").write_text("\n".join(blocks("gate.md", "toml")))
    exec(blocks("gate.md", "python")[0], {})
    assert capsys.readouterr().out == f"retry\n{blocks('gate.md', 'text')[0]}pass\n"
    assert cli("gate", stdin=shlex.split(blocks("gate.md", "sh")[0])[1]).json["action"] == "retry"


def test_the_experiments_run(cli, tmp_path):
    shutil.copytree(ROOT / "sample_traces", tmp_path / "sample_traces")
    exec(blocks("experiments.md", "python")[0], {})
    commands = "".join(blocks("experiments.md", "sh")).splitlines()
    assert [cli(*shlex.split(command)[1:]).code for command in commands] == [0, 0, 0]


def test_the_benchmark_reports_the_ratio_and_the_times(tmp_path):
    command = [sys.executable, ROOT / "benchmarks/gate.py", "--runs", "2", "--repeats", "1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert re.match(r"8 stages.*[\d.]+ times.*median [\d.]+ ms, 95th percentile", done.stdout, re.DOTALL), (
        done.stderr
    )
