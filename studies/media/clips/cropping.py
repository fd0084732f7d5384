"""Finds pixels that an H.264 clip holds, but tells players not to show.

H.264 codes blocks of 16 × 16 pixels, so a clip of 1,080 rows holds 1,088, and flags say to crop the padding. Editors
use the same flags to cut off a banner without re-encoding, and the patient's name then stays in the file.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from studies.media.clips.running import FIRST_VIDEO, Probed, probe_clip, run_program

BLOCK_SIDE = 16
UNCROPPED = ("-apply_cropping", "0")
MAX_KEY_FRAMES_SEARCHED = 20
# Compression moves padding by fewer grey levels than this, and legible text stands out by more.
NOISE_LEVELS = 40
# Fewer pixels than this cannot spell anything.
MIN_PIXELS_OF_TEXT = 20


def hides_pixels(clip: Path, video: Probed) -> bool:
    """Whether the crop flags hide anything but an encoder's padding."""
    first_packet = ("-select_streams", str(video["index"]), "-read_intervals", "%+#1")
    frames = probe_clip(clip, *UNCROPPED, *first_packet, "-show_entries", "frame")["frames"]
    if not frames:
        return True
    coded_width = frames[0]["width"]
    coded_height = frames[0]["height"]
    hidden_columns = coded_width - video["width"]
    hidden_rows = coded_height - video["height"]
    if not hidden_columns and not hidden_rows:
        return False

    # Padding is narrower than a block, and lies at the right and the bottom.
    if max(hidden_columns, hidden_rows) >= BLOCK_SIDE or frames[0].get("crop_top") or frames[0].get("crop_left"):
        return True
    pixels = np.frombuffer(read_key_frames(clip, *UNCROPPED), np.uint8)
    key_frames = pixels.reshape(-1, coded_height, coded_width)
    # An older ffprobe does not say which edges are cropped. Then what is shown must be each frame's top left corner.
    if "crop_top" not in frames[0]:
        corners = key_frames[:, : video["height"], : video["width"]]
        if corners.tobytes() != read_key_frames(clip):
            return True
    for frame in key_frames:
        if has_detail_below(frame, video["height"]) or has_detail_below(frame.T, video["width"]):
            return True
    return False


def read_key_frames(clip: Path, *decoding: str) -> bytes:
    """The first few, in grey, with a byte for each pixel."""
    limit = ("-frames:v", str(MAX_KEY_FRAMES_SEARCHED), "-fps_mode", "passthrough")
    as_grey = ("-pix_fmt", "gray", "-f", "rawvideo", "-")
    return run_program("ffmpeg", clip, *FIRST_VIDEO, *limit, *as_grey, decoding=(*decoding, "-skip_frame", "nokey"))


def has_detail_below(frame: NDArray[np.uint8], visible_rows: int) -> bool:
    """Encoders pad with one shade, or repeat the last visible row. Anything else was part of the picture."""
    hidden = frame[visible_rows:].astype(int)
    if hidden.size == 0:
        return False
    unlike_one_shade = np.abs(hidden - np.median(hidden)) > NOISE_LEVELS
    unlike_last_row = np.abs(hidden - frame[visible_rows - 1]) > NOISE_LEVELS
    return bool(min(unlike_one_shade.sum(), unlike_last_row.sum()) >= MIN_PIXELS_OF_TEXT)
