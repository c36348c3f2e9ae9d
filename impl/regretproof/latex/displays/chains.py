"""Joins the rows of a display into chains. Where the layout leaves doubt, the sides next to it are spoilt."""

import re
from collections.abc import Sequence
from itertools import combinations, pairwise

from regretproof.latex.displays import signs
from regretproof.latex.displays.items import Item, items_of
from regretproof.latex.displays.prose import Prose, mark_over_sign, prose_of
from regretproof.latex.displays.rows import (
    Row,
    Run,
    is_bracketed_condition,
    is_operator,
    printed_sign,
    rows_of,
    trailing_prose,
)
from regretproof.latex.displays.written import Restriction, Sign, WrittenChain, WrittenSide
from regretproof.latex.formulas.commands import is_letter
from regretproof.latex.tex.environments import UNKNOWN_DISPLAYS
from regretproof.latex.tokens import Token, Unread, spell

_UNCLEAR_BREAK = Unread(
    "it is not clear whether a new chain starts at this break or the side goes on",
    "end a chain with a comma, and start a row that continues a side with +, - or \\cdot",
)
_UNCLEAR_SIGN = Unread(
    "this row starts with a sign and holds a relation, so it may be a new chain or continue the side above",
    "end the row above with a comma, or start a new row at the relation",
)
_UNCLEAR_SPACE = Unread(
    "a wide space stands between two formulas",
    "write `, \\qquad` between two chains, or \\text{for} before a condition",
)
_DOTS = ("\\dots", "\\ldots", "\\cdots", "\\dotsc", "\\in")


def _sign(item: Item, chain: WrittenChain) -> Sign:
    assert item.sign is not None
    sign = Sign(item.sign, item.tokens, item.meaning)
    if item.meaning is None:
        sign.fault = Unread(
            f"{spell(item.tokens)} is not a relation that can be checked", "put `%@ skip` above"
        )
    elif item.inside:
        kind, prose = mark_over_sign(item.inside)
        if kind == "definition" and item.meaning == "==":
            sign.meaning = signs.DEFINES
        elif kind == "reason":
            _explain(prose, [sign], chain)
        else:
            advice = "if it is a reason, put it in round brackets"
            sign.fault = Unread(f"the mark `{prose.written}` on the sign may change its meaning", advice)
    return sign


def _explain(reason: Prose, explained: Sequence[Sign], chain: WrittenChain) -> None:
    chain.cited += reason.cited
    for sign in explained if reason.is_conditional else ():
        sign.hedge = f"`{reason.written}` may hold a condition"


def _spoil_angle_brackets(chain: WrittenChain) -> None:
    """In `2<u, v> - c \\le 1`, no link is `-c \\le 1`."""
    for place, (sign, following) in enumerate(pairwise(chain.signs)):
        has_comma = any(item.kind == "comma" for item in chain.sides[place + 1].items)
        if has_comma and (sign.token.text, following.token.text) == ("<", ">"):
            fault = Unread(
                "`<` and `>` may be the brackets of an inner product", "write \\langle and \\rangle"
            )
            for side in chain.sides[place : place + 3]:
                side.fault = side.fault or fault


def _spoil_cases(chain: WrittenChain) -> None:
    """Rows with different conditions on one letter may be cases, each of which starts from the first side."""
    for one, other in combinations(chain.restrictions, 2):
        letters = [{token.text for token in each.tokens if is_letter(token.text)} for each in (one, other)]
        differ = spell(one.tokens) != spell(other.tokens) and letters[0] & letters[1]
        if one.sign and other.sign and one.sign is not other.sign and differ:
            reason = f"`{spell(one.tokens)}` and `{spell(other.tokens)}` may be the conditions of two cases"
            for sign in chain.signs:
                sign.fault = sign.fault or Unread(reason, "give each case a left side of its own")


