"""What is refused, and the limits past which it is."""

MAX_SIDE = 32_000
MAX_PIXELS = 100_000_000
MAX_SLICES = 5_000
MAX_SERIES_PIXELS = 600_000_000
MAX_FILE_BYTES = 4 * 1024**3
MAX_CLIP_SECONDS = 1_800
MAX_CLIP_PIXELS = 4096 * 2304
MAX_DECODING_SECONDS = 120
# The remedy of a warning. The console knows stored warnings by it, and shows a remedy of its own.
LOOK_AT_A_PREVIEW = "Check it with `preview`."


class MediaError(Exception):
    """A medium cannot be shown rightly. Each argument is a sentence that names a file and a remedy."""


def check_size(name: str, width: int, height: int, slices: int = 1) -> None:
    """Refuse by what a header declares, before any memory is spent on pixels."""
    if min(width, height, slices) < 1:
        raise MediaError(f"{name} holds no pixels. Export it again.")
    pixels = width * height
    size = f"{width:,} × {height:,} pixels"
    if max(width, height) > MAX_SIDE or pixels > MAX_PIXELS:
        raise MediaError(
            f"{name} is {size}; the limit is {MAX_PIXELS:,} pixels, and {MAX_SIDE:,} a side. Crop it or scale it down."
        )
    if slices > MAX_SLICES or pixels * slices > MAX_SERIES_PIXELS:
        raise MediaError(
            f"{name} has {slices:,} slices of {size}; the limit is {MAX_SLICES:,} slices, and "
            f"{MAX_SERIES_PIXELS:,} pixels in all. Keep only the slices that readers need."
        )
