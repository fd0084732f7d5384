"""Taking known names out of a sentence, whatever their letter case and punctuation."""

import re
from collections.abc import Mapping, Sequence

WITHHELD = "[withheld]"
# A shorter name, such as `12`, cannot be told from the other words of a sentence.
SHORTEST_NAME = 4
MOST_WORDS = 12
WORD = re.compile(r"[^\W_]+")


def stand_ins_by_words(stand_ins: Mapping[str, str]) -> dict[str, str]:
    """So `rossi mario` finds `Rossi_Mario`. Each part of what is written like a person's name is withheld too."""
    parts: dict[str, str] = {}
    whole: dict[str, str] = {}
    for name, stand_in in stand_ins.items():
        words = WORD.findall(name)
        if len(name) >= SHORTEST_NAME:
            whole[_key(words)] = stand_in
        letters = [word for word in words if word.isalpha()]
        if stand_in != name and len(letters) > 1 and all(word[0].isupper() for word in letters):
            parts |= {word.casefold(): WITHHELD for word in letters if len(word) >= SHORTEST_NAME}
    return parts | whole


def replace_names(text: str, stand_ins: Mapping[str, str]) -> str:
    """`stand_ins` come from `stand_ins_by_words`. The longest name that fits is taken."""
    words = list(WORD.finditer(text))
    pieces, copied, first = [], 0, 0
    while first < len(words):
        following = [word[0] for word in words[first : first + MOST_WORDS]]
        count = max((n for n in range(1, len(following) + 1) if _key(following[:n]) in stand_ins), default=0)
        if count:
            pieces += [text[copied : words[first].start()], stand_ins[_key(following[:count])]]
            copied = words[first + count - 1].end()
        first += max(count, 1)
    return "".join(pieces) + text[copied:]


def _key(words: Sequence[str]) -> str:
    return " ".join(words).casefold()
