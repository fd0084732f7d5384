"""`python -m studies.local PART HOST:PORT` is what the keeper starts."""

import sys

from . import parts as roles

roles.main(*sys.argv[1:])
