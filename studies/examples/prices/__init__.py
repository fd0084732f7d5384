"""The rent of six flats: two small, two of middle size and two large. There is no true price."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from studies.examples import Row, yes_or_no
from studies.examples.drawing import save_image, seeded_rng
from studies.examples.prices.room import draw_living_room


class Flat(NamedTuple):
    square_feet: int
    bedrooms: int
    bathrooms: int
    floor: int
    lift: bool
    furnished: bool
    miles_to_transit: float


PRACTICE = Flat(700, 1, 1, 3, True, True, 0.7)
FLATS = (
    Flat(540, 1, 1, 2, False, True, 0.2),
    Flat(1180, 3, 2, 9, True, True, 1.4),
    Flat(820, 2, 1, 4, False, False, 0.5),
    Flat(680, 1, 1, 7, True, True, 1.8),
    Flat(1060, 3, 2, 1, False, True, 0.9),
    Flat(950, 2, 2, 12, True, True, 1.1),
)
CASES = len(FLATS)


def draw_cases(folder: Path, count: int) -> Iterator[Row]:
    yield _draw_case(folder, 0, PRACTICE, use="practice")
    for number, flat in enumerate(FLATS[:count], start=1):
        yield _draw_case(folder, number, flat, use="study")


def _draw_case(folder: Path, number: int, flat: Flat, use: str) -> Row:
    case = f"flat{number}"
    image = draw_living_room(seeded_rng("flat", number), flat.square_feet, flat.floor, flat.furnished)
    further_out = f"were **{flat.miles_to_transit + 1:.1f} miles** from transport"
    another_bathroom = f"had **{flat.bathrooms + 1} bathrooms**"
    return {
        "case": case,
        "use": use,
        "image": save_image(image, folder, f"{case}.jpg"),
        "size": f"{flat.square_feet} sq ft",
        "bedrooms": flat.bedrooms,
        "bathrooms": flat.bathrooms,
        "floor": flat.floor,
        "lift": yes_or_no(flat.lift).capitalize(),
        "furnished": yes_or_no(flat.furnished).capitalize(),
        "transit": f"{flat.miles_to_transit} miles",
        "features_up": _feature_weights(flat, direction=1),
        "features_down": _feature_weights(flat, direction=-1),
        "counterfactual_up": _counterfactual(0.85 * flat.square_feet, further_out),
        "counterfactual_down": _counterfactual(1.15 * flat.square_feet, another_bathroom),
    }


def _counterfactual(square_feet: float, other_change: str) -> str:
    size = f"{round(square_feet, -1):.0f} sq ft"
    return f"If this flat measured **{size}** and {other_change}, the AI would advise your rent, not {{advice}}."


def _feature_weights(flat: Flat, direction: int) -> str:
    """The three features that speak most for moving the price up (1) or down (-1), each with its share."""
    merits = {
        "Size": (flat.square_feet - 850) / 350,
        "Bedrooms": (flat.bedrooms - 1.9) / 2,
        "Bathrooms": (flat.bathrooms - 1.5) * 0.8,
        "Floor": (flat.floor - 5) / 10,
        "Lift": 0.25 if flat.lift else -0.35,
        "Furniture": 0.3 if flat.furnished else -0.7,
        "Distance to public transport": 0.85 - flat.miles_to_transit,
    }
    ranked = sorted(merits, key=lambda feature: direction * merits[feature], reverse=True)
    chosen = [feature for feature in ranked[:3] if direction * merits[feature] > 0]
    total = abs(sum(merits[feature] for feature in chosen))
    return " | ".join(f"{feature}: {merits[feature] / total:.2f}" for feature in chosen)
