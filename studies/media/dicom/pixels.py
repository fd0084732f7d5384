"""From stored bytes to the values that a window applies to, or to RGB."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset, uid
from pydicom.encaps import generate_frames
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut
from pydicom.pixels.utils import iter_pixels

from studies.media.dicom.headers import GREYS, rescale
from studies.media.faults import MediaError
from studies.media.stack import Stack

END_OF_IMAGE = b"\xff\xd9"
ADOBE_YCBCR = re.compile(rb"\xff\xee\x00\x0eAdobe.{6}\x01", re.DOTALL)

# One decoder for each compression, so that what readers see does not depend on what else is installed.
PLUGINS = {
    uid.JPEGBaseline8Bit: "pillow",
    uid.JPEGExtended12Bit: "imagecodecs",
    uid.JPEGLossless: "gdcm",
    uid.JPEGLosslessSV1: "gdcm",
    uid.RLELossless: "pydicom",
    **dict.fromkeys(uid.JPEGLSTransferSyntaxes, "pyjpegls"),
    **dict.fromkeys(
        (uid.JPEG2000Lossless, uid.JPEG2000, uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K), "pylibjpeg"
    ),
    **dict.fromkeys(uid.UncompressedTransferSyntaxes, ""),
}
get_decoder(uid.JPEGExtended12Bit).add_plugin("imagecodecs", ("studies.media.dicom.jpeg12", "decode"))


def decode(name: str, dataset: Dataset) -> Iterator[NDArray[Any]]:
    """Frame after frame, so that a long file never lies decoded in memory."""
    syntax = dataset.file_meta.TransferSyntaxUID
    if syntax not in PLUGINS:
        raise MediaError(f"{name} uses a compression that cannot be read ({syntax.name}). Export it uncompressed.")
    if not any(keyword in dataset for keyword in ("PixelData", "FloatPixelData", "DoubleFloatPixelData")):
        raise MediaError(f"{name} has a header but no pixels: it may be cut short. Export it again.")
    if not syntax.is_encapsulated or syntax == uid.RLELossless:
        _refuse_shifted(name, dataset, PLUGINS[syntax])
        return iter_pixels(dataset, decoding_plugin=PLUGINS[syntax])
    # JPEG decoders fill in what is missing without a word.
    frames = generate_frames(dataset.PixelData, number_of_frames=int(dataset.get("NumberOfFrames") or 1))
    if not all(END_OF_IMAGE in frame for frame in frames):
        raise MediaError(f"{name} is cut short: part of the image is missing. Export it again.")
    # Pillow makes RGB of a JPEG with Adobe's marker, which pydicom would then convert a second time.
    converted = syntax == uid.JPEGBaseline8Bit and bool(ADOBE_YCBCR.search(dataset.PixelData))
    # The decoders interleave colours, whatever the header says of planes.
    return iter_pixels(dataset, decoding_plugin=PLUGINS[syntax], raw=converted, planar_configuration=0)


def _refuse_shifted(name: str, dataset: Dataset, plugin: str) -> None:
    """The decoder keeps a word's low bits. Some old files use its high ones, and more only say that they do."""
    if (bits := (dataset.get("HighBit") or 0) + 1) > dataset.get("BitsStored", bits):
        low = iter_pixels(dataset, decoding_plugin=plugin)
        whole = iter_pixels(dataset, decoding_plugin=plugin, bits_stored=bits)
        if not all(map(np.array_equal, low, whole)):
            raise MediaError(f"{name} keeps its values in the high bits of each word. Export it again from a PACS.")


def add(stack: Stack, index: int, pixels: NDArray[Any], dataset: Dataset, frame: int) -> None:
    if dataset.PhotometricInterpretation not in GREYS:
        stack.add_colour(index, rgb(pixels, dataset))
    elif dataset.get("ModalityLUTSequence"):
        stack.add_grey(index, apply_modality_lut(pixels.astype(np.int32), dataset))
    elif dataset.BitsAllocated == 1:
        stack.add_grey(index, pixels * np.uint8(255))
    else:
        padding = dataset.get("PixelPaddingValue")
        stack.add_grey(index, pixels, *rescale(dataset, frame), padding if isinstance(padding, int) else None)


def rgb(pixels: NDArray[Any], dataset: Dataset) -> NDArray[np.uint8]:
    bits = dataset.BitsStored
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        pixels = apply_color_lut(pixels, dataset)[..., :3]
        # Writers keep 8-bit entries in either half of a 16-bit word, whatever depth they declare.
        count, first, _ = dataset.RedPaletteColorLookupTableDescriptor
        bits = 16 if apply_color_lut(np.arange(first, first + (count or 0x10000)), dataset).max() > 255 else 8
    return np.asarray(pixels >> max(bits - 8, 0)).astype(np.uint8)
