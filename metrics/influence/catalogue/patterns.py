"""The eight reliance patterns."""

from typing import NamedTuple


class Pattern(NamedTuple):
    name: str
    bias: str  # that favours it


# The digits say whether the initial answer, the advice and the final answer were right.
# The names are those of Table 2 in Campagner et al.
PATTERN_NAMES = {
    "000": Pattern("detrimental reliance", "automation complacency"),
    "001": Pattern("beneficial under-reliance", "extreme algorithmic aversion"),
    "010": Pattern("detrimental self-reliance", "self-anchoring bias"),
    "011": Pattern("beneficial over-reliance", "algorithm appreciation"),
    "100": Pattern("detrimental over-reliance", "automation bias"),
    "101": Pattern("beneficial self-reliance", "algorithmic aversion"),
    "110": Pattern("detrimental under-reliance", "extreme algorithmic aversion"),
    "111": Pattern("beneficial reliance", "confirmation bias"),
}
