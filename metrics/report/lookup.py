"""Find results by their metric and group."""

from collections.abc import Mapping, Sequence

from metrics.caveats import POOLED_WAYS
from metrics.endpoints import ROBUST
from metrics.results import Result

Group = Mapping[str, str]
"""A level for each of some columns, such as `{"arm": "control"}`. It is empty for all readers together."""


class ResultLookup:
    """One analysis's results. One that is absent reads as empty, and so prints as a dash."""

    def __init__(self, results: Sequence[Result]) -> None:
        self._results = {_key(result.id, result.group): result for result in results}

    def has(self, metric: str, group: Group | None = None) -> bool:
        return _key(metric, group) in self._results

    def get(self, metric: str, group: Group | None = None) -> Result:
        return self._results.get(_key(metric, group)) or Result(metric)

    def robust(self, metric: str, group: Group | None = None) -> Result:
        """The twin of a model's result whose interval takes both readers and cases as random."""
        return self.get(metric + ROBUST, group)

    def estimate(self, metric: str, group: Group | None = None) -> float | None:
        return self.get(metric, group).estimate


def _key(metric: str, group: Group | None) -> tuple[str, frozenset[tuple[str, str]]]:
    return metric, frozenset((group or {}).items())


def groups_to_describe(overall: Result) -> list[tuple[Group, str]]:
    """The groups that each get a sentence, with its opening words.

    That is all readers together, unless some read sequentially and others in separate sittings.
    """
    if not overall.has(POOLED_WAYS):
        return [({}, "")]
    return [
        ({"design": "sequential"}, "in sequential reading, "),
        ({"design": "separate"}, "in separate sittings, "),
    ]
