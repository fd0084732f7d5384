"""Prepares clips. A clip that every browser plays is copied without its metadata. Any other is converted to VP9."""

import json
import shutil
import subprocess
from fractions import Fraction
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from studies.media.faults import MAX_CLIP_PIXELS, MAX_CLIP_SECONDS, MediaError
from studies.media.job import Job
from studies.media.manifest import Manifest, window_between
from studies.programs import InstallError, install

# What ffprobe says about a file, a stream or a packet.
Probed = dict[str, Any]

# Only these containers are opened. A playlist named like a clip could make ffmpeg open other files or addresses.
CONTAINERS = "mov,matroska,avi,mpeg,mpegvideo,mpegts,asf,ogg,flv,mxf,h264,hevc"
OPEN_SAFELY = ("-protocol_whitelist", "file", "-format_whitelist", CONTAINERS)
FIRST_VIDEO = ("-map", "0:V:0")
NO_METADATA = ("-map_metadata", "-1", "-map_chapters", "-1", "-fflags", "+bitexact", "-flags:v", "+bitexact")
# Units of type 6 are H.264's side channel (SEI), in which recorders leave dates, serial numbers and captions.
COPY_H264 = ("-c:v", "copy", "-bsf:v", "filter_units=remove_types=6", "-movflags", "+faststart")
COPY_WEBM = ("-c:v", "copy", "-cues_to_front", "1")
# A key frame every 25 frames keeps seeking and stepping backwards quick.
CONVERT_TO_VP9 = (
    *("-colorspace", "bt709", "-color_range", "tv"),
    *("-c:v", "libvpx-vp9", "-crf", "15", "-b:v", "0", "-g", "25", "-cpu-used", "4", "-row-mt", "1"),
    *("-cues_to_front", "1"),
)
# A second output. It makes ffmpeg decode every frame, and so find damage, even when the first output is a copy.
THUMBNAILS = (*FIRST_VIDEO, "-vf", "scale=64:64:flags=area,format=gray", "-f", "rawvideo", "-")
THUMBNAIL_PIXELS = 64 * 64
HDR_TRANSFERS = ("smpte2084", "arib-std-b67")
TIMEOUT_SECONDS = 4 * 3600


@cache
def ffmpeg() -> str:
    """The ffmpeg on PATH, or else conda-forge's, installed on first use. Either has ffprobe beside it."""
    on_path = shutil.which("ffmpeg")
    if on_path and shutil.which("ffprobe", path=Path(on_path).parent):
        return on_path
    prefix = install("ffmpeg", ["ffmpeg * lgpl*"])
    return str(prefix / "bin" / "ffmpeg")


def run_program(program: str, clip: Path, *arguments: str) -> bytes:
    """Run ffmpeg or ffprobe on a clip, and return its output. Raises `ValueError` with its first complaint."""
    executable = Path(ffmpeg()).with_name(program)
    command = [str(executable), "-v", "error", *OPEN_SAFELY, "-i", f"file:{clip}", *arguments]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT_SECONDS, check=False)
    # ffmpeg conceals damage and carries on, so any complaint counts, whatever the exit status.
    if done.returncode or done.stderr:
        first_line = done.stderr.decode(errors="replace").partition("\n")[0]
        # A line starts with its origin, such as "[h264 @ 0x55d0] ".
        complaint = first_line.rpartition("] ")[2]
        raise ValueError(complaint)
    return done.stdout


def probe_clip(clip: Path, *arguments: str) -> Any:
    output = run_program("ffprobe", clip, "-of", "json", *arguments)
    return json.loads(output)


def prepare_clip(job: Job, file: Path, clip: Path) -> Manifest:
    """`clip` is the video, and `file` is what the user brought. They are the same unless DICOM wrapped the video."""
    name = job.name_of(file)
    job.announce(name, TIMEOUT_SECONDS)
    try:
        ffmpeg()
    except InstallError as error:
        raise MediaError(f"{name} needs ffmpeg, which is not on PATH. {error}") from error

    packets = ("-show_entries", "packet=stream_index,flags", "-read_intervals", f"%+{2 * MAX_CLIP_SECONDS}")
    probed = probe_clip(clip, "-show_streams", "-show_format", *packets)
    video = find_video_stream(name, probed)
    check_limits(name, probed, video)
    if any(stream["codec_type"] == "audio" for stream in probed["streams"]):
        job.warn(file, "has a sound track, which is left out: voices can identify people.")

    if not can_be_copied(clip, probed, video):
        job.warn(file, f"is converted from {video.get('codec_name')} to VP9 for browsers. Look at it in a preview.")
        container = "webm"
        coding = ["-vf", conversion_filters(video), *CONVERT_TO_VP9]
    elif video["codec_name"] == "h264":
        container = "mp4"
        coding = list(COPY_H264)
    else:
        container = "webm"
        coding = list(COPY_WEBM)

    with TemporaryDirectory() as scratch:
        folder = job.target or Path(scratch)
        part = folder / f"clip.{container}"
        thumbnails = run_program("ffmpeg", clip, *FIRST_VIDEO, *NO_METADATA, *coding, f"file:{part}", *THUMBNAILS)
        if all_frames_are_blank(thumbnails):
            raise MediaError(f"{name} is blank from start to end. Export it again.")
        job.parts[part.name] = f"video/{container}"
        return describe_clip(job, part)


