"""The windows that a file states, without the free text that names them."""

from functools import partial
from typing import Any

import numpy as np
from pydicom import Dataset

from studies.media import planes
from studies.media.dicom.headers import GREYS, group, numbers, rescale
from studies.media.job import Job
from studies.media.stack import window, window_between

SHAPES = {"LINEAR_EXACT": "exact", "SIGMOID": "sigmoid"}
MOST = 8


def stated(job: Job, dataset: Dataset, frame: int) -> list[dict[str, Any]]:
    """Look-up tables first, as pydicom prefers them, then centres and widths. Writes each table as a part."""
    if dataset.PhotometricInterpretation not in GREYS:
        return []
    voi = group(dataset, frame, "FrameVOILUTSequence")
    windows = []
    tables = [table for table in voi.get("VOILUTSequence") or [] if table.get("LUTData")]
    for index, table in enumerate(tables[:MOST]):
        count, first, bits = table.LUTDescriptor
        count = count or 0x10000
        if first >= 0x8000 and rescale(dataset, frame)[1] < 0:  # implicit VR does not say that this number is signed
            first -= 0x10000
        entries = table.LUTData
        if isinstance(entries, bytes):
            word = "<u2" if dataset.original_encoding[1] else ">u2"
            entries = np.frombuffer(entries, word if len(entries) >= 2 * count else "u1")
        curve = np.asarray(entries, np.uint16)[:count]
        if len(curve) < count or not 8 <= bits <= 16:
            raise ValueError("its VOI look-up table does not match its description")
        # Writers both overstate and understate the depth. Workstations go by the entries.
        top = 2 ** max(int(curve.max()).bit_length(), 8) - 1
        job.write(f"curve{index}", planes.CONTENT_TYPE, partial(planes.pack, curve, 1 / top))
        windows.append(window_between(first, first + count - 1, f"curve{index}"))
    shape = SHAPES.get(str(voi.get("VOILUTFunction", "")).upper(), "linear")
    for centre, width in zip(numbers(voi, "WindowCenter")[:MOST], numbers(voi, "WindowWidth"), strict=False):
        if width > 0:
            windows.append(window(centre, width, "exact" if shape == "linear" and width < 1 else shape))
    return windows
