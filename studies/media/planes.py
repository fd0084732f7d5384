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
HEADER = struct.Struct("<2d")
HIGHEST_CODE = 0xFFFF


def pack_plane(pixels: NDArray[Any], slope: float = 1, intercept: float = 0) -> bytes:
    """Whole numbers that span at most 16 bits stay exact. Anything else takes the nearest of 65,536 levels."""
    lowest = pixels.min()
    span = float(pixels.max()) - float(lowest)
    is_integer = pixels.dtype.kind in "iu"
    if is_integer and span <= HIGHEST_CODE:
        value_per_code = 1.0
        # Both casts may wrap around, which cancels in the difference.
        codes = pixels.astype(np.uint16) - lowest.astype(np.uint16)
    else:
        value_per_code = span / HIGHEST_CODE or 1.0
        codes = np.rint((pixels.astype(np.float64) - float(lowest)) / value_per_code).astype(np.uint16)

    differences = np.diff(codes.ravel(), prepend=np.uint16(0)).view(np.int16)
    zigzag = (differences << 1) ^ (differences >> 15)
    low_bytes = zigzag.astype(np.uint8)
    high_bytes = (zigzag >> 8).astype(np.uint8)
    header = HEADER.pack(value_per_code * slope, float(lowest) * slope + intercept)
    data = b"".join((header, low_bytes.data, high_bytes.data))
    # libdeflate writes zlib's format, and is quicker than zlib.
    return bytes(imagecodecs.deflate_encode(data, level=1))


def unpack_plane(part: bytes) -> tuple[NDArray[np.uint16], NDArray[np.float64]]:
    """The codes, row after row, and the value of each code."""
    data = zlib.decompress(part)
    slope, intercept = HEADER.unpack_from(data)
    body = np.frombuffer(data, np.uint8, offset=HEADER.size)
    low_bytes, high_bytes = body.reshape(2, -1).astype(np.uint16)
    zigzag = low_bytes | (high_bytes << 8)
    differences = (zigzag >> 1) ^ -(zigzag & 1)
    codes = np.cumsum(differences, dtype=np.uint16)
    values = np.arange(int(codes.max()) + 1) * slope + intercept
    return codes, values
