"""The columns of a study's decision table, each with what it means. They follow from the protocol."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from studies.definition.base import UNCERTAIN
from studies.definition.case_table.publishing import attributes
from studies.definition.questions import Option, Question
from studies.definition.tasks import STAGES, Task
from studies.protocol.frozen import Protocol

from .snapshot import Snapshot

OWN_NAMES = ("perceived_advice", "perceived_advice_confidence")
MOMENTS = {"initial": "before the advice", "intermediate": "after the advice alone", "final": "at the end"}


class Column(NamedTuple):
    name: str
    meaning: str
    values: str = ""


READER = Column("reader", "The reader's pseudonym")
ARM = Column("arm", "The reader's arm")
PATIENT = Column("patient", "A code for the patient, the same on all of their cases")
SIMULATED = Column("simulated", "Whether the row comes from a rehearsal or another disposable copy", "true; false")


def further_name(stage: str, question: str) -> str:
    return question if stage == "final" and question in OWN_NAMES else f"{stage}_{question}"


def coding(options: Iterable[Option]) -> str:
    return "; ".join(option.value + (f" = {option.label}" if option.label else "") for option in options)


def question_column(question: Question, name: str = "") -> Column:
    escape = [Option(value=UNCERTAIN, label=question.dont_know)] if question.dont_know is not None else []
    return Column(name or question.name, question.text, coding([*question.choices, *escape]) or question.unit)


def case_attributes(protocol: Protocol) -> list[str]:
    return attributes(protocol.definition, protocol.grid)


def decision_columns(snapshot: Snapshot) -> list[Column]:
    study = snapshot.protocol.definition
    columns = [READER]
    if len(study.tasks) > 1:
        columns.append(Column("task", "The task", "; ".join(f"{task.name} = {task.question}" for task in study.tasks)))
    columns.append(Column("case", "The case: its own id, or a code that the researchers have the key to"))
    has_unaided_arm = any(arm.flow == "unaided" for arm in study.arms)
    columns += [column for task in study.tasks for column in _task_columns(task, has_unaided_arm)]
    columns += [
        Column(
            "support",
            "What the case was allocated, even if it has no explanation to show",
            "AI = advice; XAI = advice and explanation; none",
        ),
        Column("design", "Whether initial and final were in one sitting", "sequential; separate"),
        ARM._replace(values="; ".join(f"{arm.name} = {arm.flow}" for arm in study.arms)),
        Column("position", "The place of the case in the reader's order, within the task"),
        Column("version", "The protocol's version at the last decision"),
        SIMULATED,
    ]
    # What readers type about themselves may identify them, so it stays in the table of questionnaires.
    columns += [question_column(question) for question in study.reader_questions if question.type != "text"]
    for name in case_attributes(snapshot.protocol):
        columns.append(PATIENT if name == "patient" else Column(name, "From the case table"))
    merged: dict[str, Column] = {}
    for column in columns:
        earlier = merged.get(column.name, column)
        merged[column.name] = Column(
            column.name, *(_either(*pair) for pair in zip(earlier[1:], column[1:], strict=True))
        )
    return list(merged.values())


def invitation_columns(snapshot: Snapshot, taken: Iterable[Column]) -> dict[str, Column]:
    """The column of each attribute that came with the invitations. None takes a name that the analysis gives a role."""
    from metrics.table.roles import AUTHORS_COLUMNS, ROLES  # Its package brings pandas, which few web requests need.

    names = {
        *(column.name for column in taken),
        *ROLES,
        *AUTHORS_COLUMNS.values(),
        "direction",
        "advice_frames",
        "step",
    }
    names |= {question.name for question in snapshot.protocol.definition.reader_questions}
    columns = {}
    for attribute in sorted({name for reader in snapshot.readers for name in reader.attributes}):
        name = f"invited_{attribute}" if attribute.startswith("tpa_") else attribute
        while name.lower() in names:
            name = f"invited_{name}"
        names.add(name.lower())
        columns[attribute] = Column(name, "Given with the invitation")
    return columns


def _either(one: str, other: str) -> str:
    return one if other in one.split(" / ") else f"{one} / {other}"


def _task_columns(task: Task, has_unaided_arm: bool) -> Iterator[Column]:
    answer = task.answer
    mapped = answer.type == "rating" or any(option.counts_as for option in answer.options)
    classes = (not mapped and coding(answer.options)) or "; ".join(answer.classes) or answer.unit
    yield Column("truth", "The reference answer, in its latest revision", classes)
    yield Column("advice", "The advice shown. Empty: none. `uncertain`: the AI abstained", classes)
    if task.advice.confidence:
        yield Column("advice_confidence", "The AI's confidence, as shown")
    if task.advice.source == "relative":
        yield Column("direction", "Where the advice lay from the reader's own number", "up; down; none = equal")
    for stage in STAGES:
        if stage == "intermediate" and not task.intermediate:
            continue
        yield Column(stage, f"The decision {MOMENTS[stage]}: {task.question}", classes)
        if mapped:
            yield Column(f"{stage}_answer", "That decision as it was given", coding(answer.options) or "0 to 100")
        if answer.has_score:
            yield Column(f"{stage}_score", "That decision as a rating that the case is positive")
        if task.confidence:
            yield Column(f"{stage}_confidence", "Confidence in it; 1 is lowest", coding(task.confidence.steps))
        yield Column(f"{stage}_seconds", "Visible time from media on screen to its confirmation")
        further = getattr(task.questions, stage)
        if stage == "final" and has_unaided_arm:  # Its one decision is the final one, with all that is asked with it.
            further = [*further, *task.questions.initial]
        for question in further:
            yield question_column(question, further_name(stage, question.name))
