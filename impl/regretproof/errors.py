"""The errors that users see without a traceback."""


def file_name(path: object) -> object:
    """What to call the file in a message."""
    return "standard input" if str(path) == "-" else path


class InputError(Exception):
    """The call or an input file is wrong. A command prints it and exits with status 2."""

    def __init__(self, cause: str, file: object = None, line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause, self.file, self.line = cause, file, line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (file_name(self.file), self.line) if part is not None)
        return f"{place}: {self.cause}" if place else self.cause


class InternalError(Exception):
    """regretproof has a bug, as when its kernel and its evaluator contradict each other."""


def missing_extra(extra: str, purpose: str) -> InputError:
    """The error for an optional dependency that is not installed."""
    return InputError(f'{purpose} needs the {extra} extra: run pip install "regretproof[{extra}]"')
