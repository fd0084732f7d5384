"""Takes the metadata out of a JPEG without compressing it again."""

import io
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

# A marker is 0xFF and a code. Stuffed bytes (0x00), restart markers and padding belong to the compressed data.
MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
# The codes of the frames, tables and scans that every browser reads.
BASIC_SEGMENTS = b"\xc0\xc1\xc2\xc4\xda\xdb\xdd"
# Adobe's segment of 14 bytes says whether the colours are RGB or YCbCr.
ADOBE_SEGMENT = b"\xff\xee\x00\x0eAdobe"
FIRST_METADATA_CODE = 0xE0
END_OF_IMAGE = b"\xff\xd9"


def jpeg_without_metadata(file: Path, pixels: NDArray[np.uint8]) -> bytes | None:
    """The file without its metadata or whatever follows its end. None if a browser would then not show `pixels`."""
    data = file.read_bytes()
    start_of_image = data[:2]
    kept = [start_of_image]
    position = len(start_of_image)
    while marker := MARKER.search(data, position):
        start = marker.start()
        # Between one segment and the next lies the compressed data.
        kept.append(data[position:start])
        if marker.group() == END_OF_IMAGE:
            break

        code = data[start + 1]
        length = int.from_bytes(data[start + 2 : start + 4])
        position = start + 2 + length
        if code in BASIC_SEGMENTS or data.startswith(ADOBE_SEGMENT, start):
            kept.append(data[start:position])
        elif code < FIRST_METADATA_CODE:
            # It uses lossless or arithmetic coding.
            return None
    kept.append(END_OF_IMAGE)

    stripped = b"".join(kept)
    shown = np.asarray(Image.open(io.BytesIO(stripped)))
    if not np.array_equal(shown, pixels):
        return None
    return stripped
