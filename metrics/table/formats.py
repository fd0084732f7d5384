"""A number or date as Excel shows it under a format code such as `0.0%`, `000` or `dd.mm.yyyy` (ECMA-376, 18.8.31).

A workbook does not record its author's decimal mark or separator of thousands. So numbers get a point, and thousands
a narrow space, which no language takes for a decimal mark.
"""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

THOUSANDS = "\u202f"
EXCEL_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
# These stand for the short date of whichever computer opens the workbook.
LOCAL_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
LITERAL = r'"[^"]*"|\\.|[_*].|\[[^\]]*\]'
NUMBER_TOKEN = re.compile(rf"{LITERAL}|General|[#0?]* ?[#0?]+/[#0-9?]+|[#0?.][#0?.,]*(?:[eE][+-]0+)?|.", re.IGNORECASE)
DATE_TOKEN = re.compile(rf"{LITERAL}|AM/PM|y+|m+|d+|h+|s+|.", re.IGNORECASE)


def shown_number(value: float, code: str) -> str:
    number = Decimal(f"{value:.15g}")  # Excel keeps 15 digits
    tokens, sign = section_for(number, code)
    digits = [token for token in tokens if is_placeholder(token)]
    if "@" in tokens or any(token.startswith(("[<", "[>", "[=")) for token in tokens):
        return general(number)
    size = abs(number) * 100 ** tokens.count("%")
    if len(digits) > 1:
        return sign + spread_over(size, tokens)
    parts = [written(size, token) if token in digits else literal(token) for token in tokens]
    return (sign + "".join(parts)).strip()


def section_for(number: Decimal, code: str) -> tuple[list[str], str]:
    """A code has up to three sections for numbers: positive, negative and zero. A negative one brings its own sign."""
    sections: list[list[str]] = [[]]
    for token in NUMBER_TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    sections = [sections[0], *(section for section in sections[1:] if "@" not in section)]
    if number == 0 and len(sections) > 2:
        return sections[2], ""
    if number >= 0:
        return sections[0], ""
    if len(sections) > 1 and {"-", "(", "−"} & set("".join(map(literal, sections[1]))):
        return sections[1], ""
    # A number that is negative by its colour alone would lose its sign.
    return sections[0], "-"


def is_placeholder(token: str) -> bool:
    return token.lower() == "general" or (token.lstrip(" .")[:1] in ("#", "0", "?"))


def literal(token: str) -> str:
    if token.startswith('"'):
        return token[1:-1]
    if token.startswith("[$"):  # a currency with its locale, as in [$€-407]
        return token[2:-1].partition("-")[0]
    if token.startswith(("[", "_", "*")):  # a colour, or padding
        return ""
    return token.removeprefix("\\")


def general(number: Decimal) -> str:
    """Without a format, Excel shows whole numbers in full and others to ten digits."""
    if number != number.to_integral_value():
        number = Decimal(f"{number:.{max(10, number.adjusted() + 2)}g}")
    return f"{number.normalize():f}"


def written(size: Decimal, pattern: str) -> str:
    if pattern.lower() == "general":
        return general(size)
    if "/" in pattern:
        return as_fraction(size, pattern)
    mantissa, _, exponent = pattern.upper().partition("E")
    if not exponent:
        return as_decimal(size, pattern)
    power = size.adjusted() if size else 0
    return f"{as_decimal(size.scaleb(-power), mantissa)}E{power:+0{len(exponent)}d}"


def as_decimal(size: Decimal, pattern: str) -> str:
    bare = pattern.rstrip(",")
    size /= 1000 ** (len(pattern) - len(bare))  # each comma at the end stands for a thousand
    before, _, after = bare.partition(".")
    rounded = size.quantize(Decimal(10) ** -len(after), context=EXCEL_ROUNDING)
    whole, _, decimals = f"{rounded:f}".partition(".")
    whole = whole.lstrip("0").zfill(before.count("0"))
    if "," in before:
        whole = re.sub(r"(?<=\d)(?=(\d{3})+$)", THOUSANDS, whole)
    decimals = decimals.rstrip("0").ljust(after.count("0"), "0")
    return f"{whole}.{decimals}" if decimals else whole


def as_fraction(size: Decimal, pattern: str) -> str:
    above, _, below = pattern.partition("/")
    whole = int(size) if " " in above else 0
    rest = Fraction(size) - whole
    if below.isdigit() and int(below):
        numerator, denominator = round(rest * int(below)), int(below)
    else:
        numerator, denominator = rest.limit_denominator(10 ** len(below) - 1).as_integer_ratio()
    if numerator % denominator == 0:
        return str(whole + numerator // denominator)
    return f"{whole or ''} {numerator}/{denominator}".strip()


def spread_over(size: Decimal, tokens: list[str]) -> str:
    """A whole number whose digits stand between other signs, as in `000-000`. They are filled from the right."""
    digits = as_decimal(size, "0")
    first = next(place for place, token in enumerate(tokens) if is_placeholder(token))
    parts = []
    for place, token in reversed(list(enumerate(tokens))):
        if is_placeholder(token):
            taken = digits if place == first else digits[-len(token) :]
            digits = digits.removesuffix(taken)
            parts.append(taken.zfill(token.count("0")))
        else:
            parts.append(literal(token))
    return "".join(reversed(parts)).strip()


def shown_date(value: date | time | timedelta, code: str) -> str:
    tokens = DATE_TOKEN.findall(LOCAL_DATES.get(code, code).partition(";")[0])
    moment = as_moment(value)
    twelve_hours = "AM/PM" in map(str.upper, tokens)
    parts = []
    for place, token in enumerate(tokens):
        unit = token.lower()
        if isinstance(value, timedelta) and unit.startswith(("[h", "[m", "[s")):
            seconds = {"h": 3600, "m": 60, "s": 1}[unit[1]]
            parts.append(str(int(value.total_seconds() // seconds)))
        elif unit in ("m", "mm") and is_minute(tokens, place):
            parts.append(f"{moment.minute:0{len(unit)}}")
        elif unit[0] in "ymdhs" or unit == "am/pm":
            parts.append(date_part(moment, unit, twelve_hours))
        else:
            parts.append(literal(token))
    return "".join(parts).strip()


def as_moment(value: date | time | timedelta) -> datetime:
    if isinstance(value, timedelta):
        return datetime.min + abs(value)  # noqa: DTZ901 (a workbook has no time zone)
    if isinstance(value, time):
        return datetime.combine(date.min, value)
    return value if isinstance(value, datetime) else datetime.combine(value, time())


def is_minute(tokens: list[str], place: int) -> bool:
    """`m` means minutes after an hour or before seconds, and otherwise the month."""
    units = {index: token.lower().lstrip("[")[:1] for index, token in enumerate(tokens)}
    earlier = [unit for index, unit in units.items() if index < place and unit.isalpha()]
    later = [unit for index, unit in units.items() if index > place and unit.isalpha()]
    return earlier[-1:] == ["h"] or later[:1] == ["s"]


def date_part(moment: datetime, unit: str, twelve_hours: bool) -> str:
    named = {"y": "%y", "yy": "%y", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "am/pm": "%p"}
    if unit in named:
        return moment.strftime(named[unit])
    hour = (moment.hour % 12 or 12) if twelve_hours else moment.hour
    numbers = {"y": moment.year, "m": moment.month, "d": moment.day, "h": hour, "s": moment.second}
    return f"{numbers[unit[0]]:0{min(len(unit), 2)}}"
