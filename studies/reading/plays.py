"""How much of a limited clip a reader has used up. Each advance is an event, and the furthest one counts."""

from typing import NamedTuple

from studies.models import Event

PLAY_EVENT = "play_counted"


class PlaysSoFar(NamedTuple):
    """The number of the last play begun, and how far it got. Tallies compare in the order in which they can occur."""

    play: int = 0
    ended: bool = False
    seconds: float = 0


def plays_so_far(reader: int, clip: str) -> PlaysSoFar:
    """`clip` is the turn and slot of its address, so all steps of a case share one tally."""
    counted = Event.objects.filter(reader_id=reader, type=PLAY_EVENT, details__clip=clip)
    rows = counted.values_list("details", flat=True)
    return max((PlaysSoFar(row["play"], row["ended"], row["seconds"]) for row in rows), default=PlaysSoFar())
