"""Finds the formulas that an agent wrote out, among its words."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from snowcheck.claims.amounts import When
from snowcheck.claims.expressions import Program, compile_shape
from snowcheck.claims.figure import Amount
from snowcheck.claims.markup import FRACTION_BAR, FRACTION_END

# A segment's shape has one character for each thing in it: `n` an amount, `w` a word, `,` a break.
_PIECE = re.compile(
    r"(?<= )(?:x|divid(?:e|ed|ing) by|multipl(?:y|ied|ying) by|plus|minus|equals)(?= )"
    r"|\w+(?:[-'’&./]\w+)*|[<>!]=|\S"
)
_SHAPES = {
    **dict.fromkeys(("x", "×", "*", "·", "@", "multiply by", "multiplied by", "multiplying by"), "*"),
    **dict.fromkeys(("-", "−", "–", "minus"), "-"),
    **dict.fromkeys(("/", "÷", "divide by", "divided by", "dividing by"), "/"),
    **dict.fromkeys(("=", "≈", "equals"), "="),
    **dict.fromkeys(("$", "%", "~", "&", "'"), ""),
    **dict.fromkeys(("√", "∑"), "w*"),
    "+": "+",
    "plus": "+",
    "^": "^",
    "(": "(",
    "[": "(",
    ")": ")",
    "]": ")",
    FRACTION_BAR: ")/(",
    FRACTION_END: "))",
}
_OPERATOR_HINT = re.compile(
    rf"[=≈×÷*+^@{FRACTION_BAR}]|[\s)][-−–/x]\s|\)/|/\(|divid\w+ by|multipl\w+ by|equals"
)
# A rate's unit, as in `$32/month × 12`. A rate that is only added leaves a factor unsaid.
_PER_UNIT = re.compile(r"(?<=n)w?(?:/w)+(?=\*)|(?<=\*n)w?(?:/w)+")
# Words that only say what an operand is: after it, in brackets after it, or before it.
_ASIDES = re.compile(r"(?<=[n)])w{0,3}\([w,]+\)|(?<=n)w{1,4}(?=[-+*/)=])|(?<=[-+*/(])w{1,5},?(?=\(?n)")
_RUN = re.compile(r"[-+*/^()n]*n[-+*/^()n]*")
_RESULT = re.compile(r"[-+(]*n")
_MOST_AMOUNTS = 150


class Formula(Struct, frozen=True):
    """Operands and results are indexes among a segment's amounts."""

    # None if it is partly in words, as in `interest × 8`.
    program: Program | None
    operands: tuple[int, ...]
    results: tuple[int, ...] = ()


def formulas(text: str, amounts: Sequence[Amount], whens: Sequence[When]) -> list[Formula]:
    if not amounts or len(amounts) > _MOST_AMOUNTS or not _OPERATOR_HINT.search(text):
        return []
    shape = _ASIDES.sub("", _PER_UNIT.sub("", "".join(_shape(text, amounts, whens))))
    found: list[Formula] = []
    chained_to = -1
    for run in _RUN.finditer(shape):
        first = shape.count("n", 0, run.start())
        before, after = shape[run.start() - 1 : run.start()], shape[run.end() : run.end() + 1]
        body = run[0]
        chained = before == "=" and run.start() - 1 == chained_to
        if result := _result_in(body, after, chained):
            if chained:
                found[-1] = Formula(found[-1].program, found[-1].operands, (*found[-1].results, first))
                chained_to = run.end()
            body, first, before = body[result:], first + 1, ""
        if formula := _formula(body, first, before, after):
            if result and _explains(formula, amounts):
                formula = Formula(formula.program, formula.operands, (first - 1,))
            found.append(formula)
            chained_to = run.end()
    return found


def _explains(formula: Formula, amounts: Sequence[Amount]) -> bool:
    """Whether brackets after an amount hold its working, and not a range such as "5 (3 - 8)"."""
    low, high = (amounts[index] for index in (formula.operands[0], formula.operands[-1]))
    return formula.program is not None and (formula.program != "nn-" or low.size > high.size)


def _shape(text: str, amounts: Sequence[Amount], whens: Sequence[When]) -> Iterator[str]:
    marks = sorted([*((a.start, a.end, "n") for a in amounts), *((w.start, w.end, "w") for w in whens)])
    position = 0
    for start, end, kind in (*marks, (len(text), len(text), "")):
        for piece in _PIECE.findall(text, position, start):
            yield _SHAPES.get(piece, "w" if piece[0].isalnum() else ",")
        # A bracket that the amount opens or closes, as in `$(5)`, still needs its other half.
        inside = text[start:end]
        yield "(" * ("(" in inside) + kind + ")" * (")" in inside)
        position = end


def _result_in(body: str, after: str, chained: bool) -> int:
    """How much of the run's start is a lone amount, as in `= 5` or `5 (10 / 2)`."""
    lone = _RESULT.match(body)
    if lone is None:
        return 0
    rest = body[lone.end() :]
    if rest.startswith("(") and "(" not in lone[0] and not (after == "=" and not chained):
        return lone.end()
    return lone.end() if not rest.strip("()") and (chained or not lone[0].startswith(("-", "+"))) else 0


def _formula(body: str, first: int, before: str, after: str) -> Formula | None:
    count = body.count("n")
    operands = tuple(range(first, first + count))
    equated = "=" in (before, after)
    bracketed = body.startswith("(") and body.endswith(")")
    # With no equals sign, a stroke is more likely a dash or a range.
    if not count or not (equated or bracketed or re.search(r"n\)*\+\(*n|[*/]\(*n", body)):
        return None
    # In `5 + 32 (4 × 8) = 37`, the brackets explain an operand.
    explained = re.search(r"[-+]n\(n[^)]*\*", body) is not None
    body = _balanced(re.sub(r"(?<=[n)])\(", "*(", body.rstrip("(")))
    in_words = explained or body[0] in "*/^" or (before == "w" and body[0] in "-+")
    program = None if in_words else compile_shape(body)
    if program in ("n", "n~") or (program is None and not equated and not re.match(r"\)*[*/]", body)):
        return None
    return Formula(program, operands)


def _balanced(body: str) -> str:
    """Without the brackets of the sentence around it."""
    while body.count("(") > body.count(")") and body.startswith("("):
        body = body[1:]
    while body.count(")") > body.count("(") and body.endswith(")"):
        body = body[:-1]
    return body
