"""Adds a decoded frame to a stack as a workstation would show it: grey or in sRGB, and behind its shutters."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms
from pydicom import Dataset
from pydicom.pixels.processing import apply_color_lut

from studies.media.dicom.headers import functional_group, has_supplemental_palette, is_inverted
from studies.media.dicom.shutters import find_opening
from studies.media.dicom.slices import Slice
from studies.media.dicom.values import apply_modality_table, find_scanned, to_values
from studies.media.dicom.windows import read_centres_and_widths
from studies.media.display import apply_first_window
from studies.media.faults import LOOK_AT_A_PREVIEW
from studies.media.job import Job
from studies.media.manifest import window_between
from studies.media.pictures.pixels import convert_to_srgb
from studies.media.stack import DEEP_COLOUR, Mask, Stack


def add_frame(stack: Stack, index: int, pixels: NDArray[Any], dataset: Dataset, image: Slice) -> None:
    """`index` is the frame's place in the stack."""
    opening = find_opening(stack.job, dataset, image)
    if not image.colour:
        add_grey_frame(stack, index, pixels, dataset, image, opening)
        return
    colours = convert_to_rgb(stack.job, pixels, dataset, image)
    colours = apply_colour_profile(stack.job, colours, dataset, image)
    if opening is not None:
        colours = colours * opening[..., None]
    stack.add_colour(index, colours)


def add_grey_frame(
    stack: Stack, index: int, pixels: NDArray[Any], dataset: Dataset, image: Slice, opening: Mask | None
) -> None:
    scanned = find_scanned(pixels, dataset)
    bits = dataset.get("BitsStored") or 8 * pixels.itemsize
    if dataset.BitsAllocated == 8 and bits < 8 and not dataset.get("ModalityLUTSequence"):
        stack.white = 2**bits - 1
    pixels, slope, intercept = apply_modality_table(pixels, dataset, image.frame)
    if opening is not None:
        # The pixels are overwritten, so that no window can bring them back.
        highest_is_black = image.inverted != (slope < 0)
        pixels = np.where(opening, pixels, find_black(pixels[opening], bits, highest_is_black))
        scanned = opening if scanned is None else scanned & opening
    stack.add_grey(index, pixels, slope, intercept, scanned)


def find_black(visible: NDArray[Any], bits: int, highest_is_black: bool) -> Any:
    """The darkest pixel that this many bits can hold, so that a shutter does not flicker from frame to frame."""
    lowest = visible.min()
    highest = visible.max()
    if visible.dtype.kind == "u" and bits <= 16:
        lowest = 0
        highest = max(highest, min(2**bits - 1, np.iinfo(visible.dtype).max))
    elif visible.dtype.kind == "i" and bits <= 16:
        lowest = min(lowest, -(2 ** (bits - 1)))
        highest = max(highest, 2 ** (bits - 1) - 1)
    return visible.dtype.type(highest if highest_is_black else lowest)


def convert_to_rgb(job: Job, pixels: NDArray[Any], dataset: Dataset, image: Slice) -> NDArray[np.uint8]:
    """Keeps the upper 8 bits of each colour."""
    if has_supplemental_palette(dataset):
        job.warn(image.file, f"is partly coloured by a palette, so its greys are fixed. {LOOK_AT_A_PREVIEW}")
        return apply_supplemental_palette(pixels, dataset, image.frame)
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        return apply_palette(pixels, dataset)
    extra_bits = max(dataset.BitsStored - 8, 0)
    if extra_bits:
        job.warn(image.file, DEEP_COLOUR)
    return np.asarray(pixels >> extra_bits).astype(np.uint8)


def apply_palette(pixels: NDArray[Any], dataset: Dataset) -> NDArray[np.uint8]:
    """Go by the entries: writers keep 8-bit ones in either half of a 16-bit word, whatever depth they declare."""
    # pydicom refuses a palette that is marked as supplemental, so it gets the palette's own group of elements alone.
    palette = dataset.group_dataset(0x0028)
    palette.file_meta = dataset.file_meta
    count, first, _declared_bits = dataset.RedPaletteColorLookupTableDescriptor
    # A count of 0 stands for 65,536.
    count = count or 0x10000
    entries = apply_color_lut(np.arange(first, first + count), palette)
    colours = apply_color_lut(pixels, palette)[..., :3]
    if entries.max() > 255:
        colours = colours >> 8
    return np.asarray(colours).astype(np.uint8)


def apply_supplemental_palette(pixels: NDArray[Any], dataset: Dataset, frame: int) -> NDArray[np.uint8]:
    """Pixels below the palette's first entry are grey, in the frame's first window. The others take its colours."""
    _count, first, _bits = dataset.RedPaletteColorLookupTableDescriptor
    colours = apply_palette(pixels, dataset)
    is_grey = pixels < first
    if not is_grey.any():
        return colours
    values = to_values(pixels[is_grey], dataset, frame)
    windows = read_centres_and_widths(functional_group(dataset, frame, "FrameVOILUTSequence"))
    windows.append(window_between(values.min(), values.max()))
    manifest = {"windows": windows, "parts": {}, "inverted": is_inverted(dataset)}
    greys = apply_first_window(values, manifest, read_part=lambda name: b"")
    colours[is_grey] = greys[:, None]
    return colours


def apply_colour_profile(job: Job, colours: NDArray[np.uint8], dataset: Dataset, image: Slice) -> NDArray[np.uint8]:
    # A microscope states its profile for each optical path.
    holders = [dataset, *(dataset.get("OpticalPathSequence") or [])]
    profiles = [holder.ICCProfile for holder in holders if holder.get("ICCProfile")]
    if not profiles:
        return colours
    try:
        return np.asarray(convert_to_srgb(Image.fromarray(colours), profiles[0]))
    except ImageCms.PyCMSError:
        job.warn(image.file, "has a colour profile that cannot be read, so its colours are shown as stored.")
        return colours
