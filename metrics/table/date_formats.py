"""A date or time as Excel shows it under a format code such as `dd.mm.yyyy` (ECMA-376, 18.8.31)."""

import re
from datetime import date, datetime, time, timedelta

from metrics.table.number_formats import LITERAL, literal_text

DATE_TOKEN = re.compile(rf"{LITERAL}|AM/PM|y+|m+|d+|h+|s+|.", re.IGNORECASE)
# These stand for the short date of whichever computer opens the workbook.
LOCAL_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
STRFTIME_CODES = {"y": "%y", "yy": "%y", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "am/pm": "%p"}
# A unit in brackets counts all the time that has passed: `[h]` can be 36.
SECONDS_IN_ELAPSED_UNIT = {"[h": 3600, "[m": 60, "[s": 1}


def format_date(value: date | time | timedelta, code: str) -> str:
    first_section = LOCAL_DATES.get(code, code).partition(";")[0]
    tokens = DATE_TOKEN.findall(first_section)
    twelve_hours = any(token.upper() == "AM/PM" for token in tokens)
    moment = _as_datetime(value)

    text = ""
    for index, token in enumerate(tokens):
        unit = token.lower()
        if isinstance(value, timedelta) and unit[:2] in SECONDS_IN_ELAPSED_UNIT:
            elapsed = value.total_seconds() // SECONDS_IN_ELAPSED_UNIT[unit[:2]]
            text += str(int(elapsed))
        elif unit in ("m", "mm") and _means_minutes(tokens, index):
            text += str(moment.minute).zfill(len(unit))
        elif unit[0] in "ymdhs" or unit == "am/pm":
            text += _format_unit(moment, unit, twelve_hours)
        else:
            text += literal_text(token)
    return text.strip()


def _as_datetime(value: date | time | timedelta) -> datetime:
    if isinstance(value, datetime):
        return value
    if isinstance(value, timedelta):
        return datetime.min + abs(value)  # noqa: DTZ901 (a workbook has no time zone)
    if isinstance(value, time):
        return datetime.combine(date.min, value)
    return datetime.combine(value, time())


def _means_minutes(tokens: list[str], index: int) -> bool:
    """`m` means minutes after an hour or before seconds, and otherwise the month."""
    units_before = _unit_letters(tokens[:index])
    units_after = _unit_letters(tokens[index + 1 :])
    return units_before.endswith("h") or units_after.startswith("s")


def _unit_letters(tokens: list[str]) -> str:
    """The letter of each token that has one: `hms` for `[hh]:mm:ss`."""
    initials = [token.lower().lstrip("[")[:1] for token in tokens]
    return "".join(initial for initial in initials if initial.isalpha())


def _format_unit(moment: datetime, unit: str, twelve_hours: bool) -> str:
    if unit in STRFTIME_CODES:
        return moment.strftime(STRFTIME_CODES[unit])
    hour = moment.hour
    if twelve_hours:
        hour = hour % 12 or 12
    numbers = {"y": moment.year, "m": moment.month, "d": moment.day, "h": hour, "s": moment.second}
    width = min(len(unit), 2)
    return str(numbers[unit[0]]).zfill(width)
