"""A flat's living room in one-point perspective. Lengths are metres: x to the right, y up, z into the room."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from studies.examples.drawing import Points, gaussian_hill, smooth_curve, to_image

SIZE = (960, 640)
# Pillow's polygons have hard edges, so the room is drawn at twice the size and then reduced.
CANVAS_SIZE = (2 * SIZE[0], 2 * SIZE[1])
FOCAL_LENGTH = 1500  # in pixels of the canvas
EYE_HEIGHT = 1.35
CEILING = 2.7
BACK_WALL = 5.6

Span = tuple[float, float]  # from and to
Colour = tuple[int, int, int]

PAINTS = ((236, 230, 219), (214, 224, 222), (238, 234, 230), (226, 216, 204), (216, 222, 232))
FABRICS = ((72, 102, 128), (150, 92, 70), (98, 120, 98), (122, 122, 130), (196, 158, 84))
WOODS = ((196, 156, 110), (150, 108, 74), (214, 190, 154))
WHITE = (248, 248, 246)
DARK = (44, 44, 48)
SKY = (190, 220, 244)
CONCRETE = (176, 182, 196)
RUG = (206, 198, 184)
LEAF = (62, 118, 70)


@dataclass(frozen=True)
class Room:
    """Draws flat shapes in perspective. Each covers the earlier ones, so far things are drawn first."""

    rng: np.random.Generator
    pen: ImageDraw.ImageDraw
    half_width: float
    camera_x: float

    def random_colour(self, colours: Sequence[Colour]) -> Colour:
        return colours[int(self.rng.integers(len(colours)))]

    def project(self, corners: ArrayLike) -> Points:
        x, y, z = np.asarray(corners, dtype=float).T
        width, height = CANVAS_SIZE
        across = width / 2 + FOCAL_LENGTH * (x - self.camera_x) / z
        down = height * 0.43 - FOCAL_LENGTH * (y - EYE_HEIGHT) / z
        return np.column_stack([across, down])

    def polygon(self, corners: ArrayLike, colour: Colour, light: float = 1, alpha: int = 255) -> None:
        lit = [min(int(channel * light), 255) for channel in colour]
        self.pen.polygon(self.project(corners).ravel().tolist(), fill=(*lit, alpha))

    def front(self, x: Span, y: Span, z: float, colour: Colour, light: float = 1) -> None:
        """A rectangle that faces the camera."""
        left, right = x
        bottom, top = y
        corners = [(left, bottom, z), (right, bottom, z), (right, top, z), (left, top, z)]
        self.polygon(corners, colour, light)

    def level(self, x: Span, y: float, z: Span, colour: Colour, light: float = 1, alpha: int = 255) -> None:
        """A rectangle parallel to the floor."""
        left, right = x
        near, far = z
        corners = [(left, y, near), (right, y, near), (right, y, far), (left, y, far)]
        self.polygon(corners, colour, light, alpha)

    def side(self, x: float, y: Span, z: Span, colour: Colour, light: float = 1) -> None:
        """A rectangle parallel to the side walls."""
        bottom, top = y
        near, far = z
        corners = [(x, bottom, near), (x, top, near), (x, top, far), (x, bottom, far)]
        self.polygon(corners, colour, light)

    def box(self, x: Span, y: Span, z: Span, colour: Colour) -> None:
        """The faces of a box that the camera can see."""
        left, right = x
        _, top = y
        near, _ = z
        if right <= self.camera_x:
            self.side(right, y, z, colour, 0.93)
        elif left >= self.camera_x:
            self.side(left, y, z, colour, 0.93)
        if top < EYE_HEIGHT:
            self.level(x, top, z, colour, 1.1)
        self.front(x, y, near, colour, 0.8)

    def shadow(self, x: Span, z: Span) -> None:
        """A soft shadow on the floor."""
        left, right = x
        near, far = z
        for spread in np.linspace(0, 0.16, 8):
            self.level((left - spread, right + spread), 0, (near - spread, far), DARK, alpha=12)


def draw_living_room(rng: np.random.Generator, square_feet: int, floor: int, furnished: bool) -> Image.Image:
    """Larger flats have wider rooms with more windows, and higher ones see more sky."""
    canvas = Image.new("RGB", CANVAS_SIZE)
    pen = ImageDraw.Draw(canvas, "RGBA")
    room = Room(rng, pen, half_width=1.35 + square_feet / 850, camera_x=rng.uniform(-0.35, 0.35))
    paint = room.random_colour(PAINTS)
    fabric = room.random_colour(FABRICS)
    wood = room.random_colour(WOODS)

    _draw_floor(room, wood)
    _draw_walls_and_ceiling(room, paint)
    for middle in _window_middles(square_feet):
        _draw_window(room, middle, floor)
    _draw_kitchenette(room, wood)
    if furnished:
        _draw_rug_and_pictures(room)
        _draw_plant(room)
        _draw_sofa(room, fabric)
        _draw_coffee_table(room, wood)

    width, height = SIZE
    glow = 0.8 + 0.24 * gaussian_hill(SIZE, (width / 2, height * 0.45), (380, 280))
    colours = np.asarray(canvas.reduce(2)) / 255
    return to_image(colours * glow[..., None])


def _draw_floor(room: Room, wood: Colour) -> None:
    room.level((-room.half_width, room.half_width), 0, (1, BACK_WALL), wood, 0.7)
    for x in np.arange(-room.half_width, room.half_width, 0.15):
        first_board = room.rng.uniform(1, 2)
        for z in np.arange(first_board, BACK_WALL, 1.1):
            room.level((x, x + 0.145), 0, (z, z + 1.09), wood, light=room.rng.uniform(0.92, 1.06))


def _draw_walls_and_ceiling(room: Room, paint: Colour) -> None:
    across = (-room.half_width, room.half_width)
    along = (1, BACK_WALL)
    full_height = (0, CEILING)
    skirting = (0, 0.1)
    room.level(across, CEILING, along, WHITE, 0.96)
    room.front(across, full_height, BACK_WALL, paint, 0.9)
    room.front(across, skirting, BACK_WALL, WHITE, 0.92)
    for x, light in zip(across, (1.0, 0.96), strict=True):
        room.side(x, full_height, along, paint, light)
        room.side(x, skirting, along, WHITE)
    # The lamp's cord and shade.
    room.front((-0.006, 0.006), (2.4, CEILING), 4, DARK)
    room.polygon([(-0.2, 2.24, 4), (0.2, 2.24, 4), (0.07, 2.42, 4), (-0.07, 2.42, 4)], DARK, 1.5)


def _window_middles(square_feet: int) -> list[float]:
    if square_feet > 1050:
        return [-1.55, 0, 1.55]
    if square_feet > 700:
        return [-0.775, 0.775]
    return [0]


def _draw_window(room: Room, middle: float, floor: int) -> None:
    left = middle - 0.6
    right = middle + 0.6
    sill = 0.8
    top = 2.35
    room.front((left - 0.06, right + 0.06), (sill - 0.06, top + 0.06), BACK_WALL, WHITE)
    for y in np.linspace(sill, top - 0.1, 16):
        room.front((left, right), (y, y + 0.1), BACK_WALL, SKY, light=1.25 - 0.13 * y)
    for x in np.arange(left, right - 0.1, 0.2):
        _draw_distant_building(room, x, sill, floor)
    # The glazing bars, the sill, and sunlight on the floor.
    room.front((middle - 0.02, middle + 0.02), (sill, top), BACK_WALL, WHITE)
    room.front((left, right), (1.85, 1.89), BACK_WALL, WHITE)
    room.box((left - 0.1, right + 0.1), (sill - 0.09, sill - 0.05), (BACK_WALL - 0.1, BACK_WALL), WHITE)
    sunlight = [(left, 0, 5.1), (right, 0, 5.1), (right - 0.3, 0, 3.7), (left - 0.3, 0, 3.7)]
    room.polygon(sunlight, WHITE, alpha=45)


def _draw_distant_building(room: Room, left: float, sill: float, floor: int) -> None:
    roof = sill + room.rng.uniform(0.3, 1.3) / (0.9 + 0.12 * floor)
    room.front((left, left + 0.2), (sill, roof), BACK_WALL, CONCRETE, light=room.rng.uniform(0.85, 1.12))
    for y in np.arange(sill + 0.04, roof - 0.06, 0.09):
        for pane in (left + 0.04, left + 0.12):
            room.front((pane, pane + 0.04), (y, y + 0.04), BACK_WALL, SKY, 1.1)


def _draw_kitchenette(room: Room, wood: Colour) -> None:
    wall = room.half_width
    along = (3.7, 5.5)
    counter_front = wall - 0.6
    cupboard_front = wall - 0.35
    room.shadow((counter_front, wall - 0.16), along)
    room.box((counter_front, wall), (0, 0.86), along, WHITE)
    room.box((wall - 0.63, wall), (0.86, 0.9), along, wood)  # the worktop
    room.level((wall - 0.5, wall - 0.1), 0.9, (3.85, 4.35), DARK)  # the hob
    room.level((cupboard_front, wall), 1.5, along, WHITE, 0.7)
    room.box((cupboard_front, wall), (1.5, 2.2), along, WHITE)
    for gap in (4.3, 4.9):  # between the doors
        room.side(counter_front, (0.02, 0.85), (gap, gap + 0.015), DARK, 3)
        room.side(cupboard_front, (1.5, 2.2), (gap, gap + 0.015), DARK, 3)
    room.side(counter_front, (0.25, 0.72), (3.77, 4.23), DARK)  # the oven


def _draw_rug_and_pictures(room: Room) -> None:
    wall = -room.half_width
    room.level((wall + 0.75, wall + 2.5), 0, (3.1, 5), RUG)
    for z in (3.6, 4.4):
        room.side(wall, (1.3, 2), (z, z + 0.6), DARK)
        room.side(wall, (1.32, 1.98), (z + 0.02, z + 0.58), WHITE)
        room.side(wall, (1.42, 1.88), (z + 0.11, z + 0.49), room.random_colour(FABRICS), 1.3)


def _draw_plant(room: Room) -> None:
    stem = -room.half_width + 1.25
    z = 5.3
    for lean, height in room.rng.uniform((-0.35, 0.7), (0.35, 1.35), (16, 2)):
        leaf = [(0, 0.3), (lean / 2 - 0.07, 0.75 * height), (lean, height), (lean / 2 + 0.07, 0.7 * height)]
        corners = [(stem + x, y, z) for x, y in smooth_curve(leaf)]
        room.polygon(corners, LEAF, light=room.rng.uniform(0.7, 1.2))
    pot = [(stem - 0.11, 0, z), (stem + 0.11, 0, z), (stem + 0.15, 0.36, z), (stem - 0.15, 0.36, z)]
    room.polygon(pot, WOODS[1])


def _draw_sofa(room: Room, fabric: Colour) -> None:
    wall = -room.half_width
    room.shadow((wall + 0.16, wall + 0.9), (3.3, 5.2))
    room.box((wall, wall + 0.9), (0.05, 0.62), (5.05, 5.2), fabric)  # the far arm
    room.box((wall, wall + 0.88), (0.05, 0.3), (3.45, 5.05), fabric)  # the base
    for z in (4.53, 3.99, 3.45):  # the cushions of seat and back
        room.box((wall + 0.2, wall + 0.92), (0.31, 0.45), (z, z + 0.51), fabric)
        room.box((wall, wall + 0.27), (0.45, 0.88), (z, z + 0.51), fabric)
    room.box((wall, wall + 0.9), (0.05, 0.62), (3.3, 3.45), fabric)  # the near arm


def _draw_coffee_table(room: Room, wood: Colour) -> None:
    left = -room.half_width + 1.35
    right = -room.half_width + 1.95
    room.shadow((left, right), (3.8, 4.6))
    for z in (4.55, 3.75):  # the legs
        for x in (left + 0.03, right - 0.06):
            room.box((x, x + 0.03), (0, 0.38), (z, z + 0.03), DARK)
    room.box((left, right), (0.38, 0.42), (3.7, 4.6), wood)
    room.box((left + 0.15, left + 0.38), (0.42, 0.45), (3.9, 4.2), FABRICS[1])  # a book
