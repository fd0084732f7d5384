"""The histology of colorectal polyps, with a device that labels each frame. Cases share a few clips."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PIL.ImageDraw import ImageDraw

from studies.examples import Row, mucosa
from studies.examples.drawing import seeded
from studies.examples.filming import FRAMES, GREEN, Frame, Scene, caption, film, save_clips

CASES = 504
BATCHES = 6
LISTS = 21
OTHER = {"adenoma": "non-adenoma", "non-adenoma": "adenoma"}

# Histology, radius, how plainly it shows, and what the device does on the cases that share this polyp, in turn.
STEADY = ("steady",)
POLYPS = (
    ("adenoma", 46, 1.0, STEADY),
    ("hyperplastic", 27, 0.35, ("abstains", "wavers", "errs")),
    ("adenoma", 28, 0.35, ("errs", "wavers", "wavers", "abstains")),
    ("hyperplastic", 26, 1.0, STEADY),
    ("serrated", 48, 0.8, ("wavers", "errs", "wavers")),
    ("adenoma", 36, 0.65, ("steady", "steady", "errs")),
    ("carcinoma", 66, 1.0, STEADY),
    ("hyperplastic", 31, 0.7, STEADY),
    ("adenoma", 32, 0.8, STEADY),
    ("hyperplastic", 22, 0.85, STEADY),
    ("adenoma", 40, 0.5, ("wavers",)),
)
MARKED_FRAMES = FRAMES // 3


def draw(folder: Path, count: int) -> Iterator[Row]:
    scenes = [Scene(partial(_frames, polyp)) for polyp in range(min(count, len(POLYPS)))]
    size = CASES // BATCHES
    places = [[seeded("list", batch, number).permutation(size) for number in range(LISTS)] for batch in range(BATCHES)]
    for index in range(count):
        (turn, polyp), (place, batch) = divmod(index, len(POLYPS)), divmod(index, BATCHES)
        histology, radius, _, behaviours = POLYPS[polyp]
        truth = "adenoma" if histology in ("adenoma", "carcinoma") else "non-adenoma"
        behaviour = behaviours[turn % len(behaviours)]
        advice = {"abstains": "uncertain", "errs": OTHER[truth]}.get(behaviour, truth)
        labels = _labels(polyp, advice, steady=behaviour == "steady")
        scene, name = scenes[polyp], f"polyp-{polyp + 1:02}"
        yield {
            "case": f"p{index + 1:03}",
            "batch": batch + 1,
            "clip": scene.clip(name, partial(_box, radius, ("",) * MARKED_FRAMES)),
            "truth": truth,
            "histology": histology,
            "advice": advice,
            "aided_clip": scene.clip(f"{name}-{advice}", partial(_box, radius, labels)),
            "advice_frames": "|".join(labels),
            **{f"list_{number}": int(order[place]) + 1 for number, order in enumerate(places[batch], 1)},
        }
    save_clips(folder, scenes)


def _frames(polyp: int) -> list[Frame]:
    histology, radius, clarity, _ = POLYPS[polyp]
    wall = mucosa.colon(seeded("polyp", polyp))
    mucosa.polyp(wall, histology, radius, clarity)
    return film(wall)


def _labels(polyp: int, advice: str, steady: bool) -> tuple[str, ...]:
    """The device's label on each frame. Where it is not steady, it has spells of no prediction."""
    rng = seeded("labels", polyp, advice)
    labels = ["analysing"] * 3 + [advice] * (FRAMES - 3)
    for start in () if steady else rng.integers(5, FRAMES - 7, 2):
        labels[start : start + 3] = ["uncertain"] * 3
    return tuple(labels)


def _box(radius: float, labels: tuple[str, ...], pen: ImageDraw, frame: Frame) -> None:
    """Box the polyp on as many frames as there are labels."""
    if frame.number < len(labels):
        box = frame.around(radius)
        pen.rectangle(box, outline=GREEN, width=2)
        if label := labels[frame.number]:
            caption(pen, "no prediction" if label == "uncertain" else label, frame.site[0], box[3] + 14)
