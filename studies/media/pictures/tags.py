"""What a picture's header says, found without decoding its pixels."""

import mmap
from pathlib import Path
from typing import Any

from PIL import ExifTags, Image

Tag = ExifTags.Base

# The EXIF orientations in which the stored rows are the picture's columns.
SIDEWAYS = (5, 6, 7, 8)
WHITE_IS_ZERO = 0
# A JPEG 2000 codestream starts with these markers. The byte at this offset holds the first component's bits, less one.
START_OF_CODESTREAM = b"\xff\x4f\xff\x51"
DEPTH_OFFSET = 42


def read_tag(picture: Image.Image, tag: Tag) -> Any:
    """The first value of an EXIF or TIFF tag, or None."""
    # The base class's method, because PNG's own `getexif` would decode every pixel to look for tags behind them.
    value = Image.Image.getexif(picture).get(tag)
    if isinstance(value, tuple):
        return value[0]
    return value


def count_pages(picture: Image.Image) -> int:
    # The further pictures in a camera's JPEG are previews and depth maps.
    if picture.format == "MPO":
        return 1
    return getattr(picture, "n_frames", 1)


def upright_size(picture: Image.Image) -> tuple[int, int]:
    """The width and height once the picture is turned as its orientation tag asks."""
    # Pillow turns a TIFF itself.
    if picture.format != "TIFF" and read_tag(picture, Tag.Orientation) in SIDEWAYS:
        return picture.height, picture.width
    return picture.size


def is_deep(picture: Image.Image) -> bool:
    """Whether it is grey with more than 8 bits a pixel."""
    return picture.mode.startswith(("I", "F"))


def is_deep_colour_jpeg_2000(picture: Image.Image, file: Path) -> bool:
    """Pillow cuts such a picture to 8 bits a colour, and does not tell how many it had."""
    if picture.format != "JPEG2000" or is_deep(picture):
        return False
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        depth = data[data.find(START_OF_CODESTREAM) + DEPTH_OFFSET]
    # The highest bit is the sign.
    bits = (depth & 0x7F) + 1
    return bits > 8


def is_inverted(picture: Image.Image) -> bool:
    """Whether its lowest value is white. Pillow inverts such a picture itself if it has 8 bits or fewer."""
    return is_deep(picture) and read_tag(picture, Tag.PhotometricInterpretation) == WHITE_IS_ZERO
