"""Creating the data folder, and saving settings in it."""

import secrets
import tempfile
from pathlib import Path

from filelock import FileLock

from studies import folders
from studies.local.errors import ServiceError
from studies.storage.durability import sync_file, sync_folder


def prepare_home() -> None:
    """Create what the data folder lacks: its subfolders, the secret key, and the link that gives it a short name."""
    home = folders.home()
    short_home = folders.short_home()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name in ("run", "logs", "storage"):
            (home / name).mkdir(mode=0o700, exist_ok=True)
        with FileLock(home / "run" / "prepare"):
            if not (home / "secret_key").exists():
                save_setting("secret_key", secrets.token_urlsafe(50))
            if not short_home.exists():
                short_home.parent.mkdir(parents=True, exist_ok=True)
                short_home.symlink_to(home)
    except OSError as error:
        message = f"Cannot write to {home} ({error.strerror}). Set FIRSTREAD_HOME to another folder."
        raise ServiceError(message) from None


def save_setting(name: str, value: str) -> None:
    """Write a file that the settings of every later command read. It is replaced whole, or not at all."""
    with tempfile.NamedTemporaryFile("w", dir=folders.home() / "run", delete=False) as temporary:
        temporary.write(value)
        temporary.flush()
        sync_file(temporary.fileno())
    Path(temporary.name).replace(folders.home() / name)
    sync_folder(folders.home())
