"""The sorts of terms."""

from __future__ import annotations

from enum import StrEnum


class Sort(StrEnum):
    """`INT` is a subset of `REAL`. `NAT` occurs only in declarations: its terms are `INT`."""

    BOOL = "bool"
    NAT = "nat"
    INT = "int"
    REAL = "real"
    PARAMETER = "W"
    HISTORY = "H"
    VEC = "vec"
    MAT = "mat"

    @property
    def carrier(self) -> Sort:
        return INT if self is NAT else self

    def accepts(self, other: Sort) -> bool:
        return other is self.carrier or (self is REAL and other is INT)


BOOL, NAT, INT, REAL, PARAMETER, HISTORY, VEC, MAT = Sort
