"""Claims whose kernel proofs are made only when needed. Most of what a search derives is never used."""

from collections.abc import Callable, Iterable, Sequence

from regretproof.logic import kernel
from regretproof.logic.kernel import KernelError, Theorem
from regretproof.logic.smtlib import Theory
from regretproof.logic.substitution import call, forall, replace
from regretproof.logic.terms import INT, REAL, Symbol, Term, eq, implies, negation, term_cache
from regretproof.prover import trace
from regretproof.prover.formulas import denial


class Fact:
    __slots__ = ("_derive", "_rules", "_theorem", "claim")

    def __init__(self, claim: Term, derive: Callable[[], Theorem]) -> None:
        self.claim, self._derive = claim, derive
        self._theorem: Theorem | None = None
        self._rules: tuple[str, ...] = ()

    def credited(self, rule: str | None) -> "Fact":
        """The same fact, whose proof will count as a use of the rule."""
        if rule and rule not in self._rules:
            self._rules += (rule,)
        return self

    def theorem(self) -> Theorem:
        if self._theorem is None:
            theorem = self._derive()
            if theorem.claim is not self.claim:
                raise KernelError(f"derived {theorem.claim} for {self.claim}")
            self._theorem = theorem
            if self._rules:
                trace.current().uses.update(self._rules)
        return self._theorem

    @property
    def left(self) -> Term:
        return self.claim.args[0]

    @property
    def right(self) -> Term:
        return self.claim.args[1]


def checked(fact: Fact | None) -> Theorem | None:
    """The kernel may refuse a sound proof, since Z3's effort on each of its steps is limited."""
    try:
        return fact.theorem() if fact else None
    except KernelError as error:
        trace.current().refusals.append(str(error))
        return None


def established(theorem: Theorem) -> Fact:
    return Fact(theorem.claim, lambda: theorem)


def assumed(claim: Term) -> Fact:
    return Fact(claim, lambda: kernel.assume(claim))


def deferred(claim: Term, find: Callable[[], Fact | None]) -> Fact:
    """A claim that is sure to have a proof, which is looked for only when needed."""

    def derive() -> Theorem:
        found = find()
        if found is None:
            raise KernelError(f"found no proof of {claim}")
        return found.theorem()

    return Fact(claim, derive)


def by_z3(goal: Term, premises: Iterable[Fact] = (), theory: Theory = Theory.LINEAR) -> Fact:
    used = {fact.claim: fact for fact in premises}
    return used.get(goal) or Fact(
        goal, lambda: kernel.decide(goal, tuple(fact.theorem() for fact in used.values()), theory)
    )


def cut(theorem: Theorem, facts: Iterable[Fact]) -> Theorem:
    """The theorem, with those hypotheses removed that the facts prove."""
    for fact in facts:
        if fact.claim in theorem.hypotheses and fact.theorem().rule != "assume":
            theorem = kernel.modus_ponens(kernel.discharge(fact.claim, theorem), fact.theorem())
    return theorem


def detached(rule: Fact, premise: Fact) -> Fact:
    return Fact(rule.right, lambda: kernel.modus_ponens(rule.theorem(), premise.theorem()))


def discharged(hypothesis: Term, fact: Fact) -> Fact:
    return Fact(implies(hypothesis, fact.claim), lambda: kernel.discharge(hypothesis, fact.theorem()))


def specialised(fact: Fact, value: Term) -> Fact:
    return Fact(call(fact.claim.args[0], value), lambda: kernel.specialise(fact.theorem(), value))


def at_counterexample(fact: Fact) -> Fact:
    """From `not all x. p`: not p, at the chosen counterexample."""
    quantified = fact.claim.args[0]
    choice = established(kernel.choose(quantified))
    return by_schema(
        lambda p, q: (implies(p, q), negation(q), negation(p)), choice.claim.args, (choice, fact)
    )


@term_cache
def _schema_theorem(claims: tuple[Term, ...], theory: Theory) -> Theorem:
    return kernel.decide(claims[-1], tuple(map(kernel.assume, claims[:-1])), theory)


def schema_variables(terms: Sequence[Term]) -> list[Term]:
    """A variable in the place of each term; numerals stay."""
    return [
        term
        if term.op == "number"
        else Symbol(f"#s{terms.index(term)}", REAL if term.sort is INT else term.sort)()
        for term in terms
    ]


def by_schema(
    schema: Callable[..., Sequence[Term]],
    terms: Sequence[Term],
    facts: Sequence[Fact] = (),
    theory: Theory = Theory.LINEAR,
) -> Fact:
    """The last claim of `schema(*terms)`, from the others. It is decided once, for variables."""

    def derive() -> Theorem:
        variables = schema_variables(terms)
        values = tuple((v.data, term) for v, term in zip(variables, terms, strict=True) if v is not term)
        return cut(kernel.instantiate(_schema_theorem(tuple(schema(*variables)), theory), values), facts)

    return Fact(schema(*terms)[-1], derive)


def same(term: Term) -> Fact:
    return Fact(eq(term, term), lambda: kernel.congruence(term, ()))


def flipped(equation: Fact) -> Fact:
    if equation.left is equation.right:
        return equation
    return by_schema(lambda a, b: (eq(a, b), eq(b, a)), equation.claim.args, (equation,))


def _joined(first: Fact, second: Fact) -> Fact:
    return Fact(eq(first.left, second.right), lambda: kernel.transitivity(first.theorem(), second.theorem()))


def chain(first: Fact, *others: Fact) -> Fact:
    for other in others:
        if other.left is not other.right:
            first = other if first.left is first.right else _joined(first, other)
    return first


def rewritten(term: Term, equations: Sequence[Fact]) -> Fact:
    """`term == result`, after each equation's left side is replaced by its right side."""
    if all(equation.left is equation.right for equation in equations):
        return same(term)
    result = replace(term, {equation.left: equation.right for equation in equations})
    return Fact(eq(term, result), lambda: kernel.congruence(term, tuple(e.theorem() for e in equations)))


def generalised(variable: Symbol, fact: Fact) -> Fact:
    return Fact(forall([variable], fact.claim), lambda: kernel.generalise(variable, fact.theorem()))


def by_example(claim: Term, values: Iterable[Term], prove: Callable[[Term], Fact | None]) -> Fact | None:
    """`not all x. p`, from the first of the values at which `prove` shows that p fails."""
    quantified = claim.args[0]
    for value in values:
        if quantified.args[0].inputs[0].accepts(value.sort):
            case = specialised(assumed(quantified), value)
            if fails := prove(denial(case.claim)):
                return by_z3(claim, [fails, discharged(quantified, case)])
    return None
