"""Clips: copied without their metadata where every browser plays the codec, and converted where not."""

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
from studies.media.stack import window_between
from studies.programs import InstallError, install

# Containers only: a playlist in a clip's clothes could make ffmpeg open other files or addresses.
CONTAINERS = "mov,matroska,avi,mpeg,mpegvideo,mpegts,asf,ogg,flv,mxf,h264,hevc"
OPEN = ("-protocol_whitelist", "file", "-format_whitelist", CONTAINERS)
BARE = ("-map", "0:V:0", "-map_metadata", "-1", "-map_chapters", "-1", "-fflags", "+bitexact", "-flags:v", "+bitexact")
# Type 6 is H.264's side channel, in which recorders leave dates, serial numbers and captions.
COPY_H264 = ("-c:v", "copy", "-bsf:v", "filter_units=remove_types=6", "-movflags", "+faststart")
COPY_WEBM = ("-c:v", "copy", "-cues_to_front", "1")
# Frequent key frames keep seeking and stepping backwards quick.
CONVERT = (
    *("-colorspace", "bt709", "-color_range", "tv"),
    *("-c:v", "libvpx-vp9", "-crf", "15", "-b:v", "0", "-g", "25", "-cpu-used", "4", "-row-mt", "1"),
    *("-cues_to_front", "1"),
)
# A second output, for which every frame is decoded even where the first is a copy.
THUMBNAILS = ("-map", "0:V:0", "-vf", "scale=64:64:flags=area,format=gray", "-f", "rawvideo", "-")
PATIENCE_SECONDS = 4 * 3600


@cache
def ffmpeg() -> str:
    """The ffmpeg on PATH, or else conda-forge's, installed on first use. Either has ffprobe beside it."""
    if (found := shutil.which("ffmpeg")) and shutil.which("ffprobe", path=Path(found).parent):
        return found
    return str(install("ffmpeg", ["ffmpeg * lgpl*"]) / "bin" / "ffmpeg")


def run(program: str, clip: Path, *arguments: str) -> bytes:
    command = [str(Path(ffmpeg()).with_name(program)), "-v", "error", *OPEN, "-i", f"file:{clip}", *arguments]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE_SECONDS, check=False)
    # ffmpeg conceals damage and carries on, so any complaint counts, whatever the exit status.
    if done.returncode or done.stderr:
        complaint = done.stderr.decode(errors="replace").partition("\n")[0]
        raise ValueError(complaint.rpartition("] ")[2])
    return done.stdout


def probe(clip: Path, *arguments: str) -> Any:
    return json.loads(run("ffprobe", clip, "-of", "json", *arguments))


