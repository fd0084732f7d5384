"""How much of a limited clip a reader has used up. Each advance is an event, and the furthest one counts."""

from typing import NamedTuple

from studies.models import Event

PLAY_EVENT = "play_counted"


class PlaysSoFar(NamedTuple):
    """The number of the last play begun, and how far it got. A later state compares as greater."""

    play: int = 0
    ended: bool = False
    seconds: float = 0


def plays_so_far(reader: int, clip: str) -> PlaysSoFar:
    """`clip` is the turn and slot of its address, so all steps of a case share one count."""
    counted = Event.objects.filter(reader_id=reader, type=PLAY_EVENT, details__clip=clip)
    furthest = PlaysSoFar()
    for details in counted.values_list("details", flat=True):
        furthest = max(furthest, PlaysSoFar(details["play"], details["ended"], details["seconds"]))
    return furthest
