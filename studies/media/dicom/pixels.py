"""Decodes DICOM pixels: grey ones to the values that a window applies to, and coloured ones to RGB."""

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

from studies.media.dicom.headers import GREY_MODELS, count_frames, read_rescale
from studies.media.faults import MediaError
from studies.media.stack import Stack

PIXEL_KEYWORDS = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")
JPEG_2000_SYNTAXES = (uid.JPEG2000Lossless, uid.JPEG2000, uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K)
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
    **dict.fromkeys(JPEG_2000_SYNTAXES, "pylibjpeg"),
    **dict.fromkeys(uid.UncompressedTransferSyntaxes, ""),
}
get_decoder(uid.JPEGExtended12Bit).add_plugin("imagecodecs", ("studies.media.dicom.jpeg12", "decode"))


def decode_frames(name: str, dataset: Dataset) -> Iterator[NDArray[Any]]:
    """Frame after frame, so that a long file never lies decoded in memory."""
    syntax = dataset.file_meta.TransferSyntaxUID
    if syntax not in PLUGINS:
        raise MediaError(f"{name} uses a compression that cannot be read ({syntax.name}). Export it uncompressed.")
    if not any(keyword in dataset for keyword in PIXEL_KEYWORDS):
        raise MediaError(f"{name} has a header but no pixels: it may be cut short. Export it again.")
    plugin = PLUGINS[syntax]
    if not syntax.is_encapsulated or syntax == uid.RLELossless:
        refuse_values_in_high_bits(name, dataset, plugin)
        return iter_pixels(dataset, decoding_plugin=plugin)

    refuse_truncated_jpeg(name, dataset)
    # Pillow makes RGB of a JPEG with Adobe's marker, which pydicom would then convert a second time.
    already_rgb = syntax == uid.JPEGBaseline8Bit and bool(ADOBE_YCBCR.search(dataset.PixelData))
    # The decoders interleave colours, whatever the header says of planes.
    return iter_pixels(dataset, decoding_plugin=plugin, raw=already_rgb, planar_configuration=0)


def refuse_truncated_jpeg(name: str, dataset: Dataset) -> None:
    """JPEG decoders fill in what is missing without a word."""
    for frame in generate_frames(dataset.PixelData, number_of_frames=count_frames(dataset)):
        if END_OF_IMAGE not in frame:
            raise MediaError(f"{name} is cut short: part of the image is missing. Export it again.")


def refuse_values_in_high_bits(name: str, dataset: Dataset, plugin: str) -> None:
    """The decoder keeps only the low bits of each word, and some old files use the high ones.

    More files merely say that they do, so the pixels decide: they must be the same with and without the high bits.
    """
    bits_used = (dataset.get("HighBit") or 0) + 1
    if bits_used > dataset.get("BitsStored", bits_used):
        with_low_bits = iter_pixels(dataset, decoding_plugin=plugin)
        with_all_bits = iter_pixels(dataset, decoding_plugin=plugin, bits_stored=bits_used)
        if not all(map(np.array_equal, with_low_bits, with_all_bits)):
            raise MediaError(f"{name} keeps its values in the high bits of each word. Export it again from a PACS.")


def add_frame(stack: Stack, index: int, pixels: NDArray[Any], dataset: Dataset, frame: int) -> None:
    """`index` is the frame's place in the stack, and `frame` its place in the file."""
    if dataset.PhotometricInterpretation not in GREY_MODELS:
        stack.add_colour(index, convert_to_rgb(pixels, dataset))
    elif dataset.get("ModalityLUTSequence"):
        values = apply_modality_lut(pixels.astype(np.int32), dataset)
        stack.add_grey(index, values)
    elif dataset.BitsAllocated == 1:
        stack.add_grey(index, pixels * np.uint8(255))
    else:
        padding = dataset.get("PixelPaddingValue")
        if not isinstance(padding, int):
            padding = None
        slope, intercept = read_rescale(dataset, frame)
        stack.add_grey(index, pixels, slope, intercept, padding)


def convert_to_rgb(pixels: NDArray[Any], dataset: Dataset) -> NDArray[np.uint8]:
    """Keeps the upper 8 bits of each colour."""
    bits = dataset.BitsStored
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        pixels = apply_color_lut(pixels, dataset)[..., :3]
        bits = palette_bits(dataset)
    extra_bits = max(bits - 8, 0)
    return np.asarray(pixels >> extra_bits).astype(np.uint8)


def palette_bits(dataset: Dataset) -> int:
    """Go by the entries: writers keep 8-bit ones in either half of a 16-bit word, whatever depth they declare."""
    count, first, _declared_bits = dataset.RedPaletteColorLookupTableDescriptor
    # A count of 0 stands for 65,536.
    count = count or 0x10000
    entries = apply_color_lut(np.arange(first, first + count), dataset)
    if entries.max() > 255:
        return 16
    return 8
