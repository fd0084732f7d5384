"""What a place in a stratum gets: its arm, its cases, and the advice and support on each."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from studies.definition.base import UNCERTAIN
from studies.definition.cases import Case, rate_groups, share_of, wrong_advice
from studies.definition.draws import Draws, evenly
from studies.definition.study import Arm
from studies.definition.tasks import Task

from .frozen import Protocol
from .steps import Reveals

BLOCK_REPEATS = 2


@dataclass(frozen=True)
class ArmPlace:
    """A place as its arm sees it: `rank` counts the earlier places of that arm in the stratum."""

    arm: Arm
    stratum: str
    place: int
    rank: int

    @property
    def pair(self) -> int:
        """Counterbalanced readers come in pairs, with the same cases and opposite support."""
        return self.rank // len(self.arm.support)


def arm_place_for(protocol: Protocol, stratum: str, place: int) -> ArmPlace:
    """Permuted blocks: each block holds every arm in proportion to its weight."""
    block = [arm for arm in protocol.definition.arms for _ in range(arm.weight * BLOCK_REPEATS)]
    number, position = divmod(place, len(block))
    block = Draws((protocol.seed, "arms", stratum, number)).shuffled(block)
    arm = block[position]
    return ArmPlace(arm, stratum, place, number * arm.weight * BLOCK_REPEATS + sum(a is arm for a in block[:position]))


def next_place(protocol: Protocol, stratum: str, held: Collection[int], lacking: Collection[str]) -> int:
    """The first free place of an arm that lacks readers, or of any arm if none does.

    Passing over the arms that have their share ends the last block at the planned number, over all strata together.
    No place changes its arm by this, so the number can be corrected while the study runs.
    """
    free = (place for place in itertools.count() if place not in held)
    if protocol.whole_blocks or not lacking:
        return next(free)
    return next(place for place in free if arm_place_for(protocol, stratum, place).arm.name in lacking)


def allocate(protocol: Protocol, task: Task, seat: ArmPlace) -> dict[Case, Reveals]:
    """The reader's cases in one task, each with all that its last step reveals."""
    study = Draws((protocol.seed, task.name))
    pair = study.about(seat.stratum, seat.arm.name, seat.pair)
    cases = protocol.cases_of(task.name, "study")
    aided = protocol.definition.gives_advice
    advice = _advice(task, cases, study) if aided and not task.advice.per_reader else {}
    if task.cases_per_reader:
        start = study.about("subsets", seat.stratum, seat.arm.name).below(len(cases))
        lineup = _lineup(task, cases, advice, study.about("subsets"))
        cases = evenly(lineup, task.cases_per_reader, (start + seat.pair) * task.cases_per_reader)
    extras = protocol.cases_of(task.name, "practice", "check")
    if seat.arm.flow == "unaided":
        return {case: Reveals(support="none") for case in (*cases, *extras)}

    advice = advice or _advice(task, cases, pair)
    lineup = _lineup(task, cases, advice, pair.about("support"))
    count = share_of(len(cases), task.advice.withhold)
    withheld = set(evenly(lineup, count, pair.about("withheld").below(len(cases))))
    advised = [case for case in lineup if case not in withheld]
    sides = _halves(task, advised, advice)
    supports = {case: seat.arm.support[(side + seat.rank) % len(seat.arm.support)] for case, side in sides.items()}
    supports |= dict.fromkeys(extras, max(seat.arm.support))
    advice |= {case: case.truth if task.advice.source == "simulated" else case.advice for case in extras}

    keys = [e.key for e in task.explanations if seat.arm.explanations is None or e.key in seat.arm.explanations]
    given = {case: Reveals(advice="", support="none") for case in withheld}
    for case, support in supports.items():
        explained = keys if support == "XAI" else []
        given[case] = Reveals(advice=advice[case], support="XAI" if explained else "AI", explanations=explained)
    if task.advice.source == "relative":
        own = study.about("relative", seat.stratum, seat.place)
        stream, (least, most) = own.about("change").stream(), task.advice.change
        for at, case in enumerate([*own.shuffled(advised), *extras], seat.rank):
            given[case] |= Reveals(advice=("up", "down")[at % 2], change=least + (most - least) * stream.random())
    return given


def _advice(task: Task, cases: Sequence[Case], draws: Draws) -> dict[Case, str]:
    if task.advice.source != "simulated":
        return {case: case.advice if task.advice.source == "table" else "" for case in cases}
    advice = {case: case.truth for case in cases}
    for name, _, group, right in rate_groups(task, cases):
        rate = draws.about(name)
        for case in evenly(_lineup(task, group, {}, rate), len(group) - right, rate.about("start").below(len(group))):
            options = wrong_advice(task, case)
            if task.answer.type == "ordinal":  # A real model errs by a grade more often than by three.
                grade = task.answer.classes.index
                nearest = min(abs(grade(option) - grade(case.truth)) for option in options)
                options = [option for option in options if abs(grade(option) - grade(case.truth)) == nearest]
            advice[case] = options[rate.about(case.draw_name).below(len(options))]
    return advice


def _cell(task: Task, case: Case, advice: Mapping[Case, str]) -> tuple[str, str]:
    """The two things to balance over: the truth, and whether the advice is right."""
    answer, label = task.answer, advice.get(case, "")
    if not case.truth:
        return (label if answer.classes else ""), ""
    truth = case.truth if answer.classes else str(answer.is_positive(case.truth))
    return truth, label if label in ("", UNCERTAIN) else str(answer.is_right(label, case.truth))


def _lineup(task: Task, cases: Sequence[Case], advice: Mapping[Case, str], draws: Draws) -> list[Case]:
    """Cases by cell, and in random order within one, so that a systematic sample is a stratified one."""
    cells = {case: _cell(task, case, advice) for case in cases}
    truths, verdicts = sorted({truth for truth, _ in cells.values()}), ["", "True", UNCERTAIN, "False"]

    def place(case: Case) -> tuple[int, int]:
        """Verdicts run forth and back, so that with two truths all the wrong advice lies together too."""
        truth, verdict = truths.index(cells[case][0]), verdicts.index(cells[case][1])
        return truth, -verdict if truth % 2 else verdict

    return sorted(draws.shuffled(cases), key=place)


def _halves(task: Task, cases: Sequence[Case], advice: Mapping[Case, str]) -> dict[Case, int]:
    """Sides 0 and 1, even to within one case in each cell, each truth, each verdict on the advice, and in all."""
    cells: dict[tuple[str, str], list[Case]] = defaultdict(list)
    for case in cases:
        cells[_cell(task, case, advice)].append(case)
    sides = {case: at % 2 for members in cells.values() for at, case in enumerate(members)}
    odd = {cell: members[-1] for cell, members in cells.items() if len(members) % 2}
    per_truth = Counter(truth for truth, _ in odd)
    lean: Counter[tuple[str, ...]] = Counter()
    # Truths with several odd cells go first: their second case has no choice, and later ones can make up for it.
    for truth, verdict in sorted(odd, key=lambda cell: (-per_truth[cell[0]], cell)):
        margins = [("truth", truth), ("verdict", verdict), ()]
        side = int(next((lean[margin] for margin in margins if lean[margin]), 0) < 0)
        sides[odd[truth, verdict]] = side
        lean.update(dict.fromkeys(margins, 1 if side else -1))
    return sides
