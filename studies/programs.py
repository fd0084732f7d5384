"""Programs from conda-forge, installed on first use with no root and no conda."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from studies import folders

# This file is written last, and lists the specs that were installed.
RECEIPT = "installed.txt"


class InstallError(Exception):
    """The message is one line, and says what to do."""


def install(name: str, specs: Sequence[str]) -> Path:
    """The folder that holds these packages, with their programs in `bin/`. They are downloaded once on each machine."""
    prefix = folders.programs() / name
    if _is_installed(specs, prefix):
        return prefix

    from filelock import FileLock

    # Under root, PostgreSQL runs as another user, who must be able to read its program.
    umask = os.umask(0o022)
    try:
        prefix.mkdir(parents=True, exist_ok=True)
        with FileLock(prefix / "install.lock"):
            # Another process may have installed them while this one waited for the lock.
            if not _is_installed(specs, prefix):
                print(f"Installing {', '.join(specs)} (first use only)...", file=sys.stderr)
                _download_in_child(specs, prefix)
                (prefix / RECEIPT).write_text("\n".join(specs))
    except OSError as error:
        reason = str(error).partition("\n")[0]
        raise InstallError(
            f"Could not install {', '.join(specs)} from conda-forge into {prefix} ({reason}). Check the network, "
            "HTTPS_PROXY and free space, then try again; docs/deploy.md covers machines without internet."
        ) from error
    finally:
        os.umask(umask)
    return prefix


def _is_installed(specs: Sequence[str], prefix: Path) -> bool:
    receipt = prefix / RECEIPT
    return receipt.exists() and receipt.read_text() == "\n".join(specs)


def _download_in_child(specs: Sequence[str], prefix: Path) -> None:
    """Run this module as a script, since rattler's threads can crash an interpreter that exits soon after."""
    command = [sys.executable, "-P", "-m", __name__, str(prefix), *specs]
    child = subprocess.run(command, capture_output=True, text=True)
    if child.returncode:
        raise OSError(child.stdout or f"the download ended with status {child.returncode}")


def _download(specs: Sequence[str], prefix: Path) -> None:
    import asyncio

    import rattler

    async def solve_and_install() -> None:
        channel = os.environ.get("FIRSTREAD_CONDA_CHANNEL", "conda-forge")
        records = await rattler.solve([channel], specs, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, prefix, show_progress=False)

    asyncio.run(solve_and_install())


if __name__ == "__main__":
    try:
        _download(sys.argv[2:], Path(sys.argv[1]))
    except Exception as error:  # rattler's errors share no base class
        print(error, flush=True)
        os._exit(1)
    os._exit(0)
