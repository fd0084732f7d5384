"""Where this machine keeps data and programs. Asking creates nothing."""

import hashlib
import os
from pathlib import Path

ROOT_FOLDER = Path("/var/lib/firstread")
# A socket's whole path ends at about 100 bytes, and ours add 24 to the folder's.
LONGEST_SOCKET_FOLDER = 75


def _configured_folder(variable: str, for_root: str, for_others: str) -> Path:
    """The folder that an environment variable names, or else this user's default."""
    if os.environ.get(variable):
        folder = Path(os.environ[variable])
    elif os.geteuid() == 0:
        folder = ROOT_FOLDER / for_root
    else:
        folder = Path(for_others)
    return folder.expanduser().resolve()


def home() -> Path:
    """The data folder: database, media, keys and logs."""
    return _configured_folder("FIRSTREAD_HOME", for_root="data", for_others="~/.local/share/firstread")


def programs() -> Path:
    """PostgreSQL, Redis and ffmpeg, shared by all data folders."""
    return _configured_folder("FIRSTREAD_PROGRAMS", for_root="programs", for_others="~/.cache/firstread")


def short_home() -> Path:
    """The data folder by a name short enough for sockets: its own, or that of a link which `studies.local` makes."""
    name = os.fsencode(home())
    # libpq reads a comma as the start of a second address.
    if len(name) <= LONGEST_SOCKET_FOLDER and b"," not in name:
        return home()
    digest = hashlib.sha256(name).hexdigest()
    return programs() / "links" / digest[:12]
