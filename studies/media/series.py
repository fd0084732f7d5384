"""Checks that slices belong to one series."""

from collections import Counter
from collections.abc import Mapping

from studies.media.faults import MediaError

MAX_SLICES_NAMED = 10

# What must be the same for all slices, in words, such as {"the size": "512 × 512"}.
Traits = Mapping[str, str]


def refuse_odd_slices(traits_by_name: Mapping[str, Traits]) -> None:
    """Raise `MediaError` naming each slice that differs from the majority, even if it is the first."""
    usual = most_common_traits(list(traits_by_name.values()))
    faults = []
    for name, traits in traits_by_name.items():
        differences = []
        for trait, value in traits.items():
            if value != usual[trait]:
                differences.append(f"{trait} is {value}, where others have {usual[trait]}")
        if differences:
            faults.append(f"{name} does not fit its series: {'; '.join(differences)}. Move it out of the folder.")

    unnamed = len(faults) - MAX_SLICES_NAMED
    if unnamed > 0:
        faults = faults[:MAX_SLICES_NAMED]
        faults.append(f"{unnamed:,} more slices do not fit either. Give each series a folder of its own.")
    if faults:
        raise MediaError(*faults)


def most_common_traits(slices: list[Traits]) -> Traits:
    usual = {}
    for trait in slices[0]:
        counts = Counter(traits[trait] for traits in slices)
        value, _count = counts.most_common(1)[0]
        usual[trait] = value
    return usual
