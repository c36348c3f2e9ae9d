"""Follows a written proof line by line, and collects the kernel's theorems for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce

from regretproof.language.randomness import OUTCOME, is_random
from regretproof.language.syntax import Calc, Entry, Have, Step, Use
from regretproof.logic.definedness import Definedness
from regretproof.logic.kernel import Theorem
from regretproof.logic.statements import Claim
from regretproof.logic.substitution import call
from regretproof.logic.terms import Symbol, Term
from regretproof.prover import search
from regretproof.prover.analysis.existence import gradient, of_function
from regretproof.prover.context import Context, Session
from regretproof.prover.convexity.ceilings import claimed_ceilings
from regretproof.prover.convexity.properties import has_property
from regretproof.prover.explanation import Explanation, explanation
from regretproof.prover.facts import Fact, assumed, by_z3, checked, discharged, generalised, specialised
from regretproof.prover.formulas import denial
from regretproof.prover.invariants import invariants, laws_of_probability, prove_each
from regretproof.prover.lemmas import Lemma, Library
from regretproof.prover.limits import Limit
from regretproof.prover.obligations import prove_obligations
from regretproof.prover.signs.known_facts import enter, with_consequences
from regretproof.prover.signs.side_conditions import evident
from regretproof.prover.strategies import induction
from regretproof.prover.tasks import Memory, Searcher
from regretproof.prover.trace import Trace, tracing


@dataclass
class Line:
    """A `have`, a `show` or a link. `claim` and `obligations` are closed over the proof's local variables."""

    written: Claim
    level: int  # how many `have`s it is nested in
    claim: Term
    obligations: tuple[Term, ...]
    context: Context
    is_false: bool = False
    rests_on: tuple[int, ...] = ()  # the lines, not proved themselves, from which it would follow
    searched: tuple[Context, Term] | None = None  # what its first failed search was asked


@dataclass
class Derived:
    lines: list[Line] = field(default_factory=list)
    theorems: list[Theorem] = field(default_factory=list)
    unmet: list[tuple[Use, Term]] = field(default_factory=list)  # premises of `use` lines that have no proof


