"""A rule's condition, such as "sees and not (in_reach or stunned)", as rows of bit masks."""

import ast
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from guard3d.checks import unknown
from guard3d.errors import Guard3DError

ALWAYS = "always"
_LONGEST_TEXT = 500
_MOST_TERMS = 256


class Term(NamedTuple):
    """Facts that must all be true, and facts that must all be false. A condition is any of its terms."""

    required: int
    forbidden: int


def parse_condition(text: str, bits: Mapping[str, int]) -> list[Term]:
    """The terms of a condition over the named facts; none if it contradicts itself."""
    if len(text) > _LONGEST_TEXT:
        raise Guard3DError(f"a condition may have at most {_LONGEST_TEXT} characters")
    try:
        return _terms(ast.parse(text.strip(), mode="eval").body, bits, negated=False)
    except SyntaxError:
        raise Guard3DError("a condition is fact names joined by 'and', 'or' and 'not'") from None


def _terms(node: ast.expr, bits: Mapping[str, int], negated: bool) -> list[Term]:
    match node:
        case ast.Name(id=name) if name == ALWAYS:
            return [] if negated else [Term(0, 0)]
        case ast.Name(id=name) if name in bits:
            return [Term(0, bits[name]) if negated else Term(bits[name], 0)]
        case ast.Name(id=name):
            raise Guard3DError(f"{unknown('fact', name, bits)} (declare your own with facts=[...])")
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return _terms(operand, bits, not negated)
        case ast.BoolOp(op=operator, values=values):
            parts = [_terms(value, bits, negated) for value in values]
            if isinstance(operator, ast.Or) != negated:
                return [term for part in parts for term in part]
            return _all_of(parts)
    raise SyntaxError


def _all_of(parts: list[list[Term]]) -> list[Term]:
    terms = [Term(0, 0)]
    for part in parts:
        joined = (Term(a.required | b.required, a.forbidden | b.forbidden) for a in terms for b in part)
        terms = [term for term in dict.fromkeys(joined) if not term.required & term.forbidden]
        if len(terms) > _MOST_TERMS:
            raise Guard3DError("the condition has too many combinations; split it into several rules")
    return terms


def is_covered(term: Term, earlier: Sequence[Term]) -> bool:
    """Whether one of the earlier terms holds in every case that this one does."""
    possible = [e for e in earlier if not (e.required & term.forbidden or e.forbidden & term.required)]
    if not possible:
        return False
    undecided = min(
        ((e.required | e.forbidden) & ~(term.required | term.forbidden) for e in possible), key=int.bit_count
    )
    if not undecided:
        return True
    bit = undecided & -undecided
    if_false, if_true = Term(term.required, term.forbidden | bit), Term(term.required | bit, term.forbidden)
    return is_covered(if_false, possible) and is_covered(if_true, possible)
