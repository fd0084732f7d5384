"""Numbers as a journal prints them."""

import math
from collections.abc import Callable, Iterable, Mapping

from metrics.results import Result

UNDEFINED = "–"
RAISED = "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"  # for footnotes
INTERIM = "No conclusion is drawn from an interim look."
SEE_PLAN = "The verdict on the primary endpoint is under “The stated plan”."
Format = Callable[[float | None], str]


def number(value: float | None, digits: int = 2, *, sign: bool = False) -> str:
    if value is None or math.isnan(value):
        return UNDEFINED
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if round(value, digits) == 0:
        value, sign = 0.0, False
    return f"{value:{'+' if sign else ''},.{digits}f}".replace("-", "−")


def whole(value: float | None) -> str:
    return number(value, 0)


def percent(value: float | None) -> str:
    return UNDEFINED if value is None or math.isnan(value) else f"{number(100 * value, 1)}%"


def points(value: float | None) -> str:
    """A difference of two proportions, in percentage points."""
    return number(None if value is None else 100 * value, 1, sign=True)


def p_value(value: float | None) -> str:
    if value is None or math.isnan(value):
        return UNDEFINED
    return "<0.001" if value < 0.001 else "<0.05" if 0.0495 <= value < 0.05 else number(value, 3)


def p_equals(value: float | None) -> str:
    """`p = 0.032` or `p < 0.001`."""
    return f"p = {p_value(value)}".replace("= <", "< ")


def limit(value: float, show: Format) -> str:
    """A verdict turns on which side of 0 or 1 a limit lies, so rounding never hides that."""
    for neutral in (0, 1):
        if abs(value - neutral) > 1e-9 and show(value) == show(neutral):
            return ("<" if value < neutral else ">") + show(value)
    return show(value)


def limits(result: Result | None, show: Format = number) -> str:
    """`0.41 to 0.77`, or nothing where there is no interval."""
    if result is None or (result.low is None and result.high is None):
        return ""
    low = "no lower limit" if result.low is None else limit(result.low, show)
    return f"{low} to {'no upper limit' if result.high is None else limit(result.high, show)}"


def interval(result: Result | None, show: Format = number) -> str:
    """`0.62 (0.41 to 0.77)`."""
    if result is None or result.estimate is None:
        return UNDEFINED
    ends = limits(result, show)
    return f"{show(result.estimate)} ({ends})" if ends else show(result.estimate)


def count(n: float, noun: str, plural: str = "") -> str:
    return f"{n:,.0f} {noun if n == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], last: str = "and") -> str:
    *most, final = list(items) or [""]
    return f"{', '.join(most)} {last} {final}" if most else final


def sentence(text: str) -> str:
    """A note as a sentence."""
    return f"{text[:1].upper()}{text[1:].rstrip('.')}." if text else ""


def group_label(group: Mapping[str, str], everyone: str = "All readers") -> str:
    return ", ".join(f"{name}: {level}" for name, level in group.items()) or everyone
