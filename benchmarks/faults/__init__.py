"""Kill every part while readers answer, fill the disk, and count what was lost."""

import os
from collections.abc import Iterator

from benchmarks.targets import Figure
from harness.home import throwaway_home
from harness.mailbox import mailbox
from studies import local

READERS, ROUNDS = 50, 25


def measure() -> Iterator[Figure]:
    throwaway_home()
    with mailbox() as (os.environ["EMAIL_URL"], mail), local.services() as url:
        from harness.server import Server

        from . import disk, storm

        yield from storm.run(Server(url, mail), READERS, ROUNDS)
    yield from disk.run()
