"""Tears of the anterior cruciate ligament or the medial meniscus on knee MRI."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from studies.examples import Row
from studies.examples.drawing import save, seeded
from studies.examples.mri.knee import VIEWS, atlas, draw_pose, heat_maps, scan
from studies.examples.mri.series import write_series

CASES = 120
POSES = 12  # knees in the same sagittal pose can share their heat maps


def draw(folder: Path, count: int) -> Iterator[Row]:
    for view in VIEWS:
        atlas(view)  # painted once, and not by each thread
    with ThreadPoolExecutor(3) as threads:
        for row, pose, site in threads.map(partial(_knee, folder), range(1, count + 1)):
            maps = _heat_maps(folder, pose, site, 1), _heat_maps(folder, pose, "effusion", 0.45)
            yield row | {"heatmap_yes": maps[0], "heatmap_no": maps[1]}


def _knee(folder: Path, number: int) -> tuple[Row, int, str]:
    """A case, its sagittal pose, and the site to which advice of a tear would point."""
    rng, case = seeded("mri", number), f"k{number:03}"
    torn, site = number % 2 == 1, ("ligament", "meniscus")[(number - 1) // 2 % 2]
    findings = _findings(rng, site if torn else None)
    pose = int(rng.integers(POSES))
    poses = {view: draw_pose(seeded("pose", pose) if view == "sagittal" else rng) for view in VIEWS}
    series = {view: write_series(scan(rng, view, poses[view], findings), folder, case, view) for view in VIEWS}
    return {"case": case, **series, "truth": "yes" if torn else "no"}, pose, site


def _findings(rng: np.random.Generator, tear: str | None) -> dict[str, float]:
    """Some whole knees have an effusion or faint signal in the meniscus, so neither gives the answer away."""
    findings = {"effusion": float(rng.random() < (0.6 if tear else 0.25)), "meniscus": rng.uniform(0, 0.1)}
    if tear:
        findings[tear] = rng.uniform(0.35, 1)
    if tear == "ligament" and rng.random() < 0.6:
        findings["bruise"] = rng.uniform(0.3, 0.9)
    return findings


def _heat_maps(folder: Path, pose: int, site: str, strength: float) -> str:
    name = f"heat-{site}-{pose + 1:02}"
    if not (folder / "media" / name).exists():
        for number, image in enumerate(heat_maps(seeded(name), draw_pose(seeded("pose", pose)), site, strength), 1):
            save(image, folder, f"{name}/{number}.png")
    return f"media/{name}"
