"""Slices of a knee MRI.

The outlines of knee.yaml are painted once, as an atlas, which is then posed and injured for each case.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median_high
from typing import Any

import numpy as np
from PIL import Image
from ruamel.yaml import YAML

from studies.examples.drawing import (
    Field,
    Points,
    band_outline,
    draw_heat_map,
    draw_mask,
    rotation_matrix,
    seeded_rng,
    smooth_curve,
    smooth_noise,
    to_image,
    transform_image,
    transform_point,
)

VIEWS = ("sagittal", "coronal", "axial")
SLICES = 7
FIELD_MM = 132
ATLAS_MM = 160  # wider than the field, so that no pose shows its edge
SIZE = (192, 192)
ATLAS_SIZE = (384, 384)
ATLAS_PIXELS_PER_MM = ATLAS_SIZE[0] / ATLAS_MM

# The brightness of each tissue in proton-density images (the sagittal view), and with fat suppression (the other two).
BRIGHTNESS = {
    "fat": (0.7, 0.25),
    "bone": (0.58, 0.19),
    "muscle": (0.28, 0.4),
    "cartilage": (0.42, 0.56),
    "ligament": (0.07, 0.05),
    "oedema": (0.55, 0.66),
    "fluid": (0.92, 0.95),
}

Shape = dict[str, Any]  # an entry of knee.yaml


@dataclass(frozen=True)
class AtlasSlice:
    healthy: Field
    changes: dict[str, Field]  # what each finding adds, at full severity

    def with_findings(self, severities: Mapping[str, float]) -> Field:
        field = self.healthy
        for finding, change in self.changes.items():
            if finding in severities:
                field = field + change * severities[finding]
        return field


@dataclass(frozen=True)
class Pose:
    """How one knee lies in the field: a pixel `p` shows the atlas at `p @ matrix + offset`."""

    matrix: Points
    offset: Points


def random_pose(rng: np.random.Generator) -> Pose:
    scales = rng.uniform(0.93, 1.06, 2) * ATLAS_SIZE / SIZE * FIELD_MM / ATLAS_MM
    matrix = np.diag(scales) @ rotation_matrix(rng.uniform(-0.11, 0.11))
    centre = np.divide(ATLAS_SIZE, 2) + rng.uniform(-9, 9, 2)
    return Pose(matrix, offset=centre - np.divide(SIZE, 2) @ matrix)


def scan_knee(rng: np.random.Generator, view: str, pose: Pose, findings: Mapping[str, float]) -> list[Image.Image]:
    """One series. `findings` gives the severity, up to 1, of each finding of knee.yaml that this knee has."""
    coil_gain = 1 + 0.06 * smooth_noise(rng, SIZE, 90)
    noise_level = rng.uniform(0.04, 0.09)
    noise_of_slices = noise_level * (rng.random((SLICES, *SIZE), np.float32) - 0.5)
    images = []
    for atlas_slice, noise in zip(paint_atlas(view), noise_of_slices, strict=True):
        knee = Image.fromarray(atlas_slice.with_findings(findings))
        posed = np.asarray(transform_image(knee, SIZE, pose.matrix, pose.offset))
        images.append(to_image(np.abs(posed * coil_gain + noise)))
    return images


def draw_heat_maps(rng: np.random.Generator, pose: Pose, finding: str, strength: float) -> list[Image.Image]:
    """A map for each sagittal slice, centred where that finding lies and fading over the slices beside it."""
    atlas = paint_atlas("sagittal")
    middle_slice = median_high(number for number in range(SLICES) if finding in atlas[number].changes)
    rows, columns = np.nonzero(atlas[middle_slice].changes[finding] > 0.2)
    in_atlas = np.array([columns.mean(), rows.mean()])
    centre = transform_point(in_atlas, pose.matrix, pose.offset) + rng.normal(0, 1.5, 2)

    images = []
    for number in range(SLICES):
        faded = strength * 0.6 ** abs(number - middle_slice)
        images.append(draw_heat_map(rng, SIZE, [(centre, faded)], radius=13))
    return images


@cache
def paint_atlas(view: str) -> list[AtlasSlice]:
    """The slices of one view, in DICOM's order."""
    slices = [_paint_slice(view, number) for number in range(SLICES)]
    if view == "sagittal":
        slices.reverse()  # DICOM's order crosses a right knee from medial to lateral.
    return slices


