"""Letting crowd participants in through the open link, and back in.

A participant's id is no secret. So their personal link is derived from the id and from a random key that their browser
keeps: that browser always finds its way back, and nobody else does.
"""

import hashlib
from collections.abc import Mapping

from django.db import transaction
from django.utils import timezone

from studies.definition.base import UNSTORABLE
from studies.models import Reader, Study
from studies.models.locks import lock_roster
from studies.models.studies import new_token
from studies.readers.enrolment import create_readers, open_link_is_full
from studies.readers.erasure_status import identities_dropped_entry
from studies.readers.invitees import Invitee
from studies.refusals import Refused
from studies.versions.protocols import protocol_of

from .position import find_open_study, find_reader

LONGEST_ID = 200


def participant_in(study: Study, query: Mapping[str, str]) -> str:
    link = protocol_of(study).definition.open_link
    assert link
    participant = query.get(link.parameter, "").strip().lower()
    # A platform that failed to fill in its placeholder would give everyone the same id.
    is_placeholder = participant.startswith(("{", "$", "%", "["))
    if not 0 < len(participant) <= LONGEST_ID or UNSTORABLE.search(participant) or is_placeholder:
        raise Refused("The address holds no participant id. Open it from the platform.", "missing_id")
    return participant


def find_participant(study: Study, participant: str) -> Reader | None:
    return study.readers.filter(invitation__participant=participant).first()


def check_takes_newcomers(study: Study) -> None:
    protocol = protocol_of(study)
    now = timezone.now()
    schedule = protocol.definition.schedule
    if study.state == Study.State.CLOSED and identities_dropped_entry(study):
        raise Refused("The study is closed, and no longer knows who took part.", "forgotten")
    if study.state == Study.State.CLOSED or (schedule.closes and schedule.closes <= now):
        raise Refused("The study is closed.", "closed")
    if schedule.opens and schedule.opens > now:
        raise Refused("The study has not opened yet.", "not_open")
    if open_link_is_full(study.pk, protocol):
        raise Refused("The study has all the readers that it needs.", "full")


def token_for_return(study: Study, participant: str, browser_key: str) -> str | None:
    """The link of a participant who joined in this browser, however their part or the study has ended since."""
    token = _derived_token(study, participant, browser_key)
    if find_reader(token) is None:
        return None
    return token


@transaction.atomic
def admit_participant(code: str, query: Mapping[str, str], browser_key: str = "") -> Reader:
    """Give a participant a personal link. Until the first answer, another browser may take over, with a new link."""
    study = find_open_study(code)
    if study is None:
        raise Refused("There is no such study.", "unknown")
    participant = participant_in(study, query)
    lock_roster(study.pk)
    reader = find_participant(study, participant)
    if reader is None:
        check_takes_newcomers(study)
        (reader,) = create_readers(study, [Invitee(participant=participant)], by_open_link=True)
    reader.token = _derived_token(study, participant, browser_key)
    not_begun = Reader.objects.filter(pk=reader.pk, state=Reader.State.INVITED, token__isnull=False)
    if not not_begun.update(token=reader.token):
        raise Refused("This id has already been admitted. Go on with the link that it got.", "used")
    return reader


def _derived_token(study: Study, participant: str, browser_key: str) -> str:
    secret = browser_key or new_token()
    return hashlib.sha256(repr((study.pk, participant, secret)).encode()).hexdigest()[:32]
