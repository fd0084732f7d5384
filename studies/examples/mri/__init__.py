"""Tears of the anterior cruciate ligament or the medial meniscus on knee MRI."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from studies.examples import Row, yes_or_no
from studies.examples.drawing import save_image, seeded_rng
from studies.examples.mri.knee import VIEWS, Pose, draw_heat_maps, paint_atlas, random_pose, scan_knee
from studies.examples.mri.series import write_series

CASES = 120
SAGITTAL_POSES = 12  # Knees in the same sagittal pose can share their heat maps.
SITES = ("ligament", "meniscus")


class Knee(NamedTuple):
    row: Row
    pose_number: int
    site: str  # where advice of a tear would point


def draw_cases(folder: Path, count: int) -> Iterator[Row]:
    for view in VIEWS:
        paint_atlas(view)  # It is cached, so each thread need not paint it.
    with ThreadPoolExecutor(3) as threads:
        for knee in threads.map(partial(_draw_knee, folder), range(1, count + 1)):
            yield {
                **knee.row,
                "heatmap_yes": _save_heat_maps(folder, knee.pose_number, knee.site, strength=1),
                "heatmap_no": _save_heat_maps(folder, knee.pose_number, "effusion", strength=0.45),
            }


def _draw_knee(folder: Path, number: int) -> Knee:
    rng = seeded_rng("mri", number)
    case = f"k{number:03}"
    # The cases come in pairs of a torn knee and a whole one, and the pairs alternate between the sites.
    is_torn = number % 2 == 1
    site = SITES[(number - 1) // 2 % 2]
    findings = _random_findings(rng, is_torn, site)
    pose_number = int(rng.integers(SAGITTAL_POSES))
    poses = {"sagittal": _sagittal_pose(pose_number), "coronal": random_pose(rng), "axial": random_pose(rng)}

    row: Row = {"case": case}
    for view, pose in poses.items():
        images = scan_knee(rng, view, pose, findings)
        row[view] = write_series(images, folder, case, view)
    row["truth"] = yes_or_no(is_torn)
    return Knee(row, pose_number, site)


def _sagittal_pose(number: int) -> Pose:
    return random_pose(seeded_rng("pose", number))


def _random_findings(rng: np.random.Generator, is_torn: bool, site: str) -> dict[str, float]:
    """The severity of each finding.

    Some whole knees have an effusion or faint signal in the meniscus, so neither gives the answer away.
    """
    effusion_chance = 0.6 if is_torn else 0.25
    has_effusion = rng.random() < effusion_chance
    findings = {"effusion": float(has_effusion), "meniscus": rng.uniform(0, 0.1)}
    if is_torn:
        findings[site] = rng.uniform(0.35, 1)
        if site == "ligament" and rng.random() < 0.6:
            findings["bruise"] = rng.uniform(0.3, 0.9)
    return findings


def _save_heat_maps(folder: Path, pose_number: int, finding: str, strength: float) -> str:
    """Save a map for each slice, unless an earlier knee has, and return the path as the case table gives it."""
    name = f"heat-{finding}-{pose_number + 1:02}"
    if not (folder / "media" / name).exists():
        images = draw_heat_maps(seeded_rng(name), _sagittal_pose(pose_number), finding, strength)
        for number, image in enumerate(images, start=1):
            save_image(image, folder, f"{name}/{number}.png")
    return f"media/{name}"