class _Builder:
    def __init__(self, environment: str) -> None:
        self.chains: list[WrittenChain] = []
        self._environment = environment
        self._columns: dict[int, WrittenChain] = {}  # The chain that a row would continue in each column.
        self._last: WrittenChain | None = None
        self._above: Run | None = None  # The last run with mathematics.
        self._reasons: list[Prose] = []  # Those that wait for the next sign.
        self._prefixes: list[Restriction] = []
        self._stray: Unread | None = None  # Text that waits for the next sign.
        self._labels: list[str] = []
        self._left_out: list[Item] = []  # The dots of the row above.
        self._hedge = ""  # For the whole display.

    def add(self, row: Row) -> None:
        for text in row.intertext:
            self._reasons.append(text)
            if self._last and re.match(r"(for|if|when|whenever|which|where|with|provided)\b", text.words):
                _explain(Prose(text.words, written=text.written), self._last.signs[-1:], self._last)
        if len(row.runs) == 1 and row.runs[0].is_dots and self._above:
            self._above.is_closed, self._left_out = True, row.runs[0].items
            return
        touched: list[WrittenChain] = []
        made: list[Sign] = []
        self._take_leading_remark(row)
        for run in row.runs:
            if run.items and not self._is_bare_condition(run, touched):
                chain = self._chain_of(run, touched[-1] if touched else None)
                # Dots between two chains stand for more chains. Inside one, they belong to a side.
                dots, self._left_out = self._left_out * bool(chain.signs or chain.sides[0].items), []
                made += self._extend(chain, [*dots, *run.items])
                touched += [chain] * (chain not in touched)
                self._last, self._above = chain, run
            if (prose := trailing_prose(run)) is not None:
                self._attach(prose, made, run, is_prefix=not touched and run is not row.runs[-1])
        for tag in row.tags:
            self._reason(tag, made)
        self._labels += row.labels
        for chain in touched or self.chains[-1:]:
            chain.labels += self._labels
        if self.chains:
            self._labels = []

    def _take_leading_remark(self, row: Row) -> None:
        """What stands in brackets before a row's relation is a reason, or else the label of a left side."""
        if not (row.runs and self._last and self._above):
            return
        run = row.runs[0]
        items = [item for item in run.items if item.kind != "space"]
        if items[1:] and items[1].kind == "relation" and is_bracketed_condition(items[0]):
            self._reasons.append(Prose("if", written=spell(items[0].tokens)))
            run.items = run.items[run.items.index(items[1]) :]
        elif not items and row.runs[1:] and (prose := trailing_prose(run)):
            is_doubtful = prose.is_label or self._above.is_closed
            if prose.is_reason and is_doubtful and not prose.says_why:
                advice = 'name it with a `%@ read` line; if it is a reason, start it with "by"'
                self._stray = Unread(f"`{prose.written}` may be the left side of a new chain", advice)

    def _is_bare_condition(self, run: Run, touched: Sequence[WrittenChain]) -> bool:
        """As in `, \\quad t = 1, \\dots, T` and `\\qquad (x > 0)`."""
        if not touched or not touched[-1].signs or not touched[-1].sides[-1].items:
            return False
        chain, tokens = touched[-1], run.tokens
        if len(run.items) == 1 and is_bracketed_condition(run.items[0]):
            if tokens[-1].text == ")" and any("dots" in each.text for each in tokens):
                chain.restrictions.append(Restriction(tokens[1:-1], True, chain.signs[-1], is_bare=True))
            else:
                chain.hedge = f"`{spell(tokens)}` may be a condition"
            return True
        is_list = any(item.kind == "comma" for item in run.items) and any(
            each.text in _DOTS for each in tokens
        )
        if is_list or any(item.sign and item.sign.text == "\\in" for item in run.items):
            chain.restrictions.append(Restriction(tokens, True, chain.signs[-1], is_bare=True))
            return True
        return False

    def _new(self, run: Run, beside: WrittenChain | None, fault: Unread | None = None) -> WrittenChain:
        chain = WrittenChain(
            restrictions=self._prefixes, beside=beside, starts_left_of_tab=run.is_left_of_tab
        )
        chain.is_set_off = run.after in ("list", "column")
        if fault and self._last:
            self._last.sides[-1].fault = chain.sides[0].fault = fault
            self._last.hedge = self._last.hedge or (
                f"`{spell(run.tokens)}` may be a condition" if beside else ""
            )
        self.chains.append(chain)
        self._columns[run.column], self._prefixes = chain, []
        return chain

    def _chain_of(self, run: Run, beside: WrittenChain | None) -> WrittenChain:
        first, last, above = run.items[0], self._last, self._above
        if last is None or above is None:
            return self._new(run, None)
        if first.kind == "relation":
            return self._columns.get(run.column, last)
        if beside:
            if run.after == "column" and is_operator(first) and self._environment == "alignat":
                return beside if not run.has_relation else self._new(run, beside, _UNCLEAR_SIGN)
            return self._new(
                run, beside, _UNCLEAR_SPACE if run.after == "space" and not above.trailer else None
            )
        return self._chain_of_row(run, self._columns.get(run.column, last), above)

    def _chain_of_row(self, run: Run, chain: WrittenChain, above: Run) -> WrittenChain:
        """For a row that does not start with a relation."""
        side, first = chain.sides[-1], run.items[0]
        if not side.items:
            return chain
        if is_operator(side.items[-1]):
            if is_operator(first) and (printed_sign(first), printed_sign(side.items[-1])) != ("+", "+"):
                side.fault = Unread("a sign stands both before and after this break", "delete one of the two")
            return chain
        if above.is_closed and (run.has_relation or not is_operator(first)):
            return self._new(run, None)
        if is_operator(first):
            is_own_left_side = run.is_left_of_tab and chain.signs and self._environment != "multline"
            if run.has_relation and (above.has_relation or is_own_left_side):
                return self._new(run, None, _UNCLEAR_SIGN)
            if printed_sign(first) not in "+-−" and any(
                printed_sign(each) in ("+", "-") for each in side.items[1:]
            ):
                side.fault = side.fault or (_UNCLEAR_BREAK if side.factor_at else None)
                side.factor_at = len(side.items)
            return chain
        is_in_place = run.is_left_of_tab or not (chain.starts_left_of_tab or run.is_indented)
        has_own_left_side = (
            run.has_relation and chain.signs and is_in_place and self._environment != "multline"
        )
        return self._new(run, None, None if has_own_left_side else _UNCLEAR_BREAK)

    def _extend(self, chain: WrittenChain, items: Sequence[Item]) -> list[Sign]:
        made, first = [], items[0] if items else None
        is_open = bool(chain.signs) and not chain.sides[-1].items
        if (
            first
            and is_open
            and first.meaning
            and first.meaning == chain.signs[-1].meaning
            and not first.inside
        ):
            items = items[1:]  # Some authors repeat the sign that ends the row above.
        for item in items:
            if item.kind == "relation":
                made.append(sign := _sign(item, chain))
                for reason in self._reasons:
                    _explain(reason, [sign], chain)
                sign.fault, self._stray, self._reasons = sign.fault or self._stray, None, []
                chain.signs.append(sign)
                chain.sides.append(WrittenSide())
            elif item.kind != "space" or chain.sides[-1].items:
                chain.sides[-1].items.append(item)
        return made

    def _reason(self, reason: Prose, made: Sequence[Sign]) -> None:
        if self._last and self._last.signs:
            _explain(reason, made or self._last.signs[-1:], self._last)
        if not made:
            self._reasons.append(reason)

    def _attach(self, prose: Prose, made: Sequence[Sign], run: Run, is_prefix: bool) -> None:
        chain = None if is_prefix or not (self._last and self._last.signs) else self._last
        if prose.is_reason:
            self._reason(prose, made)
        elif condition := prose.condition():
            restriction = Restriction(*condition, chain.signs[-1] if chain else None, says_all=prose.says_all)
            (chain.restrictions if chain else self._prefixes).append(restriction)
        elif chain and run.has_column_of_text and not prose.may_restrict:
            chain.cited += prose.cited
            for sign in made or chain.signs[-1:]:
                sign.hedge = f"`{prose.written}` may be more than a reason"
        else:
            advice = "if it is a reason, put it in round brackets; else move it out of the display"
            fault = Unread(f"the text `{prose.written}` may change what is claimed", advice)
            if chain:
                chain.signs[-1].fault = chain.signs[-1].fault or fault
            else:
                self._stray = fault
            if prose.may_restrict:
                self._hedge = f"`{prose.written}` may hold a condition"
            if (
                any(token.text in signs.RELATIONS for formula in prose.formulas for token in formula)
                and not chain
            ):
                self._lost(prose)

    def _lost(self, prose: Prose) -> None:
        """A relation that follows text at the start of a chain must not go unseen."""
        tokens = [token for formula in prose.formulas for token in formula]
        token = next(each for each in tokens if each.text in signs.RELATIONS)
        sides = [WrittenSide([Item("atom", tokens)]), WrittenSide()]
        self._last = WrittenChain(sides, [Sign(token, [token], None, self._stray)])
        self._above, self._stray = Run("row", 0, sides[0].items), None
        self._last.sides[-1].items, self._last.sides[-1].fault = sides[0].items, self._last.signs[0].fault
        self.chains.append(self._last)
        self._columns = {}

    def finished(self) -> list[WrittenChain]:
        if self._last:
            self._extend(self._last, self._left_out)
        for prefix in self._prefixes:
            self._lost(prose_of(prefix.tokens)) if self._holds_claim(prefix) else None
        if self.chains and not self.chains[0].signs:
            self._hedge = self._hedge or "beside a formula with no relation sign, it may be a constraint"
        # A condition that opens or ends the display may be meant for all its chains.
        outer = [each for chain in self.chains[:1] for each in chain.restrictions if not each.sign]
        outer += (each for chain in self.chains[-1:] for each in chain.restrictions)
        for chain in self.chains:
            _spoil_angle_brackets(chain)
            _spoil_cases(chain)
            if outer and not chain.restrictions:
                self._hedge_by(chain, f"the condition `{spell(outer[0].tokens)}` may cover it too")
            self._hedge_by(chain, self._hedge)
        return self.chains

    def _holds_claim(self, prefix: Restriction) -> bool:
        advice = "put the condition after the chain, as in `a \\le b \\quad \\forall t \\ge 1`"
        self._stray = Unread("it is not clear where the condition ends and the claim starts", advice)
        return any(token.text in signs.RELATIONS for token in prefix.tokens)

    @staticmethod
    def _hedge_by(chain: WrittenChain, hedge: str) -> None:
        chain.hedge = chain.hedge or hedge


def chains_of(
    tokens: Sequence[Token], environment: str, fault: Unread | None = None, notations: Sequence[str] = ()
) -> list[WrittenChain]:
    """A chain has no sign if it is a formula alone. `fault` spoils them all."""
    items, builder = items_of(tokens, environment, notations), _Builder(environment)
    for row in rows_of(items):
        builder.add(row)
    chains = builder.finished()
    if environment in UNKNOWN_DISPLAYS:
        fault = Unread(f"the environment {environment} is not read", "use equation or align")
    for item in (item for item in items if item.kind == "implication"):
        advice = "write `%@ assume` for the premise, and display the conclusion alone"
        fault = Unread(f"with {spell(item.tokens)}, this display may not claim each of its relations", advice)
    if any(item.tokens[0].text in ("\\over", "\\atop", "\\choose") for item in items):
        fault = Unread("outside braces, \\over takes in all around it", "put braces around the fraction")
    for chain in chains if fault else ():
        for sign in chain.signs:
            sign.fault = fault
        chain.sides[0].fault = fault
    return chains
