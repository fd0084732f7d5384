"""Thoracolumbar fractures on lateral radiographs."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from studies.examples import Row, yes_or_no
from studies.examples.drawing import draw_heat_map, save_image, seeded_rng
from studies.examples.xray.spine import SIZE, Radiograph, draw_radiograph


class Spine(NamedTuple):
    level: str  # the vertebra in question
    height_loss: float  # the share of its anterior height that it has lost
    advice: str


# The advice is right for 9 of the 12.
SPINES = (
    Spine("L1", 0.36, "yes"),
    Spine("T12", 0, "no"),
    Spine("L1", 0, "yes"),
    Spine("L2", 0.2, "no"),
    Spine("T12", 0.26, "yes"),
    Spine("L2", 0, "no"),
    Spine("L1", 0.15, "yes"),
    Spine("L1", 0, "no"),
    Spine("T11", 0.44, "yes"),
    Spine("T12", 0, "yes"),
    Spine("L3", 0.18, "yes"),
    Spine("L1", 0, "no"),
)
CASES = len(SPINES)


def draw_cases(folder: Path, count: int) -> Iterator[Row]:
    for number, spine in enumerate(SPINES[:count], start=1):
        rng = seeded_rng("xray", number)
        case = f"x{number:02}"
        radiograph = draw_radiograph(rng, spine.level, spine.height_loss)
        saliency = _draw_saliency(rng, spine, radiograph)
        yield {
            "case": case,
            "image": save_image(radiograph.image, folder, f"{case}.jpg"),
            "truth": yes_or_no(spine.height_loss > 0),
            "advice": spine.advice,
            "saliency": save_image(saliency, folder, f"{case}-saliency.png"),
        }


def _draw_saliency(rng: np.random.Generator, spine: Spine, radiograph: Radiograph) -> Image.Image:
    if spine.advice == "yes":
        strengths = {spine.level: 1.0, "L4": 0.2}
    else:
        # A model that finds nothing still looks somewhere: faintly, at several levels.
        strengths = {"T11": 0.3, "L1": 0.4, "L3": 0.3}
    foci = []
    for level, strength in strengths.items():
        centre = radiograph.centres[level] + rng.normal((-12, -6), 6)
        foci.append((centre, strength))
    return draw_heat_map(rng, SIZE, foci, radius=46)
