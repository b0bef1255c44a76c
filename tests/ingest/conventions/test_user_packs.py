import pytest

from snowcheck.config.packs import builtin_packs, validate
from tests.ingest.conventions.tracing import FOUND, LOG, NOTE, TASK, audit, errors
from tests.ingest.frameworks.manual import block

PACK = block("toml")


@pytest.fixture
def use_pack(tmp_path):
    def use(text):
        (tmp_path / "acme.toml").write_text(text)
        (tmp_path / "snowcheck.toml").write_text('packs = ["acme.toml"]')

    return use


def test_the_pack_in_the_manual_makes_unknown_spans_readable(cli, trace, use_pack):
    def step(kind, **fields):
        return {"acme.kind": kind} | {f"acme.{key}": value for key, value in fields.items()}

    with trace.inside("step", step("bot", name="clerk")):
        trace.span("step", step("action", name="read_log", result=LOG))
        trace.span("step", step("action", name="jot_down", result="Ferry crossings in May: 652."))
        trace.span("step", step("llm", prompt=TASK, result=FOUND, call='{"engine": "large-1"}'))
    with trace.inside("step", step("bot", name="writer")):
        trace.span("step", step("llm", prompt=FOUND, result=NOTE))
    assert audit(cli, trace.save()).json["runs"] == []

    use_pack(PACK)

    result = audit(cli, trace.path)
    [error] = errors(result)
    assert (error["origin"], error["expected"], error["shipped"]) == ("clerk", "612", True)
    assert result.json["runs"][0]["stages"][0]["model"] == "large-1"
    assert "OTLP JSON; Acme" in cli("doctor", trace.path).out


def test_a_pack_can_declare_a_source_whose_name_looks_like_an_agent(cli, trace, use_pack):
    trace.research(tool="shipping_agent")
    use_pack('kind = "convention"\nname = "ours"\n[tools]\nsource = ["shipping_agent"]')

    assert [error["expected"] for error in errors(audit(cli, trace.save()))] == ["612"]


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        ('[[roles]]\nrole = "robot"', "robot"),
        ("[fields.model]\nreply = ['x']", "reply"),
        ("[patterns]\nanswers = ['(']", "regex"),
    ],
)
def test_a_mistake_in_a_pack_is_named(cli, trace, use_pack, mistake, named):
    trace.research()
    use_pack(f'kind = "convention"\nname = "ours"\n{mistake}')

    result = audit(cli, trace.save())

    assert result.code == 2
    assert "acme.toml" in result.err
    assert named in result.err


def test_the_built_in_packs_meet_the_schema():
    packs = [pack for pack in builtin_packs() if pack.kind == "convention"]
    assert packs
    for pack in packs:
        validate(pack)
