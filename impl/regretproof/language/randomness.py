"""How the unwritten outcome stands in a term.

A random variable is a function whose last argument is in W. The reader gives it `OUTCOME`, so a term is
random exactly if it holds that symbol. `E`, `known` and the like bind it, and so does the end of a line.
"""

from regretproof.logic.substitution import call, function_of, substitute
from regretproof.logic.terms import PARAMETER, Symbol, Term, implies, make

OUTCOME = Symbol("the outcome#", PARAMETER)  # no user can write its name


def is_random(term: Term) -> bool:
    return OUTCOME in term.symbols


def of_outcome(term: Term) -> Term:
    """The term as a function on W."""
    return function_of([OUTCOME], term, named=True)


def at_outcome(term: Term, outcome: Term) -> Term:
    return substitute(term, {OUTCOME: outcome})


def hides_outcome(function: Term) -> bool:
    """Whether it is a lambda whose variable was left unwritten, and can be left so again."""
    return function.op == "lambda" and function.data[1].startswith(OUTCOME.name) and not is_random(function)


def _inside(function: Term, depth: int) -> tuple[Symbol, Term]:
    variable = Symbol(f"#inside{depth}", function.inputs[0])
    return variable, call(function, variable())


def _every(variable: Symbol, body: Term, like: Term) -> Term:
    return make("forall", make("lambda", function_of([variable], body).args[0], data=like.data))


def at_every_outcome(claim: Term, depth: int = 0) -> Term:
    """A line's claim. The outcome is bound far inside, so that what is not random stays in sight."""
    if not is_random(claim):
        return claim
    match claim.op, claim.args:
        case "and", parts:
            return make("and", *(at_every_outcome(part, depth) for part in parts))
        case "implies", (premise, conclusion) if not is_random(premise):
            return implies(premise, at_every_outcome(conclusion, depth))
        case "forall", (function,):
            variable, body = _inside(function, depth)
            return _every(variable, at_every_outcome(body, depth + 1), function)
    return make("forall", of_outcome(claim))


def at_present_outcome(claim: Term) -> Term:
    """The claim as it was written: the inverse of `at_every_outcome`."""

    def opened(part: Term) -> Term:
        match part.op, part.args:
            case "forall", (function,) if hides_outcome(function):
                return call(function, OUTCOME())
            case "forall", (function,) if function.inputs[0] is not PARAMETER:
                return make("forall", make("lambda", opened(function.args[0]), data=function.data))
            case "and", parts:
                return make("and", *map(opened, parts))
            case "implies", (premise, conclusion):
                return implies(premise, opened(conclusion))
        return part

    return claim if is_random(claim) else opened(claim)
