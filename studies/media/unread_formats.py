"""Names the formats that researchers often bring and that are not read, so that a sound file is not called damaged."""

import re
import zlib
from pathlib import Path

from studies.media.faults import MediaError

AS_SLICES = "Export it as DICOM, or as a folder with a PNG or TIFF for each slice."
# The start of a file, what such a file is, and what to do about it.
UNREAD_FORMATS = (
    (rb".{344}n[+i]1\x00|.{4}n[+i]2\x00", "a NIfTI volume", AS_SLICES),
    (rb"NRRD000", "an NRRD volume", AS_SLICES),
    (rb"ObjectType ?= ?Image", "a MetaImage volume", AS_SLICES),
    (rb"\x93NUMPY", "a NumPy array (.npy)", "Save it as TIFF, which can hold floats and several slices."),
    (rb"(RIFF|RF64)....WAVE", "WAV sound", "Readers can be shown only images and silent clips."),
)
GZIP_START = b"\x1f\x8b"
HEAD_BYTES = 4096


def refuse_unread_format(file: Path, name: str) -> None:
    head = read_head(file)
    for signature, kind, remedy in UNREAD_FORMATS:
        if re.match(signature, head, re.DOTALL):
            raise MediaError(f"{name} is {kind}, a format that is not read. {remedy}")


def read_head(file: Path) -> bytes:
    """The first bytes, unpacked if the file is compressed, as `.nii.gz` is."""
    with file.open("rb") as stream:
        head = stream.read(HEAD_BYTES)
    if not head.startswith(GZIP_START):
        return head
    # The 16 tells zlib to expect gzip's header.
    return zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(head, HEAD_BYTES)
