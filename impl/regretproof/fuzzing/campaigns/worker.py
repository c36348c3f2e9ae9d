"""Runs one job of a campaign, given as the first line of its input, and prints the result."""

import json
import os
import signal
import sys
import threading

from regretproof.errors import InputError
from regretproof.fuzzing.campaigns import Job


def _end_with_input() -> None:
    os.read(0, 1)
    os._exit(1)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    job = Job.from_text(sys.stdin.readline())
    threading.Thread(target=_end_with_input, daemon=True).start()
    try:
        reply = job.run().to_json()
    except InputError as error:
        reply = {"error": [error.cause, error.file and str(error.file), error.line]}
    print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
