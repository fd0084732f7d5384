"""The software on which a result or a figure depends."""

import hashlib
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path


@cache
def versions() -> dict[str, str]:
    found = {"firstread": version("firstread"), "build": source_digest()}
    for library in ("numpy", "scipy", "pandas", "matplotlib"):
        found[library] = version(library)
    found["python"] = platform.python_version()
    return found


def source_digest() -> str:
    """A digest of this package's source. Between two releases the report may change and the version number not."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*")):
        if path.suffix in (".py", ".html", ".css"):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:8]
