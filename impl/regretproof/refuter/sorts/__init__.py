"""One class for each sort: how its values are drawn, moved, shrunk and written."""

from regretproof.logic.terms import BOOL, HISTORY, INT, MAT, NAT, PARAMETER, REAL, VEC, Sort
from regretproof.refuter.sorts.integers import Integers, Naturals, Points
from regretproof.refuter.sorts.others import Histories, Truths
from regretproof.refuter.sorts.reals import Reals
from regretproof.refuter.sorts.tensors import Matrices, Vectors
from regretproof.refuter.sorts.values import Values

VALUES: dict[Sort, Values] = {
    REAL: Reals(),
    INT: Integers(),
    NAT: Naturals(),
    PARAMETER: Points(),
    BOOL: Truths(),
    HISTORY: Histories(),
    VEC: Vectors(),
    MAT: Matrices(),
}