def prepare(job: Job, file: Path, clip: Path) -> dict[str, Any]:
    """`clip` is the video, and `file` what the user brought: the same, unless DICOM wrapped it."""
    name = job.name(file)
    job.announce(name, PATIENCE_SECONDS)
    try:
        ffmpeg()
    except InstallError as error:
        raise MediaError(f"{name} needs ffmpeg, which is not on PATH. {error}") from error

    packets = ("-show_entries", "packet=stream_index,flags", "-read_intervals", f"%+{2 * MAX_CLIP_SECONDS}")
    found = probe(clip, "-show_streams", "-show_format", *packets)
    videos = [s for s in found["streams"] if s["codec_type"] == "video" and not s["disposition"]["attached_pic"]]
    if not videos:
        raise MediaError(f"{name} holds no video. Export it again, as MP4.")
    video = videos[0]
    if video["width"] * video["height"] > MAX_CLIP_PIXELS:
        raise MediaError(f"{name} is {video['width']} × {video['height']} pixels; the limit is 4K. Scale it down.")
    if float(found["format"].get("duration", 0)) > MAX_CLIP_SECONDS:
        raise MediaError(f"{name} is longer than the limit of {MAX_CLIP_SECONDS // 60} minutes. Cut it.")
    if video.get("color_transfer") in ("smpte2084", "arib-std-b67"):
        raise MediaError(f"{name} is HDR video, whose colours would be wrong here. Export it as standard (SDR) video.")
    if any(stream["codec_type"] == "audio" for stream in found["streams"]):
        job.warn(file, "has a sound track, which is left out: voices can identify people.")

    # A clip trimmed without re-encoding still holds frames from beyond the cut, which may be why it was trimmed.
    trimmed = any("D" in each["flags"] for each in found["packets"] if each["stream_index"] == video["index"])
    if trimmed or not plays_everywhere(video, found["format"]["format_name"]) or needs_side_channel(video, clip):
        job.warn(file, f"is converted from {video.get('codec_name')} to VP9 for browsers. Look at it in a preview.")
        container, coding = "webm", ["-vf", filters(video), *CONVERT]
    elif video["codec_name"] == "h264":
        container, coding = "mp4", list(COPY_H264)
    else:
        container, coding = "webm", list(COPY_WEBM)
    with TemporaryDirectory() as scratch:
        part = (job.target or Path(scratch)) / f"clip.{container}"
        thumbnails = run("ffmpeg", clip, *BARE, *coding, f"file:{part}", *THUMBNAILS)
        if not np.ptp(np.frombuffer(thumbnails, np.uint8).reshape(-1, 64 * 64), axis=1).any():
            raise MediaError(f"{name} is blank from start to end. Export it again.")
        job.parts[part.name] = f"video/{container}"
        return describe(job, part)


def plays_everywhere(video: dict[str, Any], container: str) -> bool:
    return (
        video.get("codec_name") in ("h264", "vp8", "vp9")
        and container.startswith(("mov", "matroska"))  # the others may lack the time of each frame
        and video.get("pix_fmt") in ("yuv420p", "yuvj420p")
        and video.get("field_order", "progressive") in ("progressive", "unknown")
        and video.get("sample_aspect_ratio", "1:1") in ("1:1", "0:1")
        and not any("displaymatrix" in side for side in video.get("side_data_list", []))
    )


def needs_side_channel(video: dict[str, Any], clip: Path) -> bool:
    """Whether H.264 has an open GOP: key frames that only the side channel marks, so that a copy could not seek."""
    if video["codec_name"] != "h264":
        return False
    ordinary = run(
        "ffmpeg", clip, "-map", "0:V:0", "-c", "copy", "-bsf:v", "filter_units=pass_types=1", "-f", "framecrc", "-"
    )
    # The list gives flags for every packet but a key frame.
    return any(not line.startswith(b"#") and b"F=" not in line for line in ordinary.splitlines())


def filters(video: dict[str, Any]) -> str:
    """Whole frames, square pixels, and colours that no browser has to guess."""
    # Where a file does not say, players take HD for BT.709, but ffmpeg would take it for BT.601.
    matrix = "bt709" if video["height"] >= 720 and video.get("color_space", "unknown") == "unknown" else "auto"
    scale = f"scale=round(iw*sar):ih:in_color_matrix={matrix}:out_color_matrix=bt709:out_range=tv"
    return f"yadif=deint=interlaced,{scale},setsar=1,format=yuv420p"


def describe(job: Job, part: Path) -> dict[str, Any]:
    """Note when each frame is due, so that stepping is exact at any rate."""
    found = probe(part, "-show_entries", "stream=width,height,time_base:packet=pts,flags:format=duration")
    video = found["streams"][0]
    tick = Fraction(video["time_base"])
    times = sorted(round(float(each["pts"] * tick), 6) for each in found["packets"] if "D" not in each["flags"])
    job.write("times.json", "application/json", json.dumps(times).encode)
    return {
        "kind": "clip",
        "width": video["width"],
        "height": video["height"],
        "count": len(times),
        "seconds": float(found["format"]["duration"]),
        "video": part.name,
        "windows": [window_between(0, 255)],
    }
