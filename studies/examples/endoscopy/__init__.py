"""Two tasks on capsule endoscopy of the small bowel, and a score of ulcerative colitis. Cases share a few clips."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PIL.ImageDraw import ImageDraw

from studies.examples import Row, mucosa
from studies.examples.drawing import seeded
from studies.examples.filming import GREEN, Frame, Scene, caption, film, save_clips

CASES = 30
# With 14 positive and 16 negative cases, 12 right of each give 86% sensitivity, 75% specificity and 80% accuracy.
POSITIVE = range(1, 29, 2)
SCENES = 3  # of each task and class

RADII = {"bleeding": (20, 12, 7), "inflammation": (26, 14, 7)}
# The vascular pattern, bleeding and erosions, which add up to the UCEIS; and the score that the AI gives if it errs.
COLITIS = {
    True: (((2, 2, 2), 4), ((2, 1, 2), 3), ((2, 3, 3), 4)),
    False: (((1, 1, 0), 5), ((2, 1, 1), 6), ((0, 0, 0), 5)),
}


def draw(folder: Path, count: int) -> Iterator[Row]:
    shown = {number: (number in POSITIVE, (number - 1) // 2 % SCENES) for number in range(1, count + 1)}
    kinds, scenes = list(dict.fromkeys(shown.values())), []
    for task, make in (("bleeding", _capsule), ("inflammation", _capsule), ("colitis", _colitis)):
        made = {kind: make(task, f"{task}-{at}", *kind) for at, kind in enumerate(kinds, 1)}
        scenes += [scene for scene, _ in made.values()]
        for number, kind in shown.items():
            yield {"task": task, "case": f"{task[0]}{number:02}", **made[kind][1]}
    save_clips(folder, scenes)


def _capsule(task: str, name: str, positive: bool, number: int) -> tuple[Scene, Row]:
    radius = RADII[task][number]

    def frames() -> list[Frame]:
        wall = mucosa.small_bowel(seeded(name))
        if positive and task == "bleeding":
            mucosa.angiectasia(wall, radius)
        elif positive:
            mucosa.ulcer(wall, wall.site, radius)
        return film(wall, capsule=True)

    def found(pen: ImageDraw, frame: Frame) -> None:
        pen.ellipse(frame.around(1.6 * radius), outline=GREEN, width=3)
        caption(pen, "AI: lesion")

    scene = Scene(frames)
    return scene, {
        "truth": "yes" if positive else "no",
        "clip": scene.clip(name),
        "overlay_yes": scene.clip(f"{name}-yes", found),
        "overlay_no": scene.clip(f"{name}-no", lambda pen, _: caption(pen, "AI: no lesion")),
    }


def _colitis(task: str, name: str, positive: bool, number: int) -> tuple[Scene, Row]:
    descriptors, mistaken = COLITIS[positive][number]
    scene = Scene(lambda: film(mucosa.colitis(seeded(name), *descriptors)))
    row: Row = {"truth": sum(descriptors), "clip": scene.clip(name)}
    for score in (sum(descriptors), mistaken):
        row[f"overlay_{score}"] = scene.clip(f"{name}-score-{score}", partial(_scored, score))
    return scene, row


def _scored(score: int, pen: ImageDraw, frame: Frame) -> None:
    if score:
        pen.ellipse(frame.around(45), outline=GREEN, width=3)
    caption(pen, f"AI: UCEIS {score}")
