"""What the report's sections on the hybrid, advice, trust and mrmc analyses have in common."""

from collections.abc import Iterator, Mapping, Sequence

from metrics.caveats import POOLED_WAYS
from metrics.report import wording
from metrics.report.blocks import Cell, Table
from metrics.report.phrases import levels_name
from metrics.results import Findings, Result

Group = Mapping[str, str]
MOST_PRINTED_ROWS = 60


class Lookup:
    """Results by metric and group. One that is absent reads as empty."""

    def __init__(self, results: Sequence[Result]) -> None:
        self.results = results
        self.index = {(result.id, frozenset(result.group.items())): result for result in results}

    def __call__(self, metric: str, group: Group | None = None, **more: str) -> Result:
        return self.index.get((metric, frozenset({**(group or {}), **more}.items())), Result(metric))

    def has(self, metric: str, group: Group | None = None, **more: str) -> bool:
        return (metric, frozenset({**(group or {}), **more}.items())) in self.index


def tasks(findings: Findings) -> Iterator[tuple[str, Findings]]:
    """Each task's own findings, after the words that set its titles apart."""
    for group, own in findings.details:
        yield f": {group['task']}" if group else "", own


def ways(overall: Result) -> list[tuple[Group, str]]:
    """The groups that get a sentence, each with its opening words: all readers, unless they read in different ways."""
    if not overall.has(POOLED_WAYS):
        return [({}, "")]
    return [({"design": "sequential"}, "in sequential reading, "), ({"design": "separate"}, "in separate sittings, ")]


def label(group: Group) -> str:
    return levels_name(group)


def tabled(caption: str, header: Sequence[str], rows: Sequence[Sequence[Cell]], note: str = "") -> Table:
    """A table that is too long to read in print goes to the workbook alone."""
    return Table(caption, header, rows, note, printed=len(rows) <= MOST_PRINTED_ROWS)


def stated(result: Result, show: wording.Format = wording.number, unit: str = "") -> str:
    """`0.62 (95% interval 0.41 to 0.77)`, for a sentence."""
    ends = wording.limits(result, show)
    return f"{show(result.estimate)}{unit} (95% interval {ends})" if ends else f"{show(result.estimate)}{unit}"


def reason(result: Result) -> str:
    """Why a figure or its interval is missing, to follow "because"."""
    return (result.note or result.notes).removeprefix("undefined: ")


def three(value: float | None) -> str:
    return wording.number(value, 3)


def signed(value: float | None) -> str:
    return wording.number(value, 3, sign=True)
