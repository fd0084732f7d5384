"""From what preparing a medium said about it to a `Fault`.

Those faults and warnings are stored with the medium as bare sentences, also by earlier releases, so they have no code.
This is the only place that looks at a sentence to tell what kind it is.
"""

import re

from studies.definition.faults import Fault
from studies.media.faults import LOOK_AT_A_PREVIEW

# Whatever differs from file to file: quoted names, names of files, and numbers.
PARTICULARS = re.compile(r"'[^']*'|\S+\.\w+|\d+")


def fault_from_stored(sentence: str) -> Fault:
    """Two sentences that differ only in their particulars get the same `variant`, whatever their words are."""
    variant = PARTICULARS.sub("", sentence)
    problem = sentence.removesuffix(f" {LOOK_AT_A_PREVIEW}")
    if problem != sentence:
        return Fault(problem, code="needs_a_preview", remedy=LOOK_AT_A_PREVIEW, variant=variant)
    return Fault(sentence, code="found_in_preparing", variant=variant)
