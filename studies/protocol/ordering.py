"""The order of a reader's cases, and the batches that they fall into. Neither depends on any truth or advice."""

from collections.abc import Collection, Sequence

from studies.definition import cells
from studies.definition.cases import Case
from studies.definition.draws import Draws
from studies.definition.tasks import Task

from .frozen import Protocol
from .places import ArmPlace


def split_into_batches(protocol: Protocol, task: Task, place: ArmPlace, cases: Collection[Case]) -> list[list[Case]]:
    """Each batch in the order of its first reading. Practice cases are in none."""
    count = protocol.definition.schedule.batches
    counted = [case for case in cases if case.use != "practice"]
    ordered = in_reading_order(protocol, task, place, counted, phase=0)
    batches: list[list[Case]] = [[] for _ in range(count)]
    for position, case in enumerate(ordered):
        named = cells.parse_number(case["batch"])
        if named and named in range(1, count + 1):
            batch = int(named) - 1
        else:
            batch = position * count // len(ordered)
        batches[batch].append(case)
    return batches


def in_reading_order(protocol: Protocol, task: Task, place: ArmPlace, cases: Sequence[Case], phase: int) -> list[Case]:
    """Each phase has an order of its own."""
    by_row = sorted(cases, key=lambda case: case.row)
    if task.order == "fixed" or not by_row:
        return by_row
    draws = Draws((protocol.seed, task.name, "order", place.stratum, place.place, phase, len(cases)))
    if task.order == "random":
        # The first case's name gives batches of one size different orders.
        return draws.about(by_row[0].draw_name).shuffled(by_row)
    list_number = (place.counterbalanced_set + phase) % len(task.order_lists)
    return _as_listed(by_row, task.order_lists[list_number], draws)


def _as_listed(cases: Sequence[Case], column: str, draws: Draws) -> list[Case]:
    """Attention checks that the list does not number fall anywhere."""
    numbers = {}
    unnumbered = []
    for case in cases:
        number = cells.parse_number(case[column])
        if number is None:
            unnumbered.append(case)
        else:
            numbers[case] = number

    ordered = sorted(numbers, key=lambda case: numbers[case])
    for case in unnumbered:
        position = draws.about(case.draw_name).below(len(ordered) + 1)
        ordered.insert(position, case)
    return ordered
