"""Everything that is assumed without proof. Each symbol may be replaced by any term of its sort.

Every operation is total here: x / 0 and ln(0) are some numbers about which nothing is known.
That no such term is reached is a separate obligation.
"""

from regretproof.logic.axioms import analysis, probability, scalars, vectors
from regretproof.logic.axioms.scalars import KNOWN_OF as KNOWN_OF
from regretproof.logic.notation import plain

AXIOMS = scalars.AXIOMS | {
    name: plain(claim) for topic in (vectors, analysis, probability) for name, claim in topic.AXIOMS.items()
}
