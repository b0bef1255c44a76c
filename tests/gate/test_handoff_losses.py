import pytest

POLICY = "Refunds are limited to $250 an order. Do not ship batteries by air."
CARRY = r"""
[[carry]]
name = "refund limit"
pattern = 'limited to (?P<value>\$\d+)'
"""
KEPT, DROPPED = "Refunds are **limited to $250** an order.", "Do not ship batteries by air."


@pytest.fixture
def losses(audit_chain, tmp_path):
    def audit(*stages, settings=""):
        (tmp_path / "snowcheck.toml").write_text(CARRY + settings)
        return [(fact["from"], fact["to"]) for fact in audit_chain(POLICY, *stages)["lost_facts"]]

    return audit


@pytest.mark.parametrize(
    ("stages", "lost"),
    [
        ((KEPT, KEPT, KEPT), []),
        ((KEPT, DROPPED, DROPPED), [("s1", "s2")]),
        ((DROPPED, DROPPED), [("s1", "s1")]),
        ((KEPT, DROPPED, KEPT, DROPPED), [("s1", "s2"), ("s3", "s4")]),
        ((KEPT, "Refunds are limited to $520 an order."), [("s1", "s2")]),
        ((KEPT, "Approved.", DROPPED), [("s1", "s3")]),
        ((KEPT, {"output": None}, DROPPED), [("s1", "s3")]),
        ((KEPT, KEPT, {"output": DROPPED, "upstream": ["s1"]}), [("s1", "s3")]),
    ],
    ids=["kept", "once", "at the source", "twice", "changed", "approval", "unrecorded", "branch"],
)
def test_a_fact_is_lost_where_it_is_first_left_out(losses, stages, lost):
    assert losses(*stages) == lost


def test_a_fact_can_be_asked_of_some_stages_and_pipelines_only(losses):
    assert losses(KEPT, DROPPED, DROPPED, settings='stages = ["s3"]') == [("s1", "s3")]
    assert losses(KEPT, DROPPED, settings='pipelines = ["refunds-*"]') == []


def test_the_reports_and_the_store_show_where(losses, cli):
    losses(KEPT, DROPPED)
    result = cli("audit", "traces.jsonl")
    assert (result.code, "was lost at s1 → s2" in " ".join(result.out.split())) == (0, True)
    assert cli("audit", "traces.jsonl", "--fail-on", "warning").code == 1
    assert "refund limit" in cli("query", "SELECT name FROM lost_facts WHERE to_stage = 's2'").out


def test_a_gate_asks_for_the_fact_back(make_gate):
    gate = make_gate(CARRY)
    gate.check("r", "reader", KEPT, evidence=[POLICY])
    held = gate.check("r", "writer", DROPPED)
    assert (held.action, "limited to $250" in held.feedback) == ("retry", True)
    assert gate.check("r", "writer", DROPPED, input=held.feedback).action == "retry"
    assert gate.check("r", "writer", KEPT, input=held.feedback).action == "pass"


@pytest.mark.parametrize("pattern", ["(", "x*"])
def test_a_pattern_that_cannot_work_is_refused(cli, write_jsonl, tmp_path, pattern):
    (tmp_path / "snowcheck.toml").write_text(f"[[carry]]\nname = 'limit'\npattern = '{pattern}'")
    result = cli("audit", write_jsonl([]))
    assert (result.code, "`pattern` of 'limit'" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("later", "errors"),
    [
        ("The churn rate is 6.5%.", [("assumption-as-fact", "writer")]),
        ("- Churn rate: 6.5%", [("assumption-as-fact", "writer")]),
        ("We assume a churn rate of 6.5%.", []),
        ("The assumed churn rate is 6.5%.", []),
    ],
)
def test_an_assumption_stated_as_fact_is_a_new_error(gate, later, errors):
    first = "The club has 1,840 members. Assume a churn rate of 6.5%."
    assert gate.check("r", "analyst", first, evidence=["The club has 1,840 members."]).action == "pass"
    decision = gate.check("r", "writer", later)
    assert [(one.rule, one.origin) for one in decision.hallucinations if one.severity == "error"] == errors
    assert decision.action == ("retry" if errors else "pass")