class Derivation:
    """`lemma_of` gives the lemma that a `use` names, or None if that is not proved.
    `is_false` says whether a line has a counterexample, so that no effort goes into it."""

    def __init__(
        self,
        entry: Entry,
        library: Library,
        plausible: Callable[[Term], bool],
        lemma_of: Callable[[Entry], Lemma | None],
        is_false: Callable[[Line], bool],
        memory: Memory = lambda task, find: find(),
        spare: Sequence[Lemma] = (),
    ) -> None:
        self.entry, self.scope, self.lemma_of, self.is_false = entry, entry.scope, lemma_of, is_false
        self.searcher = Searcher(entry.scope, memory, spare)
        self.definedness, self.derived = Definedness(entry.scope), Derived()
        session = Session(library, evident, plausible, of_function, has_property, gradient)
        self.root = Context(session, map(assumed, entry.scope.givens))
        self.trace = Trace()
        self._postponed: list[tuple[Context, Term]] = []
        self._unproved: list[Claim] = []  # the steps in scope that have neither a proof nor a counterexample
        self._rested_on: list[int] = []
        self._under_way: list[Line] = []
        self._level = 0

    def run(self) -> Derived:
        with tracing(self.trace):
            return self._run()

    def _run(self) -> Derived:
        context = self._steps(self._with_invariants(self._hypotheses()), self.entry.steps)
        # What a later line proves may show that an earlier one is defined.
        late = (self._closed(inner, claim) for inner, claim in self._postponed if inner is not context)
        for claim in dict.fromkeys(late):
            self._keep(context, self.searcher.run(context, "defined", [claim], prove_obligations)[0])
        return self.derived

    def explain(self, line: Line) -> Explanation:
        """Searches for the line's proof again, or for that of its first condition that has none."""
        proved = {theorem.claim for theorem in self.derived.theorems}
        context, claim = line.searched or (line.context, self.scope.meaning(line.written.term))
        if line.claim in proved:
            context, conditions = line.context, self.definedness.obligations(line.written.term)
            claim = next((each for each in conditions if self._closed(context, each) not in proved), claim)
        library = context.library
        with tracing(log := Trace(unproved={})):
            self.searcher.forgetful().prove(context, claim, Limit.EFFORT.most)
        lemmas = (*library.own, *library.matched, *self.searcher.spare)
        return explanation(log, {*library.named, *(lemma.name for lemma in lemmas)})

    def sufficient(self, line: Line, candidates: Sequence[Term]) -> list[Term]:
        """Those of the candidates with which a small search proves the line; none if it fails."""
        context = line.context
        new = [
            claim for claim in candidates if not (evident(context, claim) or evident(context, denial(claim)))
        ]
        for claim in new:
            context = context.assuming(claim)
        goal = self.scope.meaning(line.written.term)
        found = (
            self.searcher.prove(with_consequences(context), goal, Limit.GUESS_EFFORT.most) if new else None
        )
        return [claim for claim in new if found and claim in found.theorem().hypotheses]

    def _goal(self, context: Context, claim: Term) -> Fact | None:
        """Proves a line. After an open step, most of the effort asks whether that is all it lacks."""
        effort = Limit.SIDE_EFFORT if self._unproved else Limit.EFFORT
        if found := self.searcher.prove(context, claim, effort.most):
            return found
        if self._under_way and self._under_way[-1].searched is None:
            self._under_way[-1].searched = context, claim
        if not self._unproved:
            return None
        granted = {self.scope.meaning(step.term): step.line for step in self._unproved}
        found = self.searcher.prove(with_consequences(reduce(Context.assuming, granted, context)), claim)
        lines = [line for step, line in granted.items() if found and step in found.theorem().hypotheses]
        self._rested_on += lines
        return None if lines else found

    def _closed(self, context: Context, claim: Term) -> Term:
        return context.closed(assumed(claim), self.root).claim

    def _keep(self, context: Context, fact: Fact | None) -> Fact | None:
        theorem = checked(fact and context.closed(fact, self.root))
        self.derived.theorems += [theorem] if theorem else []
        return fact if theorem else None

    def _with_invariants(self, context: Context) -> Context:
        if not context.quantified:
            return context
        return self.searcher.learn(context, *self.searcher.run(context, "invariants", [], invariants))

    def _with_distributions(self, context: Context, claim: Term) -> Context:
        laws = [
            law for law in (*laws_of_probability(claim), *claimed_ceilings(claim)) if law not in context.known
        ]
        return (
            self.searcher.learn(context, *self.searcher.run(context, "laws", laws, prove_each))
            if laws
            else context
        )

    def _defined(self, context: Context, formula: Term) -> tuple[Context, list[Term]]:
        """The context with what shows the formula to be defined, and the obligations that are left."""
        claims = self.definedness.obligations(formula)
        facts = self.searcher.run(context, "defined", claims, prove_obligations) if claims else []
        left = [claim for claim, fact in zip(claims, facts, strict=False) if not self._keep(context, fact)]
        return self.searcher.learn(context, *facts[len(claims) :]), left

    def _hypotheses(self) -> Context:
        context, waiting = self.root, []
        for hypothesis in self.scope.hypotheses:
            context, left = self._defined(context, hypothesis.term)
            if left:
                waiting.append(hypothesis)
            else:
                context = context.knowing(assumed(self.scope.meaning(hypothesis.term)))
        for hypothesis in waiting:
            context, left = self._defined(self._with_invariants(context), hypothesis.term)
            self._postponed += [(context, claim) for claim in left]
            context = context.knowing(assumed(self.scope.meaning(hypothesis.term)))
        return with_consequences(context)

    def _line(
        self, context: Context, written: Claim, attempt: Callable[[Context, Term], Fact | None]
    ) -> tuple[Context, Fact | None]:
        claim = self.scope.meaning(written.term)
        obligations = tuple(self._closed(context, o) for o in self.definedness.obligations(written.term))
        line = Line(written, self._level, self._closed(context, claim), obligations, context)
        self.derived.lines.append(line)
        line.is_false, before = self.is_false(line), len(self._rested_on)
        if line.is_false:
            return context, None
        context, left = self._defined(self._with_distributions(context, claim), written.term)
        self._postponed += [(context, obligation) for obligation in left]
        self._under_way.append(line)
        found = self._keep(context, attempt(context, claim))
        self._under_way.pop()
        line.rests_on = tuple(sorted(set(self._rested_on[before:])))
        del self._rested_on[before:]
        return context, found

    def _steps(self, context: Context, steps: Sequence[Step]) -> Context:
        for step in steps:
            before = len(self.derived.lines)
            if isinstance(step, Use):
                facts = [self._use(context, step)]
            elif isinstance(step, Calc):
                context, facts = self._calc(context, step)
            else:
                prove = partial(self._have, step)
                context, found = self._line(context, step.claim, prove)
                if step.steps and len(self.derived.lines) == before + 1:
                    prove(context, self.scope.meaning(step.claim.term), only_steps=True)
                facts = [found]
            if any(facts):
                context = with_consequences(self.searcher.learn(context, *facts))
            elif not isinstance(step, Use) and not any(line.is_false for line in self.derived.lines[before:]):
                self._unproved += filter(None, [step.ends if isinstance(step, Calc) else step.claim])
        return context

    def _calc(self, context: Context, step: Calc) -> tuple[Context, list[Fact | None]]:
        links = [self._line(context, link, self._goal) for link in step.links]
        proved = [fact for _, fact in links if fact]
        if step.ends is None or len(proved) < len(links):
            return context, [*proved] if step.ends is None else []
        signs = [fact for inner, _ in (links[0], links[-1]) for fact in inner.facts_since(context)]
        context = context.knowing(*signs)
        ends = self.scope.meaning(step.ends.term)
        return context, [self._keep(context, self._between_ends(context, ends, proved))]

    def _between_ends(self, context: Context, ends: Term, links: list[Fact]) -> Fact | None:
        """A random chain is followed at one outcome. The order of matrices needs the search."""
        at_one = [specialised(link, OUTCOME()) if link.claim.op == "forall" else link for link in links]
        relation = call(ends.args[0], OUTCOME()) if ends.op == "forall" else ends
        if relation.op in ("psd", "pd") and links[1:]:
            return self._goal(context.knowing(*links), ends)
        found = by_z3(relation, at_one)
        return found if relation is ends else generalised(OUTCOME, found)

    def _use(self, context: Context, step: Use) -> Fact | None:
        lemma = self.lemma_of(step.lemma)
        if lemma is None:
            return None
        if not all(symbol in step.values for symbol in lemma.symbols.values()):
            context.library.matched.append(lemma)
            return None
        conditions: list[Term] = []
        is_at_each_outcome = any(map(is_random, step.values.values()))
        context = context.fixing(OUTCOME) if is_at_each_outcome else context

        def premise(claim: Term) -> Fact:
            found = self.searcher.prove(context, claim, Limit.SIDE_EFFORT.most)
            if found is None:
                conditions.append(claim)
            return found or assumed(claim)

        fact = lemma.at({symbol: self.scope.meaning(value) for symbol, value in step.values.items()}, premise)
        self.derived.unmet += [(step, condition) for condition in conditions]
        for condition in reversed(conditions):
            fact = fact and discharged(condition, fact)
        return generalised(OUTCOME, fact) if fact and is_at_each_outcome else fact

    def _inside(
        self, step: Have, outer: Context, claim: Term, variables: Sequence[Symbol], only_steps: bool = False
    ) -> Fact | None:
        """Follows the steps under a `have`, with its variables fixed and its filters assumed."""
        inner, left = outer, list(variables)
        while step.steps and (claim.op == "implies" or (left and claim.op == "forall")):
            if claim.op == "implies":
                inner, claim = enter(inner, claim.args[0]), claim.args[1]
            else:
                inner, claim = inner.fixing(left[0]), call(claim.args[0], left.pop(0)())
        in_scope = len(self._unproved)
        self._level += 1
        inner = self._steps(inner, step.steps)
        self._level -= 1
        found = None if only_steps else self._goal(inner, claim)
        del self._unproved[in_scope:]
        return found and inner.closed(found, outer)

    def _have(self, step: Have, context: Context, claim: Term, only_steps: bool = False) -> Fact | None:
        counter = step.induction
        if counter is None:
            return self._inside(step, context, claim, step.variables, only_steps)
        if counter not in step.variables:

            def up_to(alone: Context, goal: Term) -> list[Fact | None]:
                return [search.with_effort(alone, partial(induction.up_to, alone, goal, counter))]

            return self.searcher.run(context, f"induction {counter.name}", [claim], up_to)[0]
        variables = [counter, *filter(None, [step.label]), *step.variables[1:]]
        results: list[Fact | None] = []

        def premise(outer: Context, part: Term) -> Fact:
            """Stands in for a missing proof, so that the step is followed even where the base fails."""
            is_step = len(results) == 1
            found = (
                self._inside(step, outer, part, variables, only_steps) if is_step else self._goal(outer, part)
            )
            results.append(found)
            return found or assumed(part)

        found = induction.over_all(context, claim, premise)
        return None if None in results else found
