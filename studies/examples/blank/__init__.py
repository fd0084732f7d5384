"""The starter: a yes/no study with a few cases to replace."""

from collections.abc import Iterator
from pathlib import Path

from studies.examples import Row, yes_or_no
from studies.examples.drawing import save_image, seeded_rng
from studies.examples.xray import SPINES
from studies.examples.xray.spine import draw_radiograph

CASES = 4


def draw_cases(folder: Path, count: int) -> Iterator[Row]:
    for number, spine in enumerate(SPINES[:count], start=1):
        case = f"case{number}"
        radiograph = draw_radiograph(seeded_rng("blank", number), spine.level, spine.height_loss)
        yield {
            "case": case,
            "image": save_image(radiograph.image, folder, f"{case}.jpg"),
            "truth": yes_or_no(spine.height_loss > 0),
            "advice": spine.advice,
        }
