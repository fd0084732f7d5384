"""The process in which decoders run: a job a line on standard input, a reply a line on standard output."""

import json
import os
import signal
import sys
import warnings
from pathlib import Path
from typing import Any

from studies.media.faults import MAX_DECODING_SECONDS, MediaError
from studies.media.job import Job
from studies.media.preparing import prepare


def main() -> None:
    # Native decoders print their complaints, which would garble the replies and the user's terminal.
    replies = os.fdopen(os.dup(1), "w")
    nowhere = os.open(os.devnull, os.O_WRONLY)
    sys.stderr = os.fdopen(os.dup(2), "w", buffering=1)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    warnings.simplefilter("ignore")
    for fatal in (signal.SIGINT, signal.SIGALRM):
        signal.signal(fatal, signal.SIG_DFL)

    def reply(**message: Any) -> None:
        print(json.dumps(message, allow_nan=False), file=replies, flush=True)

    def announce(name: str, seconds: int = MAX_DECODING_SECONDS) -> None:
        signal.alarm(seconds)  # with no handler, this also ends a decoder that hangs in native code
        reply(reading=name)

    for line in sys.stdin:
        source, target = json.loads(line)
        job = Job(Path(source), target and Path(target), announce)
        try:
            reply(manifest=prepare(job), faults=[], warnings=job.warnings)
        except MediaError as error:
            reply(manifest=None, faults=error.args, warnings=job.warnings)
        signal.alarm(0)


if __name__ == "__main__":
    main()
