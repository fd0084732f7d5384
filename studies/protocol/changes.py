"""Which corrections a launched protocol can take. Stored answers and plans must keep their meaning."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from studies.definition import cells
from studies.definition.cases import Case, advised_cells
from studies.definition.faults import Fault, Key
from studies.definition.study import EARLY_ENDINGS
from studies.definition.tasks import Task

from .frozen import Protocol

WORDING = {"title", "text", "question", "label", "labels", "low", "high", "help", "items", "dont_know", "contact"}
WORDING |= {"consent", "instructions", "debrief", "thanks", "language", "synthetic"}
CONDUCT = {"readers", "opens", "closes", "screen", "quota", "completion_code", "completion_url", *EARLY_ENDINGS}
CONDUCT |= {"keep_columns", "inspected_media"}
VERSIONED_APART = {"truth", "excluded"}


def impossible_changes(old: Protocol, new: Protocol, seen: Collection[tuple[str, str]]) -> list[Fault]:
    """Why `new` cannot correct `old`. `seen` holds the task and id of each case that someone has answered."""
    faults = list(_definition(old.definition.model_dump(), new.definition.model_dump(), ()))
    return faults or list(_cases(old, new, seen))


def _definition(old: Any, new: Any, key: Key) -> Iterator[Fault]:
    if old == new:
        return
    name = key[-1] if key and "analysis" not in key and "show_if" not in key else None
    if name in CONDUCT:
        return
    if name in WORDING and "advice" not in key:
        # Texts that make a step or an answer exist can be reworded, but can neither come nor go.
        counted = name == "items" and len(old) != len(new)
        if counted or (name in ("instructions", "debrief") and not (old and new)) or None in (old, new):
            yield Fault("This adds or removes a step or an answer, and plans are already drawn. Undo it.", key=key)
        elif isinstance(old, list) and _moved(old, new):
            yield _swap(key)
    elif isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        if _moved([old.get("low"), old.get("high")], [new.get("low"), new.get("high")]):
            yield _swap(key)
        for part in old:
            yield from _definition(old[part], new[part], (*key, part))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        if _moved([_caption(item) for item in old], [_caption(item) for item in new]):
            yield _swap(key)
            return
        for at, (before, after) in enumerate(zip(old, new, strict=True)):
            yield from _definition(before, after, (*key, at))
    elif "analysis" in key:
        yield Fault("The analysis plan was stated before launch and stays. Regroup the results instead.", key=key)
    else:
        remedy = (
            "Keep the value, and give the option a `label`." if name == "value" else "Undo it, or start a new study."
        )
        yield Fault(f"This would change the meaning of stored answers or plans. {remedy}", key=key)


def _caption(item: Any) -> Any:
    return (
        item.get("label") or item.get("value") or item.get("text") or item.get("question")
        if isinstance(item, dict)
        else None
    )


def _moved(old: list[Any], new: list[Any]) -> bool:
    """Whether a text now stands in another's place."""
    return any(after and after != before and after in old for before, after in zip(old, new, strict=False))


def _swap(key: Key) -> Fault:
    return Fault(
        "This gives one answer's wording to another, which changes what stored answers mean. Undo it.", key=key
    )


def _cases(old: Protocol, new: Protocol, seen: Collection[tuple[str, str]]) -> Iterator[Fault]:
    file = new.grid["file"]
    if list(old.cases) != list(new.cases):
        remedy = "Restore the rows; to drop a case from the analysis, give a reason in a column `excluded`."
        yield Fault(f"Cases were added, removed or reordered, and plans are already drawn. {remedy}", file)
        return
    for key, case in new.cases.items():
        before, task = old.cases[key], new.definition.task(case.task)
        texts, material = _correctable(task, before)
        if case.use != "study" and case.truth != before.truth:
            message = "The key of a practice case or an attention check is frozen with the protocol. Restore it."
            yield Fault(message, file, ("truth",), row=case.row)
        for column in sorted({*before.cells, *case.cells} - VERSIONED_APART):
            refilled = column in texts | material and bool(before[column]) != bool(case[column])
            if refilled or (column in _planned(task) and before[column] != case[column]):
                yield Fault("Plans were drawn from this cell. Restore it.", file, (column,), row=case.row)
            elif key in seen and column in material and _content(old, before[column]) != _content(new, case[column]):
                yield Fault("Readers have answered on what this showed. Restore it.", file, (column,), row=case.row)


def _correctable(task: Task, case: Case) -> tuple[set[str], set[str]]:
    """Columns of wording, and columns of what a decision rests on."""
    advised = {column: shown.kind for shown, column, _ in advised_cells(task, case)}
    texts = {column for column, kind in advised.items() if kind in ("text", "counterfactual")}
    shown = {*task.shown_columns, task.advice.confidence or ""}
    return texts, (advised.keys() - texts) | shown


def _planned(task: Task) -> set[str]:
    return {"advice", "use", "batch", *task.order_lists}


def _content(protocol: Protocol, cell: str) -> list[str]:
    """The hashes of the media that a cell names, or else its text."""
    with suppress(ValueError, KeyError):
        return [protocol.media[path] for path, _ in cells.similar(cell)]
    return [cell]
