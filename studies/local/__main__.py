"""`python -m studies.local PART HOST:PORT` is what the keeper starts."""

import sys

from studies.local import roles

roles.main(*sys.argv[1:])