@cache
def _load_shapes() -> Any:
    return YAML(typ="safe").load(Path(__file__).with_name("knee.yaml"))


def _paint_slice(view: str, number: int) -> AtlasSlice:
    signals = _tissue_signals(seeded_rng("knee", view, number), view)
    healthy = np.zeros(ATLAS_SIZE, dtype=np.float32)
    finding_shapes = []
    for shape in _load_shapes()[view]:
        if not min(shape["at"]) <= number <= max(shape["at"]):
            continue
        if "finding" in shape:
            finding_shapes.append(shape)
            continue
        mask = _mask_on_slice(shape, number)
        healthy += mask * (signals[shape["tissue"]] - healthy)
        if shape["tissue"] == "bone":
            healthy *= 1 - 3.4 * mask * (1 - mask)  # The cortex, along the edge, gives no signal.

    changes: dict[str, Field] = {}
    for shape in finding_shapes:
        mask = _mask_on_slice(shape, number)
        so_far = changes.get(shape["finding"], 0)
        changes[shape["finding"]] = so_far + mask * (signals[shape["tissue"]] - healthy - so_far)
    return AtlasSlice(healthy, changes)


def _tissue_signals(rng: np.random.Generator, view: str) -> dict[str, Field]:
    """How each tissue would look if it filled the whole slice."""
    fat_suppressed = view != "sagittal"
    # Fibres run along the leg, so the axial view cuts across them.
    fibre_length = 1 if view == "axial" else 7
    fine_grain = smooth_noise(rng, ATLAS_SIZE, 2.5)
    strand_noise = smooth_noise(rng, ATLAS_SIZE, 9, tall=fibre_length / 2 + 0.5)
    strands = np.exp(-((strand_noise / 0.16) ** 2))
    if fat_suppressed:
        fat_strands = strands * 0.3
        muscle_strands = strands * -0.2
    else:
        fat_strands = strands * -0.2
        muscle_strands = strands * 0.4
    textures = {
        "fat": 1 + 0.04 * fine_grain + fat_strands,
        "bone": 1 + 0.06 * fine_grain + 0.04 * smooth_noise(rng, ATLAS_SIZE, 22),
        "muscle": 1 + 0.07 * smooth_noise(rng, ATLAS_SIZE, 3, tall=fibre_length) + muscle_strands,
        "oedema": 1 + 0.15 * smooth_noise(rng, ATLAS_SIZE, 5),
    }
    plain_texture = 1 + 0.03 * fine_grain

    signals = {}
    for tissue, (proton_density, suppressed) in BRIGHTNESS.items():
        brightness = suppressed if fat_suppressed else proton_density
        signals[tissue] = brightness * textures.get(tissue, plain_texture)
    return signals


def _mask_on_slice(shape: Shape, number: int) -> Field:
    is_band = "width" in shape
    line_mm = smooth_curve(_points_on_slice(shape, number), closed=not is_band)
    outline = (line_mm + ATLAS_MM / 2) * ATLAS_PIXELS_PER_MM
    if is_band:
        outline = band_outline(outline, shape["width"] * ATLAS_PIXELS_PER_MM)
    return draw_mask(ATLAS_SIZE, outline, blur=shape.get("soft", 0.45) * ATLAS_PIXELS_PER_MM)


def _points_on_slice(shape: Shape, number: int) -> Points:
    """A shape's points, interpolated between the slices on which knee.yaml gives them."""
    given_slices = list(shape["at"])
    given_coordinates = [text.replace(",", " ").split() for text in shape["at"].values()]
    coordinates = []
    for values_on_slices in np.array(given_coordinates, dtype=float).T:
        coordinates.append(np.interp(number, given_slices, values_on_slices))
    return np.array(coordinates).reshape(-1, 2)
