"""Decides identities between rational functions of opaque terms."""

from flint import fmpq, fmpq_mpoly_ctx

from regretproof.logic.terms import Term, term_cache

MAX_POWER = 64
MAX_NESTED_POWER = 256
MAX_NUMERAL_BITS = 100_000


@term_cache
def literal_exponent(term: Term) -> int | None:
    """n, if the term is a power that is read as n repeated factors."""
    if term.op != "pow" or term.args[1].op != "number" or term.args[1].data.denominator != 1:
        return None
    base, exponent = term.args[0], int(term.args[1].data)
    if base.op == "number":
        bits = max(abs(base.data.numerator), base.data.denominator).bit_length()
        return exponent if bits * abs(exponent) <= MAX_NUMERAL_BITS else None
    is_small = abs(exponent) <= MAX_POWER and abs(exponent) * _nested_power(base) <= MAX_NESTED_POWER
    return exponent if is_small else None


@term_cache
def _nested_power(term: Term) -> int:
    """The highest power to which the term's arithmetic raises any of its parts."""
    if not is_arithmetic(term):
        return 1
    return abs(literal_exponent(term) or 1) * max(map(_nested_power, term.args), default=1)


def is_arithmetic(term: Term) -> bool:
    return term.op in ("number", "add", "mul", "div") or literal_exponent(term) is not None


def skeleton(*terms: Term) -> list[Term]:
    """The arithmetic nodes of the terms and the leaves under them, each once, innermost first."""
    found: dict[Term, None] = {}
    for term in terms:
        _gather(term, found)
    return list(found)


def _gather(term: Term, found: dict[Term, None]) -> None:
    for arg in term.args if is_arithmetic(term) else ():
        if arg not in found:
            _gather(arg, found)
    found[term] = None


def denominator(term: Term) -> Term | None:
    if term.op == "div":
        return term.args[1]
    return term.args[0] if (literal_exponent(term) or 0) < 0 else None


def identical(left: Term, right: Term) -> bool:
    """Whether the two are equal wherever none of their denominators is zero."""
    nodes = skeleton(left, right)
    leaves = [node for node in nodes if not is_arithmetic(node)]
    ring = fmpq_mpoly_ctx.get(("x", max(len(leaves), 1)), "lex")
    one = ring.constant(1)
    # A node is top / bottom, and its bottom is not zero where the denominators under it are not.
    quotients = {leaf: (ring.gen(place), one) for place, leaf in enumerate(leaves)}
    for node in nodes:
        if node in quotients:
            continue
        parts = [quotients[arg] for arg in node.args]
        top, bottom = one, one
        if node.op == "number":
            top = ring.constant(fmpq(node.data.numerator, node.data.denominator))
        elif node.op == "add":
            top = one * 0
            for p, q in parts:
                shared = bottom.gcd(q)
                top, bottom = top * (q / shared) + p * (bottom / shared), bottom * (q / shared)
        elif node.op == "mul":
            for p, q in parts:
                top, bottom = top * p, bottom * q
        elif node.op == "div":
            top, bottom = parts[0][0] * parts[1][1], parts[0][1] * parts[1][0]
        else:
            exponent = int(node.args[1].data)
            p, q = (part ** abs(exponent) for part in parts[0])
            top, bottom = (p, q) if exponent >= 0 else (q, p)
        if bottom.is_zero():
            return False
        quotients[node] = top, bottom
    (p, q), (r, s) = quotients[left], quotients[right]
    return bool(p * s == r * q)
