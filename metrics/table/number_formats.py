"""A number as Excel shows it under a format code such as `0.0%` or `000` (ECMA-376, 18.8.31).

A workbook does not record its author's decimal mark or separator of thousands. So numbers get a point, and thousands
a narrow space, which no language takes for a decimal mark.
"""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

THOUSANDS = "\u202f"
EXCEL_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)

# The tokens of a format code.
LITERAL = r'"[^"]*"|\\.|[_*].|\[[^\]]*\]'  # "kg", \-, _) or [Red]
FRACTION = r"[#0?]* ?[#0?]+/[#0-9?]+"  # ?/8
DIGITS = r"[#0?.][#0?.,]*(?:[eE][+-]0+)?"  # 0.00E+00
NUMBER_TOKEN = re.compile(rf"{LITERAL}|General|{FRACTION}|{DIGITS}|.", re.IGNORECASE)
TEXT_PLACEHOLDER = "@"
CONDITION_STARTS = ("[<", "[>", "[=")
MINUS_SIGNS = "-(−"


def format_number(value: float, code: str) -> str:
    number = Decimal(f"{value:.15g}")  # Excel keeps 15 digits.
    tokens, sign = _choose_section(number, code)
    has_condition = any(token.startswith(CONDITION_STARTS) for token in tokens)
    if TEXT_PLACEHOLDER in tokens or has_condition:
        return _format_general(number)

    magnitude = abs(number) * 100 ** tokens.count("%")
    placeholders = [token for token in tokens if _is_placeholder(token)]
    if len(placeholders) > 1:
        return sign + _format_digit_groups(magnitude, tokens)

    text = sign
    for token in tokens:
        if _is_placeholder(token):
            text += _fill_placeholder(magnitude, token)
        else:
            text += literal_text(token)
    return text.strip()


def literal_text(token: str) -> str:
    """What a token shows that stands for no part of the value."""
    if token.startswith('"'):
        return token[1:-1]
    if token.startswith("[$"):  # a currency with its locale, as in [$€-407]
        return token[2:-1].partition("-")[0]
    if token.startswith(("[", "_", "*")):  # a colour, or padding
        return ""
    return token.removeprefix("\\")


def _choose_section(number: Decimal, code: str) -> tuple[list[str], str]:
    """The tokens that apply to this number, and the sign to put before them.

    A code has up to three sections for numbers: positive, negative and zero. A negative one brings its own sign.
    """
    sections = _number_sections(code)
    if number == 0 and len(sections) > 2:
        return sections[2], ""
    if number >= 0:
        return sections[0], ""
    if len(sections) > 1 and _shows_minus(sections[1]):
        return sections[1], ""
    # A number that is negative by its colour alone would lose its sign.
    return sections[0], "-"


def _number_sections(code: str) -> list[list[str]]:
    """The tokens of each section, without a later section that is for text."""
    sections: list[list[str]] = [[]]
    for token in NUMBER_TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    later = [section for section in sections[1:] if TEXT_PLACEHOLDER not in section]
    return [sections[0], *later]


def _shows_minus(tokens: list[str]) -> bool:
    text = "".join(literal_text(token) for token in tokens)
    return any(sign in text for sign in MINUS_SIGNS)


def _is_placeholder(token: str) -> bool:
    return token.lower() == "general" or token.lstrip(" .").startswith(("#", "0", "?"))


def _fill_placeholder(magnitude: Decimal, pattern: str) -> str:
    if pattern.lower() == "general":
        return _format_general(magnitude)
    if "/" in pattern:
        return _format_fraction(magnitude, pattern)
    if "E" in pattern.upper():
        return _format_scientific(magnitude, pattern)
    return _format_decimal(magnitude, pattern)


def _format_general(number: Decimal) -> str:
    """Without a format, Excel shows whole numbers in full and others to ten digits."""
    if number != number.to_integral_value():
        digit_count = max(10, number.adjusted() + 2)
        number = Decimal(f"{number:.{digit_count}g}")
    return f"{number.normalize():f}"


def _format_scientific(magnitude: Decimal, pattern: str) -> str:
    mantissa_pattern, _, exponent_pattern = pattern.upper().partition("E")
    exponent = magnitude.adjusted() if magnitude else 0
    mantissa = _format_decimal(magnitude.scaleb(-exponent), mantissa_pattern)
    return f"{mantissa}E{exponent:+0{len(exponent_pattern)}d}"


def _format_decimal(magnitude: Decimal, pattern: str) -> str:
    digits_pattern = pattern.rstrip(",")
    trailing_commas = len(pattern) - len(digits_pattern)
    magnitude /= 1000**trailing_commas  # Each stands for a thousand.

    whole_pattern, _, decimals_pattern = digits_pattern.partition(".")
    last_digit = Decimal(10) ** -len(decimals_pattern)
    rounded = magnitude.quantize(last_digit, context=EXCEL_ROUNDING)
    whole, _, decimals = f"{rounded:f}".partition(".")

    # A `0` in the pattern always shows a digit, and a `#` only one that matters.
    whole = whole.lstrip("0").zfill(whole_pattern.count("0"))
    decimals = decimals.rstrip("0").ljust(decimals_pattern.count("0"), "0")
    if "," in whole_pattern:
        whole = re.sub(r"(?<=\d)(?=(\d{3})+$)", THOUSANDS, whole)
    if decimals:
        return f"{whole}.{decimals}"
    return whole


def _format_fraction(magnitude: Decimal, pattern: str) -> str:
    numerator_pattern, _, denominator_pattern = pattern.partition("/")
    shows_whole_part = " " in numerator_pattern
    whole = int(magnitude) if shows_whole_part else 0
    rest = Fraction(magnitude) - whole

    if denominator_pattern.isdigit() and int(denominator_pattern):
        denominator = int(denominator_pattern)
        numerator = round(rest * denominator)
    else:
        largest_denominator = 10 ** len(denominator_pattern) - 1
        numerator, denominator = rest.limit_denominator(largest_denominator).as_integer_ratio()

    if numerator % denominator == 0:
        return str(whole + numerator // denominator)
    if whole:
        return f"{whole} {numerator}/{denominator}"
    return f"{numerator}/{denominator}"


def _format_digit_groups(magnitude: Decimal, tokens: list[str]) -> str:
    """A whole number whose digits stand between other signs, as in `000-000`.

    The groups are filled from the right, and the leftmost takes all the digits that remain.
    """
    digits = _format_decimal(magnitude, "0")
    groups_left = sum(_is_placeholder(token) for token in tokens)
    text = ""
    for token in reversed(tokens):
        if not _is_placeholder(token):
            text = literal_text(token) + text
            continue
        groups_left -= 1
        group = digits[-len(token) :] if groups_left else digits
        digits = digits.removesuffix(group)
        text = group.zfill(token.count("0")) + text
    return text.strip()
