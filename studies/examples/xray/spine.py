"""A lateral radiograph of the thoracolumbar spine, facing left: the shadows of bones and soft tissue, added up."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont

from studies.examples.drawing import (
    Field,
    Points,
    band_outline,
    draw_mask,
    gaussian_hill,
    pixel_axes,
    resize_field,
    rotation_matrix,
    smooth_curve,
    smooth_noise,
    soft_step,
    to_image,
)

SIZE = (640, 840)
# Soft tissue is blurred, so half the resolution will do.
HALF_SIZE = (SIZE[0] // 2, SIZE[1] // 2)
LEVELS = ("T9", "T10", "T11", "T12", "L1", "L2", "L3", "L4", "L5")

# Outlines behind a vertebral body, in half-depths of that body from its centre.
ARCH = [(0.85, -0.66), (1.3, -0.5), (1.5, -0.75), (1.6, -1.3), (1.95, -1.25), (2.1, -0.7), (2.0, -0.2), (2.3, 0.45),
        (2.3, 1.2), (2.0, 1.42), (1.72, 1.1), (1.65, 0.35), (1.4, 0.0), (1.05, 0.05), (0.88, 0.35)]  # fmt: skip
SPINOUS = [(1.9, -0.1), (2.5, 0.0), (3.3, 0.1), (3.65, 0.55), (3.5, 1.15), (2.9, 1.05), (2.3, 0.75), (1.9, 0.6)]
TRANSVERSE = [(1.45, -0.5), (1.8, -0.55), (1.9, -0.1), (1.6, 0.05)]
RIB = np.array([(0.9, -0.6), (2.4, -0.6), (3.3, 0.1), (2.4, 1.1), (-0.5, 2.5), (-3.5, 4.6), (-5.8, 7)])
# Each outline, with the density of its inside and of its cortex.
POSTERIOR_ELEMENTS = ((ARCH, 0.11, 0.08), (SPINOUS, 0.05, 0.04), (TRANSVERSE, 0.03, 0.04))
# The ribs of the two sides do not quite cover each other.
RIB_SLOPES = (0.86, 1.08)


@dataclass(frozen=True)
class Radiograph:
    image: Image.Image
    centres: dict[str, Points]  # of each vertebral body


@dataclass(frozen=True)
class Vertebra:
    level: str
    centre: Points
    rotation: Points
    half_depth: float  # in pixels
    height: float  # in half-depths
    wedge: float  # the share of its height that it lacks in front

    @property
    def is_thoracic(self) -> bool:
        return self.level.startswith("T")

    def to_pixels(self, outline: Points, scale: float = 1) -> Points:
        return np.asarray(self.centre + scale * self.half_depth * outline @ self.rotation)


def draw_radiograph(rng: np.random.Generator, fractured_level: str, height_loss: float) -> Radiograph:
    """`height_loss` is the share of its anterior height that the fractured level has lost. 0 draws a whole spine."""
    width, height = SIZE
    bone = np.zeros((height, width), dtype=np.float32)
    vertebrae = _add_spine(rng, bone, fractured_level, height_loss)
    bone *= 1 + 0.08 * smooth_noise(rng, SIZE, 2.5, tall=2)
    soft_tissue = _draw_soft_tissue(rng, vertebrae)
    bone_density = np.float32(rng.uniform(0.95, 1.15))
    film = soft_tissue + bone * bone_density
    grain = 0.045 * rng.random(film.shape, np.float32)

    image = to_image(film + grain - 0.03)
    ImageDraw.Draw(image).text((24, 18), "L", fill=245, font=ImageFont.load_default(38), stroke_width=1)
    return Radiograph(image, centres={vertebra.level: vertebra.centre for vertebra in vertebrae})


def _add_spine(rng: np.random.Generator, bone: Field, fractured_level: str, height_loss: float) -> list[Vertebra]:
    """Stack the vertebrae from the top down, each a little larger, and add their shadows."""
    build = rng.uniform(0.95, 1.06)
    wear = rng.uniform(0, 1)
    top = np.array([rng.uniform(335, 365), rng.uniform(-45, -20)])
    tilt = rng.uniform(-0.14, -0.06) - 0.25 * height_loss

    vertebrae = []
    for number, level in enumerate(LEVELS):
        half_depth = build * (51 + 1.9 * number)
        height = build * (74 + 3.4 * number) / half_depth
        wedge = height_loss if level == fractured_level else rng.uniform(0, 0.05)
        tilt += wedge * 0.22
        rotation = rotation_matrix(tilt)
        top_to_centre = half_depth * height * (0.5 - wedge / 2.6)
        centre = top + np.array([0, top_to_centre]) @ rotation
        vertebra = Vertebra(level, centre, rotation, half_depth, height, wedge)
        _add_body(rng, bone, vertebra, wear)
        _add_posterior_elements(rng, bone, vertebra)
        vertebrae.append(vertebra)

        disc_height = build * (17 + 2.8 * number)
        top = centre + np.array([0, half_depth * height / 2 + disc_height]) @ rotation
        # The thoracic spine curves forwards, and the lumbar spine more and more backwards.
        bend = 0.05 if vertebra.is_thoracic else 0.012 - 0.02 * (number - 4)
        tilt += wedge * 0.22 + bend * rng.uniform(0.7, 1.3)
    return vertebrae


def _add_body(rng: np.random.Generator, bone: Field, vertebra: Vertebra, wear: float) -> None:
    """Add a vertebral body and its end plates. Its front is at x = -1, and y grows downwards."""
    bottom = vertebra.height / 2
    front_top = -vertebra.height / 2 + vertebra.wedge * vertebra.height
    crush = max(vertebra.wedge - 0.06, 0) ** 0.5
    upper_spur, lower_spur = wear * rng.uniform(0, 0.1, 2)
    upper_edge = [
        (-1 - upper_spur - 0.16 * crush, front_top),
        (-0.6, 0.8 * front_top - 0.2 * bottom + 0.05 + 0.14 * crush),
        (0.2, 0.4 * front_top - 0.6 * bottom + 0.07 + 0.2 * crush),
        (0.8, -bottom),
        (1, -bottom - 0.02),
    ]
    back_wall = [(0.98, 0.12 - bottom), (0.85, 0), (0.98, bottom - 0.12)]
    lower_edge = [
        (1, bottom),
        (0.75, bottom),
        (0.1, bottom - 0.09),
        (-0.7, bottom - 0.01),
        (-1 - lower_spur, bottom + 0.01),
    ]
    front_wall = [
        (-0.95, bottom - 0.16),
        (-0.82, (bottom + front_top) / 2 + 0.08),
        (-0.93 + 0.2 * crush, front_top + 0.24),
    ]
    # The two front corners are given twice, so that they stay sharp.
    outline = smooth_curve([upper_edge[0], *upper_edge, *back_wall, *lower_edge, lower_edge[-1], *front_wall])
    _add_shadow(bone, vertebra.to_pixels(outline), fill=0.13 + 0.14 * vertebra.wedge, cortex=0.13)

    film_height = SIZE[1]
    from_central_ray = abs(vertebra.centre[1] - film_height / 2) / film_height
    dense_parts = [
        _end_plate(upper_edge, from_central_ray, inwards=1),
        _end_plate(lower_edge, from_central_ray, inwards=-1),
    ]
    if crush:
        # Crushed trabeculae make a dense band under the upper plate.
        band = [
            (-0.9, front_top + 0.2),
            (0, front_top / 2 - bottom / 2 + 0.36),
            (0.6, 0.3 - bottom),
            (-0.2, front_top + 0.3),
        ]
        dense_parts.append(smooth_curve(band))
    for part in dense_parts:
        _add_shadow(bone, vertebra.to_pixels(part), fill=0.03, cortex=0.08)


def _end_plate(edge: ArrayLike, from_central_ray: float, inwards: int) -> Points:
    """The outline of an end plate, which opens into an oval away from the central ray."""
    line = smooth_curve(edge, closed=False)
    x = line[:, :1]
    half_circle = np.sqrt(np.clip(1 - x**2, 0, 1))
    bulge = half_circle * (0, 0.04 + 0.2 * from_central_ray)
    inner_side = line + inwards * bulge
    outer_side = line - 0.35 * inwards * bulge
    return np.vstack([inner_side, outer_side[::-1]])


def _add_posterior_elements(rng: np.random.Generator, bone: Field, vertebra: Vertebra) -> None:
    for points, fill, cortex in POSTERIOR_ELEMENTS:
        jitter = rng.normal(0, 0.035, (len(points), 2))
        outline = smooth_curve(points + jitter)
        if vertebra.is_thoracic:  # Thoracic processes slope down.
            outline[:, 1] += 0.5 * np.maximum(outline[:, 0] - 2.2, 0)
        _add_shadow(bone, vertebra.to_pixels(outline, scale=0.95), fill, cortex)


def _add_shadow(film: Field, outline: Points, fill: float, cortex: float) -> None:
    """Add one bone, denser along its edge. Only its own patch of the film is computed."""
    left, top = np.maximum(outline.min(axis=0).astype(int) - 8, 0)
    right, bottom = np.maximum(outline.max(axis=0).astype(int) + 8, 0)
    patch = film[top:bottom, left:right]
    if patch.size == 0:
        return
    height, width = patch.shape
    outline_in_patch = outline - (left, top)
    inside = draw_mask((width, height), outline_in_patch, blur=1.1)
    near_edge = 1 - draw_mask((width, height), outline_in_patch, blur=2.6)
    patch += inside * (fill + 2 * cortex * near_edge)


def _draw_soft_tissue(rng: np.random.Generator, vertebrae: list[Vertebra]) -> Field:
    """Trunk, lung bases, ribs, bowel gas and the iliac crest."""
    x, y = pixel_axes(HALF_SIZE)
    centres = np.array([vertebra.centre for vertebra in vertebrae]) / 2
    parabola = np.polyfit(centres[:, 1], centres[:, 0], 2)
    spine_x = np.polyval(parabola, y).astype(np.float32)
    depth = np.clip(spine_x + 128 - x, 0, None)  # from the skin of the back

    thickness = 1 - np.exp(-depth / 55)
    skin = soft_step(depth - 2)
    trunk = 0.36 * thickness + 0.05 * skin + 0.018 * smooth_noise(rng, HALF_SIZE, 60)
    lungs = _lung_mask(rng, depth) + _lung_mask(rng, depth)
    lucency = 0.25 - 0.02 * np.abs(smooth_noise(rng, HALF_SIZE, 5, tall=2))
    film = 0.04 + trunk * (1 - lungs * lucency)
    for slope in RIB_SLOPES:
        film += _rib_shadows(vertebrae, slope) * soft_step(x - 110, 90)
    film -= _bowel_gas(rng)

    iliac_crest = soft_step(y - 385 - (x - spine_x - 25) ** 2 / 190, 2)
    film += 0.07 * iliac_crest * soft_step(depth - 20, 10)
    return resize_field(film, SIZE)


def _lung_mask(rng: np.random.Generator, depth: Field) -> Field:
    x, y = pixel_axes(HALF_SIZE)
    diaphragm_y = rng.uniform(25, 70) + (x - 30) ** 2 / rng.uniform(400, 520)
    return soft_step(diaphragm_y - y, 2) * soft_step(depth - 45, 14)


def _rib_shadows(vertebrae: list[Vertebra], slope: float) -> Field:
    """The ribs of one side."""
    ribs = []
    for vertebra in vertebrae:
        if vertebra.is_thoracic:
            points = RIB[:5] if vertebra.level == "T12" else RIB  # The twelfth rib is short.
            line = smooth_curve(points * (1, slope), closed=False)
            ribs.append((vertebra.centre + vertebra.half_depth * line) / 2)
    shafts = draw_mask(HALF_SIZE, *[band_outline(rib, 13) for rib in ribs])
    marrow = draw_mask(HALF_SIZE, *[band_outline(rib, 8) for rib in ribs])
    return 0.065 * shafts - 0.028 * marrow


def _bowel_gas(rng: np.random.Generator) -> Field:
    loops = []
    for _ in range(5):
        centre = (rng.uniform(10, 115), rng.uniform(170, 400))
        loops.append(gaussian_hill(HALF_SIZE, centre, (19, 23)))
    haustra = 0.8 + 0.25 * np.abs(smooth_noise(rng, HALF_SIZE, 15, tall=0.6))
    return 0.085 * soft_step(sum(loops) * haustra - 0.62, 0.2) * haustra
