"""Two tasks on capsule endoscopy of the small bowel, and a score of ulcerative colitis. Cases share a few clips."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PIL.ImageDraw import ImageDraw

from studies.examples import Row, mucosa, yes_or_no
from studies.examples.drawing import seeded_rng
from studies.examples.filming import GREEN, Frame, Scene, draw_caption, film_wall, save_clips

TASKS = ("bleeding", "inflammation", "colitis")
CASES = 30
# With 14 positive and 16 negative cases, 12 right of each give 86% sensitivity, 75% specificity and 80% accuracy.
POSITIVE_CASES = range(1, 29, 2)
VARIANTS = 3  # scenes of each task and class


class Colitis(NamedTuple):
    """The three descriptors that add up to the UCEIS, and the score that the AI gives if it errs."""

    vascular: int
    bleeding: int
    erosions: int
    wrong_score: int


# These have an entry for each variant.
LESION_RADII = {"bleeding": (20, 12, 7), "inflammation": (26, 14, 7)}
SEVERE_COLITIS = (Colitis(2, 2, 2, wrong_score=4), Colitis(2, 1, 2, wrong_score=3), Colitis(2, 3, 3, wrong_score=4))
MILD_COLITIS = (Colitis(1, 1, 0, wrong_score=5), Colitis(2, 1, 1, wrong_score=6), Colitis(0, 0, 0, wrong_score=5))


def draw_cases(folder: Path, count: int) -> Iterator[Row]:
    scenes = []
    for task in TASKS:
        # Cases of one class and variant share a scene, and so these cells.
        shared_cells: dict[tuple[bool, int], Row] = {}
        for number in range(1, count + 1):
            positive = number in POSITIVE_CASES
            variant = (number - 1) // 2 % VARIANTS
            if (positive, variant) not in shared_cells:
                name = f"{task}-{len(shared_cells) + 1}"
                if task == "colitis":
                    scene, cells = _colitis_scene(name, positive, variant)
                else:
                    scene, cells = _capsule_scene(task, name, positive, variant)
                scenes.append(scene)
                shared_cells[positive, variant] = cells
            yield {"task": task, "case": f"{task[0]}{number:02}", **shared_cells[positive, variant]}
    save_clips(folder, scenes)


def _capsule_scene(task: str, name: str, positive: bool, variant: int) -> tuple[Scene, Row]:
    radius = LESION_RADII[task][variant]

    def draw_frames() -> list[Frame]:
        wall = mucosa.draw_small_bowel(seeded_rng(name))
        if positive and task == "bleeding":
            mucosa.add_angiectasia(wall, radius)
        elif positive:
            mucosa.add_ulcer(wall, wall.site, radius)
        return film_wall(wall, capsule=True)

    def show_lesion(pen: ImageDraw, frame: Frame) -> None:
        pen.ellipse(frame.box_around_site(1.6 * radius), outline=GREEN, width=3)
        draw_caption(pen, "AI: lesion")

    def show_no_lesion(pen: ImageDraw, frame: Frame) -> None:
        draw_caption(pen, "AI: no lesion")

    scene = Scene(draw_frames)
    cells: Row = {
        "truth": yes_or_no(positive),
        "clip": scene.add_clip(name),
        "overlay_yes": scene.add_clip(f"{name}-yes", show_lesion),
        "overlay_no": scene.add_clip(f"{name}-no", show_no_lesion),
    }
    return scene, cells


def _colitis_scene(name: str, positive: bool, variant: int) -> tuple[Scene, Row]:
    variants = SEVERE_COLITIS if positive else MILD_COLITIS
    vascular, bleeding, erosions, wrong_score = variants[variant]
    true_score = vascular + bleeding + erosions

    def draw_frames() -> list[Frame]:
        return film_wall(mucosa.draw_colitis(seeded_rng(name), vascular, bleeding, erosions))

    scene = Scene(draw_frames)
    cells: Row = {"truth": true_score, "clip": scene.add_clip(name)}
    for score in (true_score, wrong_score):
        cells[f"overlay_{score}"] = scene.add_clip(f"{name}-score-{score}", partial(_show_score, score))
    return scene, cells


def _show_score(score: int, pen: ImageDraw, frame: Frame) -> None:
    if score > 0:
        pen.ellipse(frame.box_around_site(45), outline=GREEN, width=3)
    draw_caption(pen, f"AI: UCEIS {score}")
