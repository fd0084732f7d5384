"""Draws a prepared medium as readers first see it. The viewer's `tone.js` does the same sums in the browser."""

import io
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from studies.media import clips, planes
from studies.media.capabilities import capabilities_of
from studies.media.manifest import Manifest

# Returns the bytes of the part with this name.
PartReader = Callable[[str], bytes]


def render(manifest: Manifest, folder: Path, index: int = 0) -> Image.Image:
    """One slice or frame at its own size, stretched only to make its pixels square."""
    if capabilities_of(manifest).has_stills:
        return render_still(manifest, lambda part: (folder / part).read_bytes(), index)
    return render_video_frame(folder / manifest["video"], index)


def render_video_frame(video: Path, index: int) -> Image.Image:
    one_frame = ("-vf", f"select=eq(n\\,{index}),scale=flags={clips.EXACT_SCALING}", "-frames:v", "1")
    png = clips.run_program("ffmpeg", video, *one_frame, "-c:v", "png", "-f", "image2pipe", "-")
    return Image.open(io.BytesIO(png))


def render_still(manifest: Manifest, read_part: PartReader, index: int) -> Image.Image:
    width = manifest["width"]
    height = manifest["height"]
    part = read_part(str(index))
    if manifest["parts"][str(index)] == planes.CONTENT_TYPE:
        codes, values = planes.unpack_plane(part)
        grey_of_code = apply_first_window(values, manifest, read_part)
        picture = Image.fromarray(grey_of_code[codes].reshape(height, width))
    else:
        colours = Image.open(io.BytesIO(part)).convert("RGBA")
        paper = Image.new("RGBA", colours.size, "white")
        picture = Image.alpha_composite(paper, colours).convert("RGB")

    aspect = manifest.get("aspect", 1)
    stretched_width = round(width / min(aspect, 1))
    stretched_height = round(height * max(aspect, 1))
    return picture.resize((stretched_width, stretched_height), Image.Resampling.BILINEAR)


def apply_first_window(values: NDArray[np.float64], manifest: Manifest, read_part: PartReader) -> NDArray[np.uint8]:
    """The grey of each value: the VOI functions of DICOM PS3.3 C.11.2, then the inversion that MONOCHROME1 asks for."""
    window = manifest["windows"][0]
    centre = window["centre"]
    width = window["width"]
    shape = window["shape"]
    if shape == "linear":
        centre -= 0.5
        width = max(width - 1, 1e-9)

    # A shade runs from 0 for black to 1 for white.
    offsets = (values - centre) / width
    shades = sigmoid(offsets) if shape == "sigmoid" else ramp(offsets)
    if shape in manifest["parts"]:
        curve_codes, curve_values = planes.unpack_plane(read_part(shape))
        entries = np.rint(shades * (len(curve_codes) - 1)).astype(int)
        shades = curve_values[curve_codes[entries]]
    if manifest.get("inverted"):
        shades = 1 - shades
    greys: NDArray[np.uint8] = np.rint(255 * shades).astype(np.uint8)
    return greys


def ramp(offsets: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.clip(offsets + 0.5, 0, 1)


def sigmoid(offsets: NDArray[np.float64]) -> NDArray[np.float64]:
    """DICOM's 1 / (1 + exp(−4 × offset)), in a form that cannot overflow."""
    shades: NDArray[np.float64] = (1 + np.tanh(2 * offsets)) / 2
    return shades
