"""Copying a clip without loss. That is done only if it hides nothing, and leaves no browser anything to guess."""

from pathlib import Path

from studies.media.clips.cropping import hides_pixels
from studies.media.clips.running import FIRST_VIDEO, Probed, run_program

H264_PROFILES = ("Constrained Baseline", "Baseline", "Main", "High")
# Each colour matrix that may be copied: its code in H.264, and its name in VP9. The last two are both BT.601.
H264_MATRICES = {"bt709": 1, "bt470bg": 5, "smpte170m": 6}
VP9_MATRICES = {"bt709": "bt709", "bt470bg": "bt601", "smpte170m": "smpte170"}
HD_HEIGHT = 720


def can_be_copied(clip: Path, probed: Probed, video: Probed) -> bool:
    # A clip trimmed without re-encoding still holds frames from beyond the cut, which may be why it was trimmed.
    for packet in probed["packets"]:
        if packet["stream_index"] == video["index"] and is_discarded(packet):
            return False
    if not plays_everywhere(video, probed["format"]["format_name"]) or not has_plain_colours(video):
        return False
    if video["codec_name"] == "h264":
        return video.get("profile") in H264_PROFILES and not has_open_gop(clip) and not hides_pixels(clip, video)
    return True


def is_discarded(packet: Probed) -> bool:
    """Whether the packet is in the file, but players do not show it."""
    return "D" in packet["flags"]


def plays_everywhere(video: Probed, container: str) -> bool:
    side_data = video.get("side_data_list", [])
    is_rotated = any("displaymatrix" in entry for entry in side_data)
    is_cropped_by_container = any("crop_top" in entry for entry in side_data)
    return (
        video.get("codec_name") in ("h264", "vp8", "vp9")
        and container.startswith(("mov", "matroska"))  # The others may lack the time of each frame.
        and video.get("pix_fmt") == "yuv420p"
        and video.get("field_order", "progressive") in ("progressive", "unknown")
        and video.get("sample_aspect_ratio", "1:1") in ("1:1", "0:1")
        and not is_rotated
        and not is_cropped_by_container
    )


def has_plain_colours(video: Probed) -> bool:
    # Some browsers take every clip for limited range, which cuts off the darkest and lightest greys of a full range.
    if video.get("color_range") == "pc":
        return False
    if video["codec_name"] == "vp8":
        # VP8 is always BT.601, and has no place to say so. A player that goes by the size takes HD for BT.709.
        return bool(video["height"] < HD_HEIGHT) and colour_matrix(video) != "bt709"
    return colour_matrix(video) in H264_MATRICES


def colour_matrix(video: Probed) -> str:
    """The one that the file states, or else the usual one for its size: BT.709 for HD, and BT.601 below."""
    stated: str = video.get("color_space", "unknown")
    if stated != "unknown":
        return stated
    if video["height"] >= HD_HEIGHT and video.get("codec_name") != "vp8":
        return "bt709"
    return "smpte170m"


def has_open_gop(clip: Path) -> bool:
    """Whether an H.264 clip has key frames that only its side channel marks. A copy loses those, and could not seek."""
    only_ordinary_frames = ("-c", "copy", "-bsf:v", "filter_units=pass_types=1")
    listing = run_program("ffmpeg", clip, *FIRST_VIDEO, *only_ordinary_frames, "-f", "framecrc", "-")
    packets = [line for line in listing.splitlines() if not line.startswith(b"#")]
    # The listing gives flags ("F=") for every packet but a key frame.
    return any(b"F=" not in packet for packet in packets)


def copy_options(video: Probed) -> tuple[str, list[str]]:
    """The container, and ffmpeg's options. The copy states its colour matrix, since browsers guess differently."""
    matrix = colour_matrix(video)
    options = ["-c:v", "copy", "-colorspace", matrix, "-color_range", "tv"]
    if video["codec_name"] == "h264":
        # Units of type 6 are H.264's side channel (SEI), in which recorders leave dates, serial numbers and captions.
        filters = f"filter_units=remove_types=6,h264_metadata=matrix_coefficients={H264_MATRICES[matrix]}"
        return "mp4", [*options, "-bsf:v", filters, "-movflags", "+faststart"]
    if video["codec_name"] == "vp9":
        options += ["-bsf:v", f"vp9_metadata=color_space={VP9_MATRICES[matrix]}"]
    return "webm", [*options, "-cues_to_front", "1"]
