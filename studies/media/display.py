"""A prepared medium as readers first see it. The viewer's `tone.js` does the same sums in the browser."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from studies.media import clips, planes


def render(manifest: dict[str, Any], folder: Path, index: int = 0) -> Image.Image:
    """One slice or frame at its own size, stretched only to make its pixels square."""
    if manifest["kind"] == "clip":
        frame = ("-vf", f"select=eq(n\\,{index})", "-frames:v", "1", "-c:v", "png", "-f", "image2pipe", "-")
        return Image.open(io.BytesIO(clips.run("ffmpeg", folder / manifest["video"], *frame)))
    return still(manifest, lambda part: (folder / part).read_bytes(), index)


def still(manifest: dict[str, Any], read: Callable[[str], bytes], index: int) -> Image.Image:
    width, height, part = manifest["width"], manifest["height"], read(str(index))
    if manifest["parts"][str(index)] == planes.CONTENT_TYPE:
        codes, values = planes.unpack(part)
        picture = Image.fromarray(greys(values, manifest, read)[codes].reshape(height, width))
    else:
        colours = Image.open(io.BytesIO(part)).convert("RGBA")
        picture = Image.alpha_composite(Image.new("RGBA", colours.size, "white"), colours).convert("RGB")
    aspect = manifest.get("aspect", 1)
    return picture.resize((round(width / min(aspect, 1)), round(height * max(aspect, 1))), Image.Resampling.BILINEAR)


def greys(values: Any, manifest: dict[str, Any], read: Callable[[str], bytes]) -> Any:
    """The VOI functions of DICOM PS3.3 C.11.2, then the inversion that MONOCHROME1 asks for."""
    centre, width, shape = (manifest["windows"][0][name] for name in ("centre", "width", "shape"))
    if shape == "linear":
        centre, width = centre - 0.5, max(width - 1, 1e-9)
    offset = (values - centre) / width
    shade = (1 + np.tanh(2 * offset)) / 2 if shape == "sigmoid" else np.clip(offset + 0.5, 0, 1)
    if shape in manifest["parts"]:
        curve, shades = planes.unpack(read(shape))
        shade = shades[curve[np.rint(shade * (len(curve) - 1)).astype(int)]]
    return np.rint(255 * (1 - shade if manifest.get("inverted") else shade)).astype(np.uint8)
