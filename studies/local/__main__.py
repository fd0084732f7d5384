"""`python -m studies.local PART HOST:PORT` is what the keeper starts."""

import sys

from .parts import run_part

part, address = sys.argv[1:]
run_part(part, address)
