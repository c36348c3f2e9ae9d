"""Results in the forms that CI services read."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from regretproof.checking.report import Report
from regretproof.checking.results import TheoremResult
from regretproof.errors import InputError

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ANNOTATIONS_SHOWN = 10  # by GitHub, of each level in one step


def _counts(theorems: Sequence[TheoremResult]) -> dict[str, str]:
    failures = [theorem for theorem in theorems if not theorem.ok]
    return {"tests": str(len(theorems)), "failures": str(len(failures)), "errors": "0"}


def _document(root: ElementTree.Element) -> bytes:
    ElementTree.indent(root)
    return _NOT_XML.sub("\ufffd", ElementTree.tostring(root, "unicode")).encode() + b"\n"


def junit(report: Report) -> bytes:
    """A suite for each file, and a case for each theorem, which holds all that the command prints of it."""
    files: dict[Path, list[TheoremResult]] = {}
    for theorem in report.theorems:
        files.setdefault(theorem.file, []).append(theorem)
    root = ElementTree.Element("testsuites", _counts(report.theorems), name="regretproof")
    for file, theorems in files.items():
        suite = ElementTree.SubElement(root, "testsuite", _counts(theorems), name=str(file))
        for theorem in theorems:
            place = {"classname": str(file), "file": str(file), "line": str(theorem.line)}
            case = ElementTree.SubElement(suite, "testcase", place, name=theorem.name)
            if theorem.ok:
                body = ElementTree.SubElement(case, "system-out")
            else:
                fault = next(remark for remark in theorem.remarks() if remark.is_fault)
                message = f"line {fault.line}: {fault.text}"
                body = ElementTree.SubElement(case, "failure", type=theorem.verdict, message=message)
            body.text = repr(theorem)
    return _document(root)


def junit_of_error(error: InputError) -> bytes:
    """Takes the place of an earlier run's file, which may say that everything passed."""
    counts = {"name": "regretproof", "tests": "1", "failures": "0", "errors": "1"}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts)
    case = ElementTree.SubElement(suite, "testcase", classname="regretproof", name="input")
    ElementTree.SubElement(case, "error", type="InputError", message=str(error))
    return _document(root)


def _escaped(text: object, signs: str = "%\r\n:,") -> str:
    return "".join(f"%{ord(sign):02X}" if sign in signs else sign for sign in str(text))


def annotation(level: str, file: object, line: int | None, title: str, text: str) -> str:
    """A workflow command, which GitHub shows beside the line."""
    given = {"file": file, "line": line, "title": title}
    properties = ",".join(f"{name}={_escaped(value)}" for name, value in given.items() if value)
    return f"::{level} {properties}::" + _escaped(text, "%\r\n")


def annotations(report: Report) -> Iterator[str]:
    """Where GitHub would leave some out in silence, the last that it shows lists them."""
    remarks = [(theorem.name, remark) for theorem in report.theorems for remark in theorem.remarks()]
    remarks += (("regretproof", note) for note in report.notes)
    for level, is_fault in (("error", True), ("warning", False)):
        found = [(name, remark) for name, remark in remarks if remark.is_fault == is_fault]
        shown = len(found) if len(found) <= _ANNOTATIONS_SHOWN else _ANNOTATIONS_SHOWN - 1
        yield from (annotation(level, note.file, note.line, name, note.text) for name, note in found[:shown])
        if others := [f"{note.file}:{note.line}: {name}: {note.text}" for name, note in found[shown:]]:
            head = f"There are {len(others)} more {level}s, {len(found)} in all, but GitHub shows only ten."
            yield annotation(level, None, None, "regretproof", "\n".join([head, *others]))
