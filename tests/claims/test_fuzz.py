"""The figure and formula parsers, on text made of the pieces that they look for."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from snowcheck.config.settings import Settings
from snowcheck.lineage.auditor import audit_run
from snowcheck.model.trace import Evidence, Run, Stage

WORDS = r"""
    0 1 7 00 12 100 2024 0.0 3.5 1,200 9e99 1e-99 ٣ ² ½ １２ 99999999999999999999 2025-02-30 9:30 Q3 May
    $ € % ( ) [ ] { } | * ** / ^ + - − × = ≈ , . : ; " \ ~~ # ` > ? İ 万
    \frac{ }{ \times \text{ \[ \] \% \u0041 ``` --- https://a.example [3] v1.2.3
    million bps km °F days per from to of rose fell total average revenue loss half doubled hundred two
"""
PIECES = [
    *WORDS.split(),
    "more than ",
    "between ",
    " and ",
    "Approved",
    "is wrong",
    *"\n\n",
    "\n- ",
    *" " * 12,
]
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


def audit(evidence, *outputs, arguments=None):
    source = Evidence("source", evidence, tool="calculator" if arguments else None, arguments=arguments)
    stages = [
        Stage(f"s{n}", f"s{n}", output, (f"s{n - 1}",) if n else (), () if n else (source,))
        for n, output in enumerate(outputs)
    ]
    return audit_run(Run("r", tuple(stages)), Settings())


@settings(max_examples=300)
@given(texts, texts, texts, st.none() | texts)
def test_any_text_gives_claims_that_lie_in_it(evidence, first, second, arguments):
    outputs = {"s0": first, "s1": f"{second} {first}"}
    for claim in audit(evidence, *outputs.values(), arguments=arguments).claims:
        assert 0 <= claim.start < claim.end <= len(outputs[claim.stage])


@pytest.mark.parametrize(
    "piece",
    ["1 + ", "(", "1,", "\\frac{", "| 1 ", "9", "two hundred and ", "$", " ", "a-", "9 ^ ", "[", "1\n"],
)
def test_a_long_run_of_one_piece_leaves_the_rest_checked(piece):
    noise = piece * 2000
    found = audit(f"Rent was $910.\n\n{noise}", f"Rent was $990.\n\n{noise} = 5").hallucinations
    assert "$990" in [h.occurrences[0].text for h in found]
