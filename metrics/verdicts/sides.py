"""What one result shows by itself. A side is 1 above a value, −1 below it, and 0 where neither is shown."""

from metrics.caveats import Caveat
from metrics.results import Result

ALPHA = 0.05
NO_INTERVAL = Caveat("no_interval", "there is no interval", bars_verdict=True)


def side(result: Result, neutral: float = 0) -> int | None:
    """The side of `neutral` on which the result is shown to lie. None where it allows no claim."""
    if obstacles(result):
        return None
    return interval_side(result, neutral)


def agreed_side(model: Result, robust: Result, neutral: float = 0) -> int | None:
    """`side`, for a figure of a paper's model: its interval and the one over readers and cases must both show it."""
    robust_side = side(robust, neutral)
    if robust_side and interval_side(model, neutral) != robust_side:
        return 0
    return robust_side


def interval_side(result: Result, value: float = 0) -> int:
    """The side of the value on which the whole interval lies, whatever its caveats."""
    if result.low is not None and result.low > value:
        return 1
    if result.high is not None and result.high < value:
        return -1
    return 0


def obstacles(result: Result) -> tuple[Caveat, ...]:
    """Why nothing can be concluded from a result. Empty where something can."""
    barring = tuple(caveat for caveat in result.caveats if caveat.bars_verdict)
    if barring:
        return barring
    if result.low is None and result.high is None:
        return (NO_INTERVAL,)
    return ()
