"""Reads a cell as a number, as people type and save them."""

import math
import re
from decimal import Decimal, InvalidOperation

_TRUTHS = {"true": "1", "false": "0", "yes": "1", "no": "0"}
_MISSING = ("", "?", "nan", "na", "n/a", "#n/a", "null", "none")
_MAY_BE_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,.'\xa0\u202f])\d{3}(\1\d{3})*(?!\1)[.,]\d+")  # as in 1,250.5


def decimal(cell: str) -> Decimal:
    """Exactly the number that was typed, as in 0.9, 0,9, 90% or TRUE. It is NaN for any other text."""
    text = _TRUTHS.get(cell.casefold(), cell).replace("−", "-")
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    text = text.replace(",", ".")
    try:
        value = Decimal(text[:-1].rstrip() + "e-2" if text.endswith("%") else text)
    except InvalidOperation:
        return Decimal("NaN")
    return Decimal("NaN") if value.is_nan() else value


def number(cell: str) -> float:
    """The float that is nearest to `decimal(cell)`."""
    try:
        return float(cell)
    except ValueError:
        return float(decimal(cell))


def may_be_thousands(cells: set[str]) -> set[str]:
    """The cells such as 1,500 whose mark may group digits, to judge by the marks in the other cells."""
    doubtful = set(filter(_MAY_BE_THOUSANDS.fullmatch, cells))
    has_comma, has_point = (any(mark in cell for cell in cells - doubtful) for mark in ",.")
    if has_comma and not has_point:
        return {cell for cell in doubtful if "." in cell}
    return {cell for cell in doubtful if "," in cell or has_comma}


def is_given(cell: str) -> bool:
    return cell.casefold() not in _MISSING


def is_value(cell: str) -> bool:
    """Whether this is a number, or stands for a missing one."""
    return not math.isnan(number(cell)) or (bool(cell) and not is_given(cell))
