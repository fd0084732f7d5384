"""The windows that a file states, without the free text that names them."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset

from studies.media import planes
from studies.media.dicom.headers import functional_group, is_shown_grey, read_numbers, read_rescale
from studies.media.dicom.values import to_values
from studies.media.faults import LOOK_AT_A_PREVIEW
from studies.media.job import Job
from studies.media.manifest import Window, make_window, window_between
from studies.media.stack import Stack

# Our name for each VOI LUT Function. Any other is "linear".
SHAPES = {"LINEAR_EXACT": "exact", "SIGMOID": "sigmoid"}
# At most this many look-up tables are kept, and as many centres and widths.
MAX_WINDOWS = 8
# Values that fill less of a window than this differ by two greys at most.
MIN_SHARE_OF_WINDOW = 2 / 255
# A slice with more distinct values than this is no mask, so it should show more than black and white.
MAX_VALUES_OF_MASK = 16
MAX_SAMPLES_A_SIDE = 128


def read_windows(job: Job, dataset: Dataset, frame: int) -> list[Window]:
    """Look-up tables first, as pydicom prefers them, then centres and widths. Writes each table as a part."""
    if not is_shown_grey(dataset):
        return []
    voi = functional_group(dataset, frame, "FrameVOILUTSequence")
    tables = [table for table in voi.get("VOILUTSequence") or [] if table.get("LUTData")]
    windows = []
    for index, table in enumerate(tables[:MAX_WINDOWS]):
        windows.append(write_curve(job, f"curve{index}", table, dataset, frame))
    return windows + read_centres_and_widths(voi)


def write_curve(job: Job, part: str, table: Dataset, dataset: Dataset, frame: int) -> Window:
    """Write a VOI look-up table as a part with values from 0 to 1, and return the window that uses it."""
    count, first, bits = table.LUTDescriptor
    # A count of 0 stands for 65,536.
    count = count or 0x10000
    if first >= 0x8000:
        # Implicit VR does not say whether this number is signed. It is if the values can be negative.
        _slope, intercept = read_rescale(dataset, frame)
        if intercept < 0:
            first -= 0x10000

    curve = read_entries(table, count, dataset)
    if len(curve) < count or not 8 <= bits <= 16:
        raise ValueError("its VOI look-up table does not match its description")
    # Writers both overstate and understate the depth. Workstations go by the entries.
    bits_used = max(int(curve.max()).bit_length(), 8)
    white = 2**bits_used - 1
    job.write_part(part, planes.CONTENT_TYPE, lambda: planes.pack_plane(curve, slope=1 / white))
    return window_between(first, first + count - 1, shape=part)


def read_entries(table: Dataset, count: int, dataset: Dataset) -> NDArray[np.uint16]:
    entries: Any = table.LUTData
    if isinstance(entries, bytes):
        _is_implicit, is_little_endian = dataset.original_encoding
        if len(entries) < 2 * count:
            entry_type = "u1"
        elif is_little_endian:
            entry_type = "<u2"
        else:
            entry_type = ">u2"
        entries = np.frombuffer(entries, entry_type)
    return np.asarray(entries, np.uint16)[:count]


def read_centres_and_widths(voi: Dataset) -> list[Window]:
    function = str(voi.get("VOILUTFunction", "")).upper()
    stated_shape = SHAPES.get(function, "linear")
    centres = read_numbers(voi, "WindowCenter")[:MAX_WINDOWS]
    widths = read_numbers(voi, "WindowWidth")
    windows = []
    for centre, width in zip(centres, widths, strict=False):
        if width <= 0:
            continue
        shape = stated_shape
        # The linear function is defined only for widths of 1 or more.
        if shape == "linear" and width < 1:
            shape = "exact"
        windows.append(make_window(centre, width, shape))
    return windows


def sample_values(pixels: NDArray[Any], dataset: Dataset, frame: int) -> NDArray[np.float64]:
    """The distinct values on a coarse grid over a grey frame."""
    stride = 1 + max(pixels.shape) // MAX_SAMPLES_A_SIDE
    return to_values(np.unique(pixels[::stride, ::stride]), dataset, frame)


def drop_blank_windows(windows: list[Window], stack: Stack, sample: NDArray[np.float64], file: Path) -> list[Window]:
    """If the first window hides the image, keep only those that show it, or else one over all its values."""
    has_contrast = stack.highest > stack.lowest
    if not windows or not has_contrast or not is_blank(windows[0], stack, sample):
        return windows
    stack.job.warn(file, f"would be blank in its own window, so it opens in another. {LOOK_AT_A_PREVIEW}")
    showing = [window for window in windows if not is_blank(window, stack, sample)]
    return showing or [window_between(stack.lowest, stack.highest)]


def is_blank(window: Window, stack: Stack, sample: NDArray[np.float64]) -> bool:
    """Whether the window shows one flat shade, or only a white silhouette on black."""
    width = window["width"]
    # A sigmoid goes on rising beyond its width.
    reach = 1.5 * width if window["shape"] == "sigmoid" else width / 2
    black = window["centre"] - reach
    white = window["centre"] + reach
    if stack.highest <= black or stack.lowest >= white:
        return True
    # A look-up table may be steep just where the values are.
    if not window["shape"].startswith("curve") and stack.highest - stack.lowest < MIN_SHARE_OF_WINDOW * width:
        return True

    # A width of 1 is DICOM's way to ask for black and white alone.
    if width == 1 or len(sample) <= MAX_VALUES_OF_MASK:
        return False
    is_black = sample <= black
    is_white = sample >= white
    return bool(is_black.any() and is_white.any() and (is_black | is_white).all())
