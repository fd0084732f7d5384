"""The histology of colorectal polyps, with a device that labels each frame. Cases share a few clips."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PIL.ImageDraw import ImageDraw

from studies.examples import Row, mucosa
from studies.examples.drawing import seeded_rng
from studies.examples.filming import FRAMES, GREEN, Frame, Scene, draw_caption, film_wall, save_clips

CASES = 504
BATCHES = 6
ORDER_LISTS = 21
OTHER_CLASS = {"adenoma": "non-adenoma", "non-adenoma": "adenoma"}
# Without the device, a box shows which polyp is meant on the first frames, and has no label.
UNAIDED_LABELS = [""] * (FRAMES // 3)


class Polyp(NamedTuple):
    histology: str
    radius: int
    clarity: float  # how plainly the histology shows
    behaviours: tuple[str, ...] = ("steady",)  # what the device does on the cases that share this polyp, in turn

    @property
    def truth(self) -> str:
        if self.histology in ("adenoma", "carcinoma"):
            return "adenoma"
        return "non-adenoma"


POLYPS = (
    Polyp("adenoma", 46, 1.0),
    Polyp("hyperplastic", 27, 0.35, ("abstains", "wavers", "errs")),
    Polyp("adenoma", 28, 0.35, ("errs", "wavers", "wavers", "abstains")),
    Polyp("hyperplastic", 26, 1.0),
    Polyp("serrated", 48, 0.8, ("wavers", "errs", "wavers")),
    Polyp("adenoma", 36, 0.65, ("steady", "steady", "errs")),
    Polyp("carcinoma", 66, 1.0),
    Polyp("hyperplastic", 31, 0.7),
    Polyp("adenoma", 32, 0.8),
    Polyp("hyperplastic", 22, 0.85),
    Polyp("adenoma", 40, 0.5, ("wavers",)),
)


def draw_cases(folder: Path, count: int) -> Iterator[Row]:
    polyp_count = min(count, len(POLYPS))
    scenes = [Scene(partial(_draw_frames, polyp_index)) for polyp_index in range(polyp_count)]
    orders_by_batch = [_random_orders(batch) for batch in range(BATCHES)]
    for index in range(count):
        repeat, polyp_index = divmod(index, len(POLYPS))
        index_in_batch, batch = divmod(index, BATCHES)
        row: Row = {"case": f"p{index + 1:03}", "batch": batch + 1}
        row |= _polyp_cells(scenes[polyp_index], polyp_index, repeat)
        for number, order in enumerate(orders_by_batch[batch], start=1):
            row[f"list_{number}"] = order[index_in_batch] + 1
        yield row
    save_clips(folder, scenes)


def _random_orders(batch: int) -> list[list[int]]:
    """For each order list, the position of each of the batch's cases."""
    orders = []
    for number in range(ORDER_LISTS):
        rng = seeded_rng("list", batch, number)
        orders.append(rng.permutation(CASES // BATCHES).tolist())
    return orders


def _polyp_cells(scene: Scene, polyp_index: int, repeat: int) -> Row:
    """The clips, truth and advice of a case. `repeat` counts the earlier cases with this polyp."""
    polyp = POLYPS[polyp_index]
    behaviour = polyp.behaviours[repeat % len(polyp.behaviours)]
    if behaviour == "abstains":
        advice = "uncertain"
    elif behaviour == "errs":
        advice = OTHER_CLASS[polyp.truth]
    else:
        advice = polyp.truth
    labels = _frame_labels(polyp_index, advice, steady=behaviour == "steady")
    name = f"polyp-{polyp_index + 1:02}"
    return {
        "clip": scene.add_clip(name, partial(_show_box, polyp.radius, UNAIDED_LABELS)),
        "truth": polyp.truth,
        "histology": polyp.histology,
        "advice": advice,
        "aided_clip": scene.add_clip(f"{name}-{advice}", partial(_show_box, polyp.radius, labels)),
        "advice_frames": "|".join(labels),
    }


def _draw_frames(polyp_index: int) -> list[Frame]:
    polyp = POLYPS[polyp_index]
    wall = mucosa.draw_colon(seeded_rng("polyp", polyp_index))
    mucosa.add_polyp(wall, polyp.histology, polyp.radius, polyp.clarity)
    return film_wall(wall)


def _frame_labels(polyp_index: int, advice: str, steady: bool) -> list[str]:
    """The device's label on each frame. Where it is not steady, it has two spells of no prediction."""
    labels = ["analysing"] * 3 + [advice] * (FRAMES - 3)
    if not steady:
        rng = seeded_rng("labels", polyp_index, advice)
        for start in rng.integers(5, FRAMES - 7, 2):
            labels[start : start + 3] = ["uncertain"] * 3
    return labels


def _show_box(radius: float, labels: list[str], pen: ImageDraw, frame: Frame) -> None:
    """Box the polyp on as many frames as there are labels."""
    if frame.number >= len(labels):
        return
    box = frame.box_around_site(radius)
    pen.rectangle(box, outline=GREEN, width=2)
    label = labels[frame.number]
    if label == "uncertain":
        label = "no prediction"
    if label:
        bottom = box[3]
        draw_caption(pen, label, x=frame.site[0], y=bottom + 14)
