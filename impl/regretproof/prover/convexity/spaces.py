"""What is the same for sets and functions on vectors, on the reals and on other sorts."""

from functools import partial

from regretproof.language import bundled
from regretproof.language.twins import twin_name
from regretproof.logic.substitution import function_of
from regretproof.logic.terms import TRUE, VEC, Sort, Symbol, Term
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact
from regretproof.prover.signs.side_conditions import evident


def everywhere(space: Sort) -> Term:
    """The set that stands where none is written."""
    return function_of([Symbol("#point", space)], TRUE)


def by_twin(context: Context, name: str, space: Sort, /, *given: Fact | None, **values: Term) -> Fact | None:
    """A standard lemma on `vec`, or its twin for this sort, if its premises are given or evident."""
    twin = name if space is VEC else twin_name(name, space)
    if twin not in bundled.standard_files() or None in given:
        return None
    return context.library.apply(twin, partial(evident, context), *given, **values)
