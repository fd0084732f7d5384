"""How a launched study's draft differs from what is in force."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from studies.definition.faults import Key

from .changes import VERSIONED_APART
from .frozen import Protocol

ByCase = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True)
class Change:
    """`part` is `design`, `case` (the key is then its id and column), `table` or `file`."""

    part: str
    key: Key
    before: Any
    after: Any


def differences(old: Protocol, truth: ByCase, excluded: ByCase, new: Protocol) -> Iterator[Change]:
    yield from design_differences(old.definition.model_dump(), new.definition.model_dump())
    if list(old.cases) != list(new.cases):
        yield Change("table", ("rows",), f"{len(old.cases):,} cases", _other_rows(old, new))
        return
    for key, case in new.cases.items():
        before = old.cases[key]
        names = before.cells | case.cells if before.cells != case.cells else ()
        cells = {name: (before[name], case[name]) for name in names if name not in VERSIONED_APART}
        if case.use == "study":
            cells["truth"] = truth.get(case.task, {}).get(case.id, ""), case.truth
            cells["excluded"] = excluded.get(case.task, {}).get(case.id, ""), case.exclusion
        yield from (Change("case", (case.id, name), *pair) for name, pair in cells.items() if pair[0] != pair[1])
    for path, digest in new.media.items():
        if old.media.get(path, digest) != digest:
            yield Change("file", (path,), "the earlier file", "another file of that name")


def _other_rows(old: Protocol, new: Protocol) -> str:
    added, removed = new.cases.keys() - old.cases.keys(), old.cases.keys() - new.cases.keys()
    if added or removed:
        return f"{len(added):,} added and {len(removed):,} removed"
    return "the same cases, in another order"


def design_differences(old: Any, new: Any, key: Key = ()) -> Iterator[Change]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from design_differences(old.get(name), new.get(name), (*key, name))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for at, pair in enumerate(zip(old, new, strict=True)):
            yield from design_differences(*pair, (*key, at))
    elif old != new:
        yield Change("design", key, old, new)