def find_video_stream(name: str, probed: Probed) -> Probed:
    """The first video stream that is not a cover picture."""
    streams: list[Probed] = probed["streams"]
    for stream in streams:
        if stream["codec_type"] == "video" and not stream["disposition"]["attached_pic"]:
            return stream
    raise MediaError(f"{name} holds no video. Export it again, as MP4.")


def check_limits(name: str, probed: Probed, video: Probed) -> None:
    width = video["width"]
    height = video["height"]
    if width * height > MAX_CLIP_PIXELS:
        raise MediaError(f"{name} is {width} × {height} pixels; the limit is 4K. Scale it down.")
    seconds = float(probed["format"].get("duration", 0))
    if seconds > MAX_CLIP_SECONDS:
        raise MediaError(f"{name} is longer than the limit of {MAX_CLIP_SECONDS // 60} minutes. Cut it.")
    if video.get("color_transfer") in HDR_TRANSFERS:
        raise MediaError(f"{name} is HDR video, whose colours would be wrong here. Export it as standard (SDR) video.")


def can_be_copied(clip: Path, probed: Probed, video: Probed) -> bool:
    # A clip trimmed without re-encoding still holds frames from beyond the cut, which may be why it was trimmed.
    for packet in probed["packets"]:
        if packet["stream_index"] == video["index"] and is_discarded(packet):
            return False
    if not plays_everywhere(video, probed["format"]["format_name"]):
        return False
    if video["codec_name"] == "h264":
        return not has_open_gop(clip)
    return True


def is_discarded(packet: Probed) -> bool:
    """Whether the packet is in the file, but players do not show it."""
    return "D" in packet["flags"]


def plays_everywhere(video: Probed, container: str) -> bool:
    is_rotated = any("displaymatrix" in side_data for side_data in video.get("side_data_list", []))
    return (
        video.get("codec_name") in ("h264", "vp8", "vp9")
        and container.startswith(("mov", "matroska"))  # The others may lack the time of each frame.
        and video.get("pix_fmt") in ("yuv420p", "yuvj420p")
        and video.get("field_order", "progressive") in ("progressive", "unknown")
        and video.get("sample_aspect_ratio", "1:1") in ("1:1", "0:1")
        and not is_rotated
    )


def has_open_gop(clip: Path) -> bool:
    """Whether an H.264 clip has key frames that only its side channel marks. A copy loses those, and could not seek."""
    only_ordinary_frames = ("-c", "copy", "-bsf:v", "filter_units=pass_types=1")
    listing = run_program("ffmpeg", clip, *FIRST_VIDEO, *only_ordinary_frames, "-f", "framecrc", "-")
    packets = [line for line in listing.splitlines() if not line.startswith(b"#")]
    # The listing gives flags ("F=") for every packet but a key frame.
    return any(b"F=" not in packet for packet in packets)


def conversion_filters(video: Probed) -> str:
    """The filters that give whole frames, square pixels, and colours that no browser has to guess."""
    # When a file does not state its colour space, players take HD for BT.709, but ffmpeg would take it for BT.601.
    matrix = "auto"
    if video["height"] >= 720 and video.get("color_space", "unknown") == "unknown":
        matrix = "bt709"
    scale = f"scale=round(iw*sar):ih:in_color_matrix={matrix}:out_color_matrix=bt709:out_range=tv"
    return f"yadif=deint=interlaced,{scale},setsar=1,format=yuv420p"


def all_frames_are_blank(thumbnails: bytes) -> bool:
    frames = np.frombuffer(thumbnails, np.uint8).reshape(-1, THUMBNAIL_PIXELS)
    contrasts = np.ptp(frames, axis=1)
    return not contrasts.any()


def describe_clip(job: Job, part: Path) -> Manifest:
    """Return the manifest, and write the time of each frame as a part, so that stepping is exact at any frame rate."""
    probed = probe_clip(part, "-show_entries", "stream=width,height,time_base:packet=pts,flags:format=duration")
    video = probed["streams"][0]
    seconds_per_tick = Fraction(video["time_base"])
    times = []
    for packet in probed["packets"]:
        if not is_discarded(packet):
            seconds = float(packet["pts"] * seconds_per_tick)
            times.append(round(seconds, 6))
    times.sort()
    job.write_part("times.json", "application/json", lambda: json.dumps(times).encode())
    return {
        "kind": "clip",
        "width": video["width"],
        "height": video["height"],
        "count": len(times),
        "seconds": float(probed["format"]["duration"]),
        "video": part.name,
        "windows": [window_between(0, 255)],
    }
