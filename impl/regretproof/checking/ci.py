"""Results in the forms that CI services read."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from regretproof.checking.results import Report, TheoremResult
from regretproof.checking.text import remarks, theorem_lines
from regretproof.files import write_whole, writing

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _counts(theorems: list[TheoremResult]) -> dict[str, str]:
    return {"tests": str(len(theorems)), "failures": str(sum(not theorem.ok for theorem in theorems))}


def junit(report: Report) -> bytes:
    """A suite for each file, and a case for each theorem."""
    files: dict[Path, list[TheoremResult]] = {}
    for theorem in report.theorems:
        files.setdefault(theorem.file, []).append(theorem)
    root = ElementTree.Element("testsuites", _counts(list(report.theorems)), name="regretproof")
    for file, theorems in files.items():
        suite = ElementTree.SubElement(root, "testsuite", _counts(theorems), name=str(file))
        for theorem in theorems:
            place = {"classname": str(file), "file": str(file), "line": str(theorem.line)}
            case = ElementTree.SubElement(suite, "testcase", place, name=theorem.name)
            if not theorem.ok:
                fault = next(remark for remark in remarks(theorem) if remark.is_fault)
                message = f"line {fault.line}: {fault.text}"
                failure = ElementTree.SubElement(case, "failure", type=theorem.verdict, message=message)
                failure.text = "\n".join(theorem_lines(theorem))
    ElementTree.indent(root)
    return _NOT_XML.sub("\ufffd", ElementTree.tostring(root, "unicode")).encode() + b"\n"


def write_junit(report: Report, file: Path) -> None:
    with writing(file):
        write_whole(file, junit(report))


def _escaped(text: object, signs: str = "%\r\n:,") -> str:
    return "".join(f"%{ord(sign):02X}" if sign in signs else sign for sign in str(text))


def annotation(level: str, file: object, line: int | None, title: str, text: str) -> str:
    """A workflow command, which GitHub shows beside the line."""
    given = {"file": file, "line": line, "title": title}
    properties = ",".join(f"{name}={_escaped(value)}" for name, value in given.items() if value)
    return f"::{level} {properties}::" + _escaped(text, "%\r\n")


def annotations(report: Report) -> Iterator[str]:
    for theorem in report.theorems:
        for file, line, text, is_fault in remarks(theorem):
            yield annotation("error" if is_fault else "warning", file, line, theorem.name, text)
