"""A throwaway data folder, so that no benchmark or test touches the user's data."""

import atexit
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

ABOUT_THE_MACHINE = {"FIRSTREAD_PROGRAMS", "FIRSTREAD_CONDA_CHANNEL"}


@cache
def throwaway_home() -> Path:
    """Call it before Django starts. Django reads its settings once, so a process has one such folder."""
    home = Path(tempfile.mkdtemp(prefix="firstread-")).resolve()
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    for name in set(os.environ) - ABOUT_THE_MACHINE:
        if name.startswith(("FIRSTREAD_", "CELERY_", "PG")) or name in ("DATABASE_URL", "REDIS_URL", "EMAIL_URL"):
            del os.environ[name]
    os.environ |= {"FIRSTREAD_HOME": str(home), "DJANGO_SETTINGS_MODULE": "studies.config.settings"}
    return home
