"""The paper's own text of some tokens."""

import re
from collections.abc import Mapping, Sequence

from regretproof.latex.tokens import Token

_UNPRINTED = re.compile(r"(?<!\\)%.*|\\(?:nonumber|notag)\b|\\label{[^{}]*}|(?<!\\)&")
_ROW_END = re.compile(r"\\\\(\[[^\]]{0,12}\])?")
MAX_SOURCE_LENGTH = 2_000


def source_of(parts: Sequence[Sequence[Token]], texts: Mapping[str, str]) -> str:
    """The parts as they are written, without the tabs, breaks and reasons between them."""
    spans: list[tuple[str, int, int]] = []
    for part in parts:
        if printed := [token for token in part if token.text != " " and token.file in texts]:
            file = printed[0].file
            start = min(token.start for token in printed if token.file == file)
            end = max(token.end for token in printed if token.file == file)
            if spans and spans[-1][0] == file and not texts[file][spans[-1][2] : start].strip():
                spans[-1] = file, min(spans[-1][1], start), max(spans[-1][2], end)
            else:
                spans.append((file, start, end))
    text = " ".join(texts[file][start:end][:MAX_SOURCE_LENGTH] for file, start, end in spans)
    return " ".join((text if "\\begin" in text else _UNPRINTED.sub("", _ROW_END.sub(" ", text))).split())
