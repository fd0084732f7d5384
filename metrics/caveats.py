"""What must be known beside a figure. Code tells caveats apart by their `code`, and never by their words."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Caveat:
    code: str
    text: str
    """For people, in lower case and without a full stop. Where it bars a verdict, it says what the study lacked."""
    bars_verdict: bool = False
    scope: str = ""
    """What the interval does hold for, such as "on these cases", where it bars a verdict only by not generalising."""
    footnote: bool = True
    """False where the report's tables show the same in a row or column of their own."""


THESE_CASES = Caveat(
    "these_cases",
    "the interval is for these cases only",
    bars_verdict=True,
    scope="on these cases",
)
THESE_READERS = Caveat(
    "these_readers",
    "fewer than five readers: the interval is for these readers only",
    bars_verdict=True,
    scope="for these few readers",
)
ONE_READER = Caveat(
    "one_reader",
    "one reader: the interval is for this reader only",
    bars_verdict=True,
    scope="for this reader",
)
TOO_NARROW = Caveat(
    "too_narrow", "decisions are resampled as if independent: the interval is too narrow", bars_verdict=True
)
BIASED_SPLIT = Caveat(
    "biased_split", "biased: readers were classed on the very decisions that are measured", bars_verdict=True
)
NO_UPPER_LIMIT = Caveat("no_upper_limit", "no upper limit", footnote=False)
POOLED_WAYS = Caveat(
    "pooled_ways",
    "it pools sequential reading with separate sittings, each of which has a result of its own",
    bars_verdict=True,
)
NOT_TESTED = Caveat("not_tested", "not tested: an earlier test in the fixed order failed")
