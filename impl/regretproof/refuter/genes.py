"""A gene is a wish for one value, which the rules move into bounds. This draws genes, and moves them."""

import math
from random import Random
from typing import Any, NamedTuple

from regretproof.evaluation.floats import TIE, Key
from regretproof.logic.terms import BOOL, HISTORY, PARAMETER, REAL, Symbol
from regretproof.refuter.clauses import Rule
from regretproof.refuter.draws import Habit, Style, draw_habit, draw_integer, draw_real
from regretproof.refuter.plans import Plan
from regretproof.refuter.targets import RAW

EXTENT = ("#extent",)  # where endless sequences start to repeat
_STRIDES = {"constant": 1, "spike": 1, "trend": 1, "alternating": 2}


class Genome(NamedTuple):
    """All that a sample is made from."""

    plan: Plan
    style: Style
    habits: dict[str, Habit]
    genes: dict[Key, Any]


class Bounds(NamedTuple):
    """With the rules that set them."""

    low: float
    high: float
    floor: Rule | None
    ceiling: Rule | None

    def clip(self, gene: float, digits: int) -> tuple[float, Rule | None]:
        """The value, and the rule whose bound it equals. It stays a little inside a strict bound."""
        low, high, floor, ceiling = self
        if low < gene < high:
            return gene, None
        rule = (floor or ceiling) if gene <= low else (ceiling or floor)
        if rule is None:
            return 1.0, None
        end, inward = (low, 1) if rule is floor else (high, -1)
        is_closed = rule.op in ("le", "ge")
        value = float(end) if is_closed else end + inward * 1e-3 * min(abs(end) or 1, abs(high - low))
        if digits and value and not math.isclose(nearest := float(f"{value:.{digits}g}"), value, rel_tol=TIE):
            unit = 10.0 ** (math.floor(math.log10(abs(value))) + 1 - digits)
            short = nearest if (nearest - value) * inward > 0 else float(f"{nearest + inward * unit:.12g}")
            if low < short < high:
                return short, None
        return value, rule if is_closed else None


def whole_end(end: float, op: str) -> int:
    """The first or last integer that a bound allows."""
    slack = 0 if isinstance(end, int) else min(TIE * abs(end), 1e-3)
    if op in ("ge", "lt"):
        return math.ceil(end - slack) - (op == "lt")
    return math.floor(end + slack) + (op == "gt")


def patterned_gene(random: Random, genome: Genome, key: Key, is_real: bool, stride: int) -> Any:
    """A gene that continues its sequence, or None. With a `stride`, it is the gene so many places back."""
    _, style, habits, genes = genome
    pattern, rate = habits.get(key[0]) or habits.setdefault(key[0], draw_habit(random, style))
    if is_real and EXTENT in genes and genes[EXTENT] in key[1:] and random.random() < 0.5:
        return float(rate > 0.5)  # a recurrence can then stand still
    back = stride or _STRIDES.get(pattern)
    for place, index in enumerate(key[1:], 1):
        if back and type(index) is int:
            before = genes.get((*key[:place], index - back, *key[place + 1 :]))
            if before is None:
                continue
            if pattern == "trend" and is_real and index > 0 and abs(before) < 1e12:
                return before * ((index + 1) / index if rate < 1.5 else 1.4) ** rate
            if pattern != "spike" or stride or random.random() > 1.5 / style.size:
                return before
    return None


def random_gene(
    random: Random, genome: Genome, symbol: Symbol, bounds: Bounds, earlier: dict[Key, Any]
) -> Any:
    plan, style, habits, _ = genome
    name, sort = symbol.name, symbol.result
    if name in plan.neutral:
        return random.choice((float(plan.neutral[name]),) * 2 + (math.inf, -math.inf))
    if sort is REAL:
        if earlier and random.random() < 0.05 and type(last := next(reversed(earlier.values()))) is float:
            return last
        habit = habits.get(name.rstrip(RAW))
        pattern = habit.pattern if habit else "round" if style.is_round or name[0] == "#" else "free"
        return float(draw_real(random, style, pattern, bounds.low, bounds.high))
    if sort is BOOL:
        return random.random() < 0.6
    if sort is HISTORY:
        return tuple(random.choice((0, 0, 1, 1, 1, 2)) for _ in range(random.randint(0, style.size + 1)))
    if sort is PARAMETER or symbol in plan.outline.choices:
        return random.randrange(12)
    role = "entry" if symbol.domain else "size" if name in plan.outline.sizes else "number"
    return draw_integer(random, style, role, bounds.low, bounds.high)
