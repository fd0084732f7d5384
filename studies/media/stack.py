"""Slices on their way into parts, and the manifest that describes them. A single image is a stack of one."""

import io
import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from studies.media import planes
from studies.media.faults import check_size
from studies.media.job import Job


def window(centre: float, width: float, shape: str = "exact") -> dict[str, Any]:
    """`shape` is one of DICOM's functions (linear, exact, sigmoid), or the name of a part that holds a curve."""
    return {"centre": float(centre), "width": float(width), "shape": shape}


def window_between(low: float, high: float, shape: str = "exact") -> dict[str, Any]:
    high = high if high > low else low + 1
    return window((low + high) / 2, high - low, shape)


def bare_png(pixels: NDArray[np.uint8]) -> bytes:
    """An image made from an array has no metadata to carry along."""
    if pixels.shape[2] == 4:  # an eraser only makes pixels transparent, so a name rubbed out would still be in them
        pixels = pixels * (pixels[..., 3:] > 0)
    Image.fromarray(pixels).save(png := io.BytesIO(), "PNG", compress_level=3)
    return png.getvalue()


@dataclass
class Stack:
    job: Job
    width: int
    height: int
    count: int
    low: float = math.inf
    high: float = -math.inf
    eight_bit: bool = True
    peaks: dict[int, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_size(self.job.source.name, self.width, self.height, self.count)

    def add_grey(
        self, index: int, pixels: NDArray[Any], slope: float = 1, intercept: float = 0, padding: int | None = None
    ) -> None:
        """`padding` marks pixels outside the scan, which must not stretch the window."""
        if pixels.shape != (self.height, self.width) or not math.isfinite(slope + intercept):
            raise ValueError("its pixels do not match its header")
        if pixels.dtype.kind == "f":
            finite = np.isfinite(pixels)
            pixels = np.where(finite, pixels, pixels[finite].min() if finite.any() else 0)
        self.job.write(str(index), planes.CONTENT_TYPE, lambda: planes.pack(pixels, slope, intercept))
        scanned = pixels if padding is None else pixels[pixels != padding]
        if scanned.size:
            ends = [float(end) * slope + intercept for end in (scanned.min(), scanned.max())]
            self.low, self.high = min(self.low, *ends), max(self.high, *ends)
            self.peaks[index] = float(f"{max(ends):.5g}")
        self.eight_bit &= pixels.dtype == np.uint8 and (slope, intercept) == (1, 0)

    def add_colour(self, index: int, pixels: NDArray[np.uint8]) -> None:
        """RGB or RGBA."""
        if pixels.shape[:2] != (self.height, self.width):
            raise ValueError("its pixels do not match its header")
        self.job.write(str(index), "image/png", lambda: bare_png(pixels))

    def manifest(self, windows: list[dict[str, Any]] | None = None, **details: Any) -> dict[str, Any]:
        """Readers start in the first window: the file's own if it has one, else the whole range of values."""
        whole = (0, 255) if self.eight_bit or self.low > self.high else (self.low, self.high)
        if self.count > 1 and self.peaks:  # for a heat map or mask, these say which slices have something to show
            details["peaks"] = [self.peaks.get(index, 0) for index in range(self.count)]
        return {
            "kind": "series" if self.count > 1 else "image",
            "width": self.width,
            "height": self.height,
            "count": self.count,
            "windows": [*(windows or []), window_between(*whole)],
            **{name: value for name, value in details.items() if value},
        }
