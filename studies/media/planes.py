"""The form in which grey pixels travel: exact, at 16 bits, and unpacked by the browser's own zlib.

A canvas would read a 16-bit PNG as 8 bits, so a plane is our own zlib stream of

    slope, intercept    two little-endian doubles; a pixel's value is code × slope + intercept
    low bytes           of each code's difference from the code before it, zigzagged (0, −1, 1, −2 … as 0, 1, 2, 3 …)
    high bytes          of the same; nearly all zero, which is why they stand apart

The viewer's `unpack.js` is the other end.
"""

import struct
import zlib
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray

CONTENT_TYPE = "application/octet-stream"
SCALE = struct.Struct("<2d")
TOP = 0xFFFF


def pack(pixels: NDArray[Any], slope: float = 1, intercept: float = 0) -> bytes:
    """Whole numbers that span at most 16 bits stay exact. Anything else takes the nearest of 65,536 levels."""
    lowest = pixels.min()
    low, span = float(lowest), float(pixels.max()) - float(lowest)
    if pixels.dtype.kind in "iu" and span <= TOP:
        step, codes = 1.0, pixels.astype(np.uint16) - lowest.astype(np.uint16)  # any wrapping around cancels
    else:
        step = span / TOP or 1.0
        codes = np.rint((pixels.astype(np.float64) - low) / step).astype(np.uint16)
    differences = np.diff(codes.ravel(), prepend=np.uint16(0)).view(np.int16)
    zigzag = (differences << 1) ^ (differences >> 15)
    head = SCALE.pack(step * slope, low * slope + intercept)
    data = b"".join((head, zigzag.astype(np.uint8).data, (zigzag >> 8).astype(np.uint8).data))
    return bytes(imagecodecs.deflate_encode(data, level=1))  # libdeflate writes zlib's format, and is quicker


def unpack(part: bytes) -> tuple[NDArray[np.uint16], NDArray[np.float64]]:
    """The codes, row after row, and the value of each code."""
    data = zlib.decompress(part)
    slope, intercept = SCALE.unpack_from(data)
    low, high = np.frombuffer(data, np.uint8, offset=SCALE.size).reshape(2, -1).astype(np.uint16)
    zigzag = low | high << 8
    codes = np.cumsum((zigzag >> 1) ^ -(zigzag & 1), dtype=np.uint16)
    return codes, np.arange(int(codes.max()) + 1) * slope + intercept
