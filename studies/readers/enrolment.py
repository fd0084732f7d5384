"""Adding readers, and giving each a place and a plan."""

import json
import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from django.contrib.auth.models import User
from django.db import connection, transaction

from studies.audit.recording import record_action
from studies.models import Invitation, Reader, Study
from studies.models.locks import lock_roster
from studies.progress.completion import all_complete, arm_progress, is_complete
from studies.protocol.allocation import next_place
from studies.protocol.forms import Values
from studies.protocol.frozen import Protocol
from studies.protocol.plan import draw_plan
from studies.refusals import Refused

MAX_READERS = 100_000
COPY_STEPS = """
COPY studies_plannedstep (reader_id, index, key, task, "case", sitting, turn, done, waits_for, reveals) FROM STDIN
"""


@dataclass(frozen=True)
class Invitee:
    """`attributes` go into the exports, so they must not identify anyone."""

    name: str = ""
    email: str = ""
    participant: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)


@transaction.atomic
def invite_readers(study: Study, invitees: Sequence[Invitee], by: User | None = None) -> list[Reader]:
    """Make a personal link for each. This sends nothing."""
    if study.state == Study.State.CLOSED:
        raise Refused("The study is closed.", "closed")
    if study.state == Study.State.RUNNING and is_complete(study):
        raise Refused("The study has its planned readers, so no one new can begin. Raise their number first.", "full")
    readers = create_readers(study, invitees)
    record_action(study, by, "invited", readers=len(readers))
    return readers


def create_readers(study: Study, invitees: Sequence[Invitee], by_open_link: bool = False) -> list[Reader]:
    lock_roster(study.pk)
    before = study.readers.count()
    if before + len(invitees) > MAX_READERS:
        raise Refused(f"A study can have {MAX_READERS:,} readers at most.", "full")
    numbers = list(range(before + 1, before + len(invitees) + 1))
    if any(invitee.name or invitee.email for invitee in invitees):
        secrets.SystemRandom().shuffle(numbers)  # The order of a list of names must not give its pseudonyms away.
    readers = Reader.objects.bulk_create(
        Reader(study=study, pseudonym=f"R{number:03}", attributes=dict(invitee.attributes), by_open_link=by_open_link)
        for number, invitee in zip(numbers, invitees, strict=True)
    )
    Invitation.objects.bulk_create(
        Invitation(reader=reader, study=study, name=one.name, email=one.email, participant=one.participant)
        for reader, one in zip(readers, invitees, strict=True)
    )
    return readers


def open_link_is_full(study: int, protocol: Protocol) -> bool:
    """Whether the open link turns newcomers away: at its quota or, without one, once no arm lacks readers."""
    link, arms = protocol.definition.open_link, arm_progress(study, protocol.definition)
    if link and link.quota:
        return all_complete(arms) or Reader.objects.filter(study_id=study, holds_place=True).count() >= link.quota
    return bool(arms) and not any(arm.lacking for arm in arms)


def assign_place(reader: int, study: int, protocol: Protocol, profile: Values, tasks: Collection[str] | None) -> None:
    """Give a reader the next free place of their stratum, and store its plan. The caller holds the roster's lock."""
    stratum = json.dumps([profile.get(name, "") for name in protocol.definition.stratify_by], ensure_ascii=False)
    holders = Reader.objects.filter(study_id=study, stratum=stratum, holds_place=True)
    held = {place for place in holders.values_list("place", flat=True) if place is not None}
    lacking = [arm.name for arm in arm_progress(study, protocol.definition) if arm.lacking]
    place = next_place(protocol, stratum, held, lacking)
    plan = draw_plan(protocol, stratum, place, tasks)
    with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(COPY_STEPS) as copy:
        for s in plan.steps:
            reveals = json.dumps(s.reveals)
            copy.write_row((reader, s.index, s.key, s.task, s.case, s.sitting, s.turn, s.done, s.waits_for, reveals))
    Reader.objects.filter(pk=reader).update(
        stratum=stratum,
        place=place,
        holds_place=True,
        arm=plan.arm,
        steps_total=plan.start + len(plan.steps),
        cases_total=plan.cases,
    )


@transaction.atomic
def reopen_place(reader: Reader, by: User | None = None) -> None:
    """Give a drop-out's place, with its arm and cases, to the next reader of that stratum. The answers stay."""
    lock_roster(reader.study_id)
    reader.refresh_from_db(from_queryset=Reader.objects.select_for_update())
    if not reader.holds_place:
        raise Refused(f"{reader} holds no place.")
    if reader.has_finished and not reader.excluded:
        raise Refused(f"{reader} has finished the cases. Exclude the reader first, with a reason.")
    reader.holds_place = False
    reader.state = Reader.State.REPLACED if reader.state in Reader.ACTIVE else reader.state
    reader.save(update_fields=["holds_place", "state"])
    record_action(reader.study, by, "place reopened", reader=reader.pseudonym)


def reclaim_place(reader: Reader) -> None:
    """A finished reader who is included again needs their place back. The caller holds the roster's lock."""
    reader.refresh_from_db()
    if reader.holds_place or not (reader.has_finished and reader.excluded):
        return
    if holder := reader.study.readers.filter(stratum=reader.stratum, place=reader.place, holds_place=True).first():
        raise Refused(
            f"{holder} now holds the place of {reader}, and a place is analysed once. "
            f"To include {reader}, first exclude {holder} and reopen that place.",
            "place_taken",
        )
    reader.holds_place = True
    reader.save(update_fields=["holds_place"])
