"""Statistics for human-first AI reader studies: a decision table in, results and a report out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from metrics.analyses import Analysis, analyze
    from metrics.options import Options
    from metrics.table import TableError

__all__ = ["Analysis", "Options", "TableError", "analyze"]

# These are imported on first use: the web server needs `metrics.options` alone, and should not wait for pandas.
MODULE_BY_NAME = {
    "Analysis": "metrics.analyses",
    "analyze": "metrics.analyses",
    "Options": "metrics.options",
    "TableError": "metrics.table",
}


def __getattr__(name: str) -> Any:
    if name not in MODULE_BY_NAME:
        raise AttributeError(name)
    module = import_module(MODULE_BY_NAME[name])
    return getattr(module, name)
