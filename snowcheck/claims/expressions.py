"""Arithmetic as a list of steps. Python's parser reads the shape; nothing is ever executed."""

import ast
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

# In postfix order: `n` takes the next operand, `~` negates, and the rest are operators.
Program = str

_LONGEST_SHAPE = 300
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "~": 3, "^": 4}
_TIGHTEST = 5
_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
_OPERATIONS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": math.pow,
}


@lru_cache(maxsize=2048)
def compile_shape(shape: str) -> Program | None:
    """The program for a shape such as `(n-n)/n`, or None if it is not arithmetic."""
    if len(shape) > _LONGEST_SHAPE:
        return None
    try:
        return "".join(_steps(ast.parse(shape.replace("^", "**"), mode="eval").body))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _steps(node: ast.expr) -> Iterator[str]:
    if isinstance(node, ast.Name) and node.id == "n":
        yield "n"
    elif isinstance(node, ast.UnaryOp):
        yield from _steps(node.operand)
        yield "~" * isinstance(node.op, ast.USub)
    elif isinstance(node, ast.BinOp) and type(node.op) in _SIGNS:
        yield from _steps(node.left)
        yield from _steps(node.right)
        yield _SIGNS[type(node.op)]
    else:
        raise ValueError(node)


def partial_results(program: Program, operands: Sequence[float]) -> list[tuple[float, int, int]]:
    """Each operation's value and range of operands. The last is the whole. Empty if undefined."""
    stack: list[tuple[float, int, int]] = []
    results = []
    taken = 0
    try:
        for step in program:
            if step == "n":
                stack.append((operands[taken], taken, taken + 1))
                taken += 1
                continue
            right, first, last = stack.pop()
            if step == "~":
                stack.append((-right, first, last))
            else:
                left, first, _ = stack.pop()
                stack.append((_OPERATIONS[step](left, right), first, last))
            results.append(stack[-1])
    except (ArithmeticError, ValueError):
        return []
    return results if all(abs(value) < 1e100 for value, _, _ in results) else []


def evaluate(program: Program, operands: Sequence[float]) -> float | None:
    if program == "n":
        return operands[0]
    results = partial_results(program, operands)
    return results[-1][0] if results else None


def spelled_out(program: Program, operands: Sequence[str]) -> list[str]:
    """Each operation as text, in the order of `partial_results`."""
    stack: list[tuple[str, int]] = []
    texts = []
    remaining = iter(operands)
    for step in program:
        if step == "n":
            stack.append((next(remaining), _TIGHTEST))
            continue
        binding = _BINDING[step]
        right = _bracketed(*stack.pop(), binding + (step in "-/"))
        text = f"-{right}" if step == "~" else f"{_bracketed(*stack.pop(), binding)} {step} {right}"
        stack.append((text.replace("*", "×"), binding))
        texts.append(stack[-1][0])
    return texts


def _bracketed(text: str, binding: int, needed: int) -> str:
    return f"({text})" if binding < needed else text
