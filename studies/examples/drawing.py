"""What the drawings share: seeds, curves, textures and heat maps. Sizes and points are (x, y), in pixels.

A field is an array with one value for each pixel. A mask is a field between 0 and 1 that says how much of each pixel
something covers.
"""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFilter

Field = NDArray[np.float32]
Points = NDArray[np.float64]
Size = tuple[int, int]
Point = tuple[float, float]


def seeded_rng(*key: object) -> np.random.Generator:
    """Each picture has a generator of its own, so a shortened copy draws the same pictures as the whole study."""
    seed = zlib.crc32(repr(key).encode())
    return np.random.default_rng(seed)


def smooth_curve(points: ArrayLike, closed: bool = True) -> Points:
    """A smooth line along the points, by Chaikin's corner cutting. A point given twice stays a corner."""
    line = np.asarray(points, dtype=np.float64)
    for _ in range(3):
        following = np.roll(line, -1, axis=0)
        at_one_quarter = 0.75 * line + 0.25 * following
        at_three_quarters = 0.25 * line + 0.75 * following
        cut = np.stack([at_one_quarter, at_three_quarters], axis=1).reshape(-1, 2)
        if not closed:
            # An open line keeps its ends, and has no edge from its last point back to its first.
            cut = np.vstack([line[:1], cut[:-2], line[-1:]])
        line = cut
    return line


def band_outline(line: Points, width: float) -> Points:
    """The outline of a band along a line, with rounded ends."""
    heading = np.gradient(line, axis=0)
    step_length = np.hypot(*heading.T)
    travelled = np.cumsum(step_length)
    from_nearer_end = np.minimum(travelled - travelled[0], travelled[-1] - travelled)
    half_width = width / 2 * np.sqrt(np.clip(from_nearer_end / width, 0.15, 1))
    perpendicular = heading[:, ::-1] * (1, -1)
    to_edge = perpendicular * (half_width / step_length)[:, None]
    one_side = line + to_edge
    other_side = line - to_edge
    return np.vstack([one_side, other_side[::-1]])


def rotation_matrix(angle: float) -> Points:
    """The matrix for which `points @ rotation_matrix(angle)` turns clockwise on screen."""
    cosine = np.cos(angle)
    sine = np.sin(angle)
    return np.array([[cosine, sine], [-sine, cosine]])


def transform_image(image: Image.Image, size: Size, matrix: Points, offset: Points) -> Image.Image:
    """A new image, whose pixel `p` shows the given one at `p @ matrix + offset`."""
    coefficients = np.column_stack([matrix.T, offset]).ravel().tolist()
    return image.transform(size, Image.Transform.AFFINE, coefficients, Image.Resampling.BILINEAR)


def transform_point(point: Points, matrix: Points, offset: Points) -> Points:
    """Where a point of the given image lies in the result of `transform_image`."""
    return np.asarray((point - offset) @ np.linalg.inv(matrix))


def pixel_axes(size: Size) -> tuple[Field, Field]:
    """A row of x and a column of y, which broadcast to the picture."""
    width, height = size
    x = np.arange(width, dtype=np.float32)
    y = np.arange(height, dtype=np.float32)
    return x[None, :], y[:, None]


def resize_field(field: ArrayLike, size: Size) -> Field:
    image = Image.fromarray(np.asarray(field, dtype=np.float32))
    return np.array(image.resize(size, Image.Resampling.BICUBIC))


def smooth_noise(rng: np.random.Generator, size: Size, grain: float, tall: float = 1) -> Field:
    """Noise of about unit spread, with features `grain` wide and `tall` times as high."""
    width, height = size
    rows = int(height / grain / tall) + 2
    columns = int(width / grain) + 2
    return resize_field(rng.standard_normal((rows, columns), np.float32), size)


def gaussian_hill(size: Size, centre: Sequence[float] | Points, radii: Point) -> Field:
    """A field that is 1 at the centre. The radii are its standard deviations."""
    x, y = pixel_axes(size)
    across = (x - float(centre[0])) / float(radii[0])
    down = (y - float(centre[1])) / float(radii[1])
    hill = np.exp(-(across**2) / 2) * np.exp(-(down**2) / 2)
    return np.asarray(hill, dtype=np.float32)


def soft_step(field: ArrayLike, width: float = 1) -> Field:
    """0 where the field is negative and 1 where it is positive, with a soft edge about `width` to each side."""
    scaled = np.asarray(field, dtype=np.float32) / np.float32(width)
    return np.asarray(0.5 + 0.5 * np.tanh(scaled))


def draw_mask(size: Size, *lines: Points, width: int = 0, blur: float = 1) -> Field:
    """1 inside the outlines or, given a width, along them."""
    image = Image.new("L", size)
    pen = ImageDraw.Draw(image)
    for line in lines:
        coordinates = line.ravel().tolist()
        if width:
            pen.line(coordinates, fill=255, width=width)
        else:
            pen.polygon(coordinates, fill=255)
    blurred = image.filter(ImageFilter.GaussianBlur(blur))
    return np.asarray(blurred, dtype=np.float32) / np.float32(255)


def to_image(field: ArrayLike) -> Image.Image:
    """A grey or RGB image from values between 0 and 1."""
    levels = np.clip(field, 0, 1) * 255
    return Image.fromarray(levels.astype(np.uint8))


def draw_heat_map(
    rng: np.random.Generator, size: Size, foci: Sequence[tuple[Points, float]], radius: float
) -> Image.Image:
    """A map with the coarse, blotchy look of Grad-CAM. Each focus is a centre and a strength up to 1."""
    shrink = radius / 3
    coarse_size = (round(size[0] / shrink), round(size[1] / shrink))
    hills = []
    for centre, strength in foci:
        hills.append(strength * gaussian_hill(coarse_size, centre / shrink - 0.5, (3.4, 2.8)))
    blotches = 0.92 + 0.09 * smooth_noise(rng, coarse_size, 2.5)
    return to_image(sum(hills) * blotches).resize(size, Image.Resampling.BICUBIC)


def save_image(image: Image.Image, folder: Path, name: str) -> str:
    """Save under the study's `media`, and return the path as the case table gives it."""
    path = f"media/{name}"
    (folder / path).parent.mkdir(exist_ok=True)
    image.save(folder / path, quality=93, compress_level=2)
    return path
