"""The inside of the bowel as an endoscope sees it: a coloured relief, lit from the camera."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from studies.examples.drawing import (
    Field,
    Points,
    draw_mask,
    pixel_axes,
    rotation_matrix,
    smooth_noise,
    soft_step,
    to_image,
)

SIZE = (480, 480)
Colour = tuple[float, float, float]
FLESH = (0.93, 0.58, 0.47)
TAN = (0.88, 0.56, 0.34)
VESSEL = (0.72, 0.16, 0.2)
BLOOD = (0.62, 0.04, 0.05)
BILE = (0.72, 0.62, 0.16)
FIBRIN = (1.0, 0.9, 0.68)
INFLAMED = (0.86, 0.24, 0.2)
MUCUS = (0.88, 0.76, 0.3)

# The width and strength of vessels by their order, from a trunk (3) to its finest branches (0).
VESSEL_STYLES = {3: (2, 0.4), 2: (2, 0.3), 1: (1, 0.45), 0: (1, 0.35)}
# As shares of the radius.
POLYP_HEIGHTS = {"adenoma": 0.7, "carcinoma": 0.55, "hyperplastic": 0.4, "serrated": 0.2}
POLYP_RAGGEDNESS = {"adenoma": 0.1, "carcinoma": 0.2, "hyperplastic": 0.1, "serrated": 0.2}


@dataclass
class Wall:
    rng: np.random.Generator
    colour: Field  # red, green and blue planes
    relief: Field  # height towards the camera, in pixels
    light: Field
    site: Points  # a well-lit place for a lesion

    def noise(self, grain: float, tall: float = 1) -> Field:
        return smooth_noise(self.rng, SIZE, grain, tall)

    def tint(self, mask: ArrayLike, colour: Colour) -> None:
        self.colour += np.asarray(mask, np.float32) * (_as_planes(colour) - self.colour)

    def oval_distance(self, centre: Points, radius: float, raggedness: float) -> Field:
        """0 at the centre and 1 on the edge of a rough oval."""
        x, y = _axes_from(centre)
        shear = self.rng.uniform(-0.3, 0.3)
        flattening = self.rng.uniform(1, 1.25)
        oval = np.hypot(x + shear * y, flattening * y) / radius
        roughness = 1 + raggedness * np.tanh(self.noise(0.7 * radius))
        return np.asarray(oval * roughness, np.float32)

    def render_stills(self) -> tuple[Image.Image, Image.Image]:
        """Two views that differ in their wet highlights, which then shimmer as the camera moves."""
        slope_y, slope_x = np.gradient(self.relief)
        facing = 1 / np.sqrt(1 + slope_x**2 + slope_y**2)
        brightness = self.light * (0.5 + 0.55 * facing + 0.22 * facing * (slope_x + slope_y))
        # Light that returns from deep in the lumen has bounced off mucosa, so shadows are red rather than grey.
        matt = self.colour * np.maximum(brightness, 0.01) ** _as_planes((0.85, 1.15, 1.3))
        ripples = self.noise(4) * 0.04

        def with_highlights(mirror_slope_x: float) -> Image.Image:
            # The wall glints where its slope is that which mirrors the lamp.
            from_mirror = np.hypot(slope_x + ripples - mirror_slope_x, slope_y + ripples - 0.14)
            glints = np.exp(-np.minimum(from_mirror**2 / 0.0005, 30)) * self.light**2 * 0.8
            return to_image(np.moveaxis(matt + glints, 0, -1))

        return with_highlights(0.15), with_highlights(0.19)


def draw_colon(rng: np.random.Generator, vessels: float = 1) -> Wall:
    """Pink mucosa with rounded, triangular folds. `vessels` is how much of the vascular pattern shows."""
    wall = _draw_tube(rng, FLESH, lobes=3, pucker=0.07)
    patches = np.clip(1.6 * vessels - 0.5 + 0.45 * wall.noise(70), 0, 1)
    if vessels == 0:
        patches[:] = 0

    lines_by_order: dict[int, list[Points]] = {order: [] for order in VESSEL_STYLES}
    for _ in range(34):
        start = rng.uniform(0, SIZE)
        heading = rng.uniform(0, 7)
        for order, line in _grow_vessel(rng, start, heading, order=3):
            lines_by_order[order].append(line)
    for order, (width, strength) in VESSEL_STYLES.items():
        mask = draw_mask(SIZE, *lines_by_order[order], width=width, blur=0.5 + 0.3 * width)
        wall.tint(strength * patches * mask, VESSEL)
    return wall


def draw_small_bowel(rng: np.random.Generator) -> Wall:
    """Tan mucosa with a velvet of villi, and some flecks of bile."""
    wall = _draw_tube(rng, TAN, lobes=7, pucker=0.055)
    villi = wall.noise(3.2)
    wall.tint(0.13 * soft_step(villi - 0.4, 0.5), (1, 0.86, 0.68))
    wall.relief += 0.14 * villi
    flecks = soft_step(wall.noise(9) + wall.noise(80) - 2.9, 0.3)
    wall.tint(0.6 * flecks, BILE)
    return wall


def draw_colitis(rng: np.random.Generator, vascular: int, bleeding: int, erosions: int) -> Wall:
    """A colon with the three descriptors of the UCEIS, which run from 0 to 2, 3 and 3."""
    wall = draw_colon(rng, vessels=1 - vascular / 2)
    redness = 0.2 + 0.05 * wall.noise(30) + 0.03 * wall.noise(4)
    wall.tint(vascular * redness, INFLAMED)
    wall.relief += 0.12 * vascular * wall.noise(6)
    if erosions:
        specks = soft_step(wall.noise(7) - 2.1, 0.2)
        wall.tint(0.75 * specks, FIBRIN)

    ulcer_count = 3 * max(erosions - 1, 0)
    for number in range(ulcer_count):
        centre = wall.site if number == 0 else rng.uniform(110, 370, 2)
        add_ulcer(wall, centre, radius=rng.uniform(6, 9) * erosions)
    if bleeding:
        streaks = wall.noise(7 * bleeding, tall=1.8) + 0.3 * wall.noise(6)
        wall.tint(0.85 * soft_step(streaks - 2.4 + 0.45 * bleeding, 0.2), BLOOD)
    return wall


def add_angiectasia(wall: Wall, radius: float) -> None:
    """A flat, cherry-red tuft of vessels. A small one is also faint."""
    distance = wall.oval_distance(wall.site, radius, 0.3) + 0.2 * wall.noise(3.5)
    strength = min(0.85, 0.075 * radius)
    wall.tint(strength * soft_step(1 - distance, 0.25), (0.82, 0.12, 0.1))


def add_ulcer(wall: Wall, centre: Points, radius: float) -> None:
    """A sunken base of fibrin in a red, swollen rim."""
    distance = wall.oval_distance(centre, radius, 0.3)
    rim = soft_step(1.6 - distance, 0.4)
    base = soft_step(1 - distance, 0.2)
    wall.tint(0.6 * rim, INFLAMED)
    wall.tint(base * (0.82 + 0.07 * wall.noise(5)), FIBRIN)
    swelling = soft_step(1.7 - distance, 0.4)
    crater = soft_step(1 - distance, 0.3)
    wall.relief += 0.12 * radius * (swelling - crater)


def add_polyp(wall: Wall, histology: str, radius: float, clarity: float) -> None:
    """`clarity`, up to 1, is how plainly colour and surface pattern show the histology."""
    distance = wall.oval_distance(wall.site, radius, POLYP_RAGGEDNESS[histology])
    inside = soft_step(1 - distance, 0.13)
    pits = wall.noise(3.8)
    _raise_dome(wall, distance, inside, radius, POLYP_HEIGHTS[histology])
    wall.tint(0.85 * inside, FLESH)

    if histology in ("adenoma", "carcinoma"):  # redder than its surroundings, with winding white crypts
        crypts = soft_step(0.35 - np.abs(pits), 0.25)
        wall.tint(0.7 * clarity * inside, (0.78, 0.3, 0.25))
        wall.tint(0.36 * clarity * inside * crypts, (0.98, 0.76, 0.68))
        wall.relief += 1.4 * inside * wall.noise(16)
    else:  # pale, with even dots
        dots = soft_step(wall.noise(3) - 0.8, 0.3)
        wall.tint(0.5 * clarity * inside, (0.98, 0.77, 0.65))
        wall.tint(0.3 * clarity * inside * dots, (0.74, 0.42, 0.36))

    if histology == "serrated":
        cap = soft_step(0.9 - distance, 0.25)
        wall.tint(0.45 * cap * soft_step(wall.noise(14), 0.8), MUCUS)
    if histology == "carcinoma":
        add_ulcer(wall, wall.site, 0.35 * radius)
        clots = soft_step(wall.noise(11) - 0.9, 0.3)
        wall.tint(0.8 * inside * clots, BLOOD)


def _raise_dome(wall: Wall, distance: Field, inside: Field, radius: float, height: float) -> None:
    """Level the folds under a polyp, raise it, and light it evenly within a ring of shadow."""
    mean_level = wall.relief[distance < 1].mean()
    wall.relief += inside * (mean_level - wall.relief) * soft_step(0.8 - distance, 0.2)
    # A hemisphere, whose foot runs smoothly into the wall.
    dome = np.sqrt(np.logaddexp(0, 9 * (0.92 - distance**2)) / 9)
    wall.relief += height * radius * dome
    ring = np.exp(-np.minimum(((distance - 1.08) / 0.16) ** 2, 30))
    wall.light *= 1 - 0.4 * height * ring
    wall.light += inside * (0.93 - wall.light)


def _draw_tube(rng: np.random.Generator, colour: Colour, lobes: int, pucker: float) -> Wall:
    """A bare wall with folds around a dark lumen. The lumen and the site lie on opposite sides of the middle."""
    towards_site = np.array([1, 0]) @ rotation_matrix(rng.uniform(0, 2 * np.pi))
    middle = np.divide(SIZE, 2)
    x, y = _axes_from(middle - 62 * towards_site)
    radius = np.hypot(x, y) + 3
    angle = np.arctan2(y, x) + 0.22 * smooth_noise(rng, SIZE, 75)
    lobing = pucker * np.sin(lobes * angle + rng.uniform(0, 6))
    radius *= 1 + lobing + 0.07 * smooth_noise(rng, SIZE, 110)

    # Folds recede in perspective. Each rises to a crest and shades the wall behind it.
    folds = np.log(radius) * 1.75 + rng.uniform(0, 1) + 0.06 * smooth_noise(rng, SIZE, 110)
    phase = folds % 1
    crest = np.sin(np.pi * phase**0.45) ** 2
    prominence = np.clip(0.75 + 0.3 * smooth_noise(rng, SIZE, 120), 0.1, 1)
    depth_light = 0.08 + 0.95 * np.tanh((radius / 105) ** 1.5)
    shade = 0.3 * prominence * (1 - crest) * np.abs(2 * phase - 1) ** 2
    relief = 0.035 * radius * crest * prominence + 2.6 * smooth_noise(rng, SIZE, 42)

    own_colour = _as_planes(colour + rng.normal(0, 0.012, 3))
    mottling = 1 + 0.02 * smooth_noise(rng, SIZE, 18)
    return Wall(
        rng,
        colour=own_colour * mottling,
        relief=relief,
        light=depth_light * (1 - shade),
        site=middle + 58 * towards_site,
    )


def _grow_vessel(rng: np.random.Generator, start: Points, heading: float, order: int) -> Iterator[tuple[int, Points]]:
    """A wandering vessel and its ever finer branches, each with its order."""
    turns = rng.normal(0, 0.33, 5 + 4 * order)
    headings = heading + np.cumsum(turns)
    segments = 5 * np.column_stack([np.cos(headings), np.sin(headings)])
    line = start + np.cumsum(segments, axis=0)
    yield order, line
    if order > 0:
        middle = len(line) // 2
        yield from _grow_vessel(rng, line[-1], headings[-1] + 0.5, order - 1)
        yield from _grow_vessel(rng, line[middle], headings[middle] - 0.8, order - 1)


def _axes_from(origin: Points) -> tuple[Field, Field]:
    x, y = pixel_axes(SIZE)
    return x - np.float32(origin[0]), y - np.float32(origin[1])


def _as_planes(colour: ArrayLike) -> Field:
    """Three values in the shape that broadcasts to a wall's red, green and blue planes."""
    return np.array(colour, np.float32)[:, None, None]
