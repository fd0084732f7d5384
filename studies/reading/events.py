"""What happens at a step apart from its answer: what the page reports, and the plays of limited clips."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import F

from studies.models import Event, Reader
from studies.protocol.submissions import EventReport, Play
from studies.refusals import Refused

from .answering import position_for_token
from .plays import PLAY_EVENT, PlaysSoFar, plays_so_far

MAX_EVENTS_A_READER = 50_000


@transaction.atomic
def note_events(token: str, sent: EventReport) -> None:
    """Store what no answer carries."""
    at = position_for_token(token)
    if sent.index > at.position:
        raise Refused("This step has not been reached.", "ahead")
    events = [Event(index=sent.index, type=str(event.pop("type", "")), details=event) for event in sent.events]
    _store(at.reader, [event for event in events if event.type != PLAY_EVENT])


@transaction.atomic
def count_play(token: str, clip: str, sent: Play) -> PlaysSoFar:
    """Begin a play of a limited clip on the current step, or note how far it has got. Sending it again is harmless."""
    at = position_for_token(token)
    shown = at.screen()
    limit = shown and shown.play_limits.get(clip)
    if not limit:
        raise Refused("This step has no such clip with a limit on plays.", "not_shown")
    before, after = plays_so_far(at.reader, clip), PlaysSoFar(sent.play, sent.ended, sent.seconds)
    if after.play > limit:
        raise Refused("No plays are left.", "no_plays")
    if after <= before:
        return before
    _store(at.reader, [Event(index=at.position, type=PLAY_EVENT, details={"clip": clip, **after._asdict()})])
    return after


def _store(reader: int, events: Sequence[Event]) -> None:
    """Nothing is kept of someone who has not consented, or has withdrawn."""
    taking_part = Reader.objects.filter(pk=reader, state__in=(Reader.State.STARTED, Reader.State.FINISHED))
    failures = sum(event.type == "media_failure" for event in events)
    if not taking_part.update(media_failures=F("media_failures") + failures):
        return
    if Event.objects.filter(reader_id=reader).count() + len(events) > MAX_EVENTS_A_READER:
        raise Refused(f"A reader can have {MAX_EVENTS_A_READER:,} events at most.", "too_many")
    for event in events:
        event.reader_id = reader
    Event.objects.bulk_create(events)
