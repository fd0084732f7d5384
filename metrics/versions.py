"""The software on which a result or a figure depends."""

import hashlib
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path


@cache
def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "scipy", "pandas", "matplotlib")}
    return {"firstread": version("firstread"), "build": build(), **libraries, "python": platform.python_version()}


def build() -> str:
    """A digest of this package's source. Between two releases the report may change and the version number not."""
    sources = (path for path in Path(__file__).parent.rglob("*") if path.suffix in (".py", ".html", ".css"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources))).hexdigest()[:8]
