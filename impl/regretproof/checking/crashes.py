"""A crash in the search costs only what was being searched for, and the result says that it happened."""

import os
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from regretproof.checking.stack import stop_if_interrupted
from regretproof.errors import InputError, InternalError

_Result = TypeVar("_Result")


class Crashes:
    def __init__(self) -> None:
        self.causes: list[str] = []

    def guarded(self, search: Callable[[], _Result], otherwise: _Result) -> _Result:
        """With REGRETPROOF_DEBUG set, as in the tests, a crash ends the run with its traceback."""
        stop_if_interrupted()
        try:
            return search()
        except (InternalError, InputError):
            raise
        except (RecursionError, MemoryError):
            self.causes.append("a search was given up, since it ran out of stack or memory")
        except Exception as error:
            if os.environ.get("REGRETPROOF_DEBUG"):
                raise InternalError(traceback.format_exc()) from None
            frame = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{Path(frame.filename).name}:{frame.lineno}"
            self.causes.append(f"a search crashed at {place}, which is a bug in regretproof: {error!r:.200}")
        return otherwise
