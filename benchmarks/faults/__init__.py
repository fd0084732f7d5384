"""Kill every part while readers answer, fill the disk, and count what was lost."""

import os
from collections.abc import Iterator
from unittest.mock import patch

from benchmarks.targets import Figure
from harness.home import throwaway_home
from harness.mailbox import mailbox
from studies import local

READERS = 50
ROUNDS = 25


def measure() -> Iterator[Figure]:
    throwaway_home()
    with mailbox() as (email_url, mail), patch.dict(os.environ, EMAIL_URL=email_url), local.services() as url:
        # These need Django to be set up.
        from harness.server import Server

        from . import disk, storm

        yield from storm.measure(Server(url, mail), READERS, ROUNDS)
    yield from disk.measure()
