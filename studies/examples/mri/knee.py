"""Slices of a knee MRI: the outlines of knee.yaml, painted once and then posed and injured for each case."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median_high
from typing import Any

import numpy as np
from PIL import Image
from ruamel.yaml import YAML

from studies.examples.drawing import Field, Points, clouds, curve, heat, picture, ribbon, rotation, seeded, stencil

VIEWS = ("sagittal", "coronal", "axial")
SLICES = 7
FIELD_MM = 132
ATLAS_MM = 160  # wider than the field, so that no pose shows its edge
SIZE = (192, 192)
ATLAS = (384, 384)

# Brightness in proton-density images (the sagittal view), and with fat suppression (the other two).
SIGNAL = {
    "fat": (0.7, 0.25),
    "bone": (0.58, 0.19),
    "muscle": (0.28, 0.4),
    "cartilage": (0.42, 0.56),
    "ligament": (0.07, 0.05),
    "oedema": (0.55, 0.66),
    "fluid": (0.92, 0.95),
}


@dataclass(frozen=True)
class Slice:
    healthy: Field
    changes: dict[str, Field]  # what each finding adds, at full severity


@dataclass(frozen=True)
class Pose:
    """How one knee lies in the field: a pixel `p` shows the atlas at `p @ matrix + offset`."""

    matrix: Points
    offset: Points

    def apply(self, field: Field) -> Field:
        terms = np.column_stack([self.matrix.T, self.offset]).ravel().tolist()
        return np.asarray(
            Image.fromarray(field).transform(SIZE, Image.Transform.AFFINE, terms, Image.Resampling.BILINEAR)
        )

    def locate(self, point: Points) -> Points:
        return np.asarray((point - self.offset) @ np.linalg.inv(self.matrix))


def draw_pose(rng: np.random.Generator) -> Pose:
    matrix = np.diag(rng.uniform(0.93, 1.06, 2) * ATLAS / SIZE * FIELD_MM / ATLAS_MM) @ rotation(
        rng.uniform(-0.11, 0.11)
    )
    return Pose(matrix, np.divide(ATLAS, 2) + rng.uniform(-9, 9, 2) - np.divide(SIZE, 2) @ matrix)


def scan(rng: np.random.Generator, view: str, pose: Pose, findings: Mapping[str, float]) -> list[Image.Image]:
    """One series. `findings` gives the severity, up to 1, of each finding of knee.yaml that this knee has."""
    coil = 1 + 0.06 * clouds(rng, SIZE, 90)
    noise = rng.uniform(0.04, 0.09) * (rng.random((SLICES, *SIZE), np.float32) - 0.5)
    images = []
    for layer, grain in zip(atlas(view), noise, strict=True):
        knee = sum(
            (change * findings[name] for name, change in layer.changes.items() if name in findings), layer.healthy
        )
        images.append(picture(np.abs(pose.apply(knee) * coil + grain)))
    return images


def heat_maps(rng: np.random.Generator, pose: Pose, finding: str, strength: float) -> list[Image.Image]:
    """A map for each sagittal slice, centred where that finding lies and fading over the slices beside it."""
    layers = atlas("sagittal")
    number = median_high(number for number, layer in enumerate(layers) if finding in layer.changes)
    row, column = np.nonzero(layers[number].changes[finding] > 0.2)
    centre = pose.locate(np.array([column.mean(), row.mean()])) + rng.normal(0, 1.5, 2)
    return [heat(rng, SIZE, [(centre, strength * 0.6 ** abs(other - number))], 13) for other in range(SLICES)]


@cache
def atlas(view: str) -> list[Slice]:
    """In DICOM's order, which crosses a right knee from medial to lateral."""
    return [_paint(view, number) for number in range(SLICES)][:: -1 if view == "sagittal" else 1]


@cache
def _outlines() -> Any:
    return YAML(typ="safe").load(Path(__file__).with_name("knee.yaml"))


def _paint(view: str, number: int) -> Slice:
    rng = seeded("knee", view, number)
    tall = 1 if view == "axial" else 7
    fine, strands = clouds(rng, ATLAS, 2.5), np.exp(-((clouds(rng, ATLAS, 9, tall / 2 + 0.5) / 0.16) ** 2))
    textures = {
        "fat": 1 + 0.04 * fine + strands * (-0.2 if view == "sagittal" else 0.3),
        "bone": 1 + 0.06 * fine + 0.04 * clouds(rng, ATLAS, 22),
        "muscle": 1 + 0.07 * clouds(rng, ATLAS, 3, tall) + strands * (0.4 if view == "sagittal" else -0.2),
        "oedema": 1 + 0.15 * clouds(rng, ATLAS, 5),
    }
    image = np.zeros(ATLAS, dtype=np.float32)
    findings = []
    scale = ATLAS[0] / ATLAS_MM
    for shape, points in _shapes(view, number):
        line = (curve(points, closed="width" not in shape) + ATLAS_MM / 2) * scale
        outline = ribbon(line, shape["width"] * scale) if "width" in shape else line
        cover = stencil(ATLAS, outline, soft=shape.get("soft", 0.45) * scale)
        signal = SIGNAL[shape["tissue"]][view != "sagittal"] * textures.get(shape["tissue"], 1 + 0.03 * fine)
        if "finding" in shape:
            findings.append((shape["finding"], cover, signal))
            continue
        image += cover * (signal - image)
        if shape["tissue"] == "bone":  # the cortex gives no signal
            image *= 1 - 3.4 * cover * (1 - cover)
    changes: dict[str, Field] = {}
    for name, cover, signal in findings:
        changes[name] = changes.get(name, 0) + cover * (signal - image - changes.get(name, 0))
    return Slice(image, changes)


def _shapes(view: str, number: int) -> Iterator[tuple[Any, Points]]:
    """The shapes that cross a slice, each with its points on that slice."""
    for shape in _outlines()[view]:
        slices = list(shape["at"])
        if slices[0] <= number <= slices[-1]:
            keys = np.array([text.replace(",", " ").split() for text in shape["at"].values()], dtype=float)
            yield shape, np.array([np.interp(number, slices, values) for values in keys.T]).reshape(-1, 2)
