"""Scopes for the tests of formulas, written as `%@` lines are."""

from regretproof.latex.formulas import read_side
from regretproof.latex.scope import Declared, Pattern, Scope
from regretproof.latex.tokens import tokenise


def scope_of(*lines):
    scope = Scope()
    for line in lines:
        word, _, rest = line.partition(" ")
        if word == "log":
            scope.log = rest.removeprefix("= ")
        elif word == "index":
            name, _, scope.indices[rest.split()[0]] = rest.partition(" in ")
            scope.names[name] = Declared((), "nat", "index")
        elif word == "read":
            notation, _, meaning = rest.partition(" as ")
            scope.patterns.append(Pattern(tuple(tokenise(notation)), meaning))
        else:
            names, _, sort = line.partition(": ")
            arguments, _, result = sort.rpartition(" -> ")
            declared = Declared(tuple(arguments.split(", ")) if arguments else (), result)
            scope.names |= dict.fromkeys(names.split(", "), declared)
    return scope


def side(text, *lines):
    return read_side(tokenise(text), scope_of(*lines))
