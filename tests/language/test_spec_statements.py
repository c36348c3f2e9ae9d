"""The statements of spec/ are what a person has to trust, so a change to their meaning must be deliberate."""

import hashlib
import json
from pathlib import Path

from regretproof.language import bundled
from regretproof.logic.substitution import function_of

STORED = Path(__file__).with_name("spec_statements.json")


def spelled(term):
    return [term.op, term.data, *map(spelled, term.args)]


def conjuncts(term):
    return [part for arg in term.args for part in conjuncts(arg)] if term.op == "and" else [term]


def digest(statement):
    """Of its variables, recursions, named quantities, hypotheses and conclusion, in whatever order."""
    parts = [["fix", variable] for variable in statement.variables]
    parts += [["bounded", symbol] for symbol in statement.bounded]
    for symbol, definition in statement.defined.items():
        if symbol.name.isidentifier():
            value = function_of(definition.parameters, symbol(*(each() for each in definition.parameters)))
            parts.append(["let", symbol, spelled(statement.meaning(value))])
    parts += [["assume", spelled(part)] for premise in statement.premises for part in conjuncts(premise)]
    parts.append(["show", spelled(statement.meaning(statement.conclusion.term))])
    texts = sorted(json.dumps(part, default=str) for part in parts)
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:16]


def test_each_statement_of_release_0_2_0_keeps_its_meaning():
    stored, entries = json.loads(STORED.read_text()), bundled.specification()
    assert {name: digest(entries[name].statement) for name in stored} == stored
