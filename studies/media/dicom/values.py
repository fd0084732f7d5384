"""What a grey frame's stored pixels stand for: values that a window applies to, or padding."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset
from pydicom.pixels.processing import apply_modality_lut

from studies.media.dicom.headers import modality_lut_is_for_display, read_rescale
from studies.media.stack import Mask


def apply_modality_table(pixels: NDArray[Any], dataset: Dataset, frame: int) -> tuple[NDArray[Any], float, float]:
    """The pixels after any look-up table, with the slope and the intercept that then turn them into values."""
    if dataset.get("ModalityLUTSequence") and modality_lut_is_for_display(dataset):
        return apply_modality_lut(pixels.astype(np.int32), dataset), 1, 0
    if dataset.BitsAllocated == 1:
        return pixels * np.uint8(255), 1, 0
    slope, intercept = read_rescale(dataset, frame)
    return pixels, slope, intercept


def to_values(pixels: NDArray[Any], dataset: Dataset, frame: int) -> NDArray[np.float64]:
    pixels, slope, intercept = apply_modality_table(pixels, dataset, frame)
    return pixels.astype(np.float64) * slope + intercept


def find_scanned(pixels: NDArray[Any], dataset: Dataset) -> Mask | None:
    """False for each pixel that is padding, or None if the file declares no padding."""
    one_end = read_padding(dataset, "PixelPaddingValue")
    if one_end is None:
        return None
    other_end = read_padding(dataset, "PixelPaddingRangeLimit")
    if other_end is None:
        other_end = one_end
    return (pixels < min(one_end, other_end)) | (pixels > max(one_end, other_end))


def read_padding(dataset: Dataset, keyword: str) -> int | None:
    value = dataset.get(keyword)
    if not isinstance(value, int):
        return None
    # Some writers store it unsigned although the pixels are signed: 63536 for −2000.
    if value >= 0x8000 and dataset.get("PixelRepresentation") == 1:
        return value - 0x10000
    return value
