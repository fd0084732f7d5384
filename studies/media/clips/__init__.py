"""Prepares clips. One that every browser shows alike is copied without its metadata. Any other is converted to VP9."""

import json
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from studies.media.clips.copying import can_be_copied, colour_matrix, copy_options, is_discarded
from studies.media.clips.running import (
    EXACT_SCALING,
    FIRST_VIDEO,
    TIMEOUT_SECONDS,
    Probed,
    ffmpeg,
    probe_clip,
    run_program,
)
from studies.media.faults import MAX_CLIP_PIXELS, MAX_CLIP_SECONDS, MediaError
from studies.media.job import Job
from studies.media.manifest import Manifest, window_between
from studies.programs import InstallError

__all__ = ["EXACT_SCALING", "ffmpeg", "prepare_clip", "probe_clip", "run_program"]

NO_METADATA = ("-map_metadata", "-1", "-map_chapters", "-1", "-fflags", "+bitexact", "-flags:v", "+bitexact")
# Without this, a decoder may keep some columns of a crop at the left, to keep its memory aligned.
CROP_EXACTLY = ("-flags", "+unaligned")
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


def prepare_clip(job: Job, file: Path, clip: Path) -> Manifest:
    """`clip` is the video, and `file` is what the user brought. They are the same unless DICOM wrapped the video."""
    name = job.name_of(file)
    job.announce(name, TIMEOUT_SECONDS)
    try:
        ffmpeg()
    except InstallError as error:
        raise MediaError(f"{name} needs ffmpeg 5.1 or later, which is not on PATH. {error}") from error

    packets = ("-show_entries", "packet=stream_index,flags", "-read_intervals", f"%+{2 * MAX_CLIP_SECONDS}")
    probed = probe_clip(clip, "-show_streams", "-show_format", *packets)
    video = find_video_stream(name, probed)
    check_limits(name, probed, video)
    if any(stream["codec_type"] == "audio" for stream in probed["streams"]):
        job.warn(file, "has a sound track, which is left out: voices can identify people.")

    if can_be_copied(clip, probed, video):
        container, coding = copy_options(video)
    else:
        job.warn(file, f"is converted from {video.get('codec_name')} to VP9 for browsers. Look at it in a preview.")
        container = "webm"
        coding = ["-vf", conversion_filters(video), *CONVERT_TO_VP9]

    with TemporaryDirectory() as scratch:
        folder = job.target or Path(scratch)
        part = folder / f"clip.{container}"
        outputs = (*FIRST_VIDEO, *NO_METADATA, *coding, f"file:{part}", *THUMBNAILS)
        thumbnails = run_program("ffmpeg", clip, *outputs, decoding=CROP_EXACTLY)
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


def conversion_filters(video: Probed) -> str:
    """The filters that give whole frames, square pixels, and colours that no browser has to guess."""
    # When a file does not state its colour space, players take HD for BT.709, but ffmpeg would take it for BT.601.
    matrix = "auto"
    if colour_matrix(video) == "bt709":
        matrix = "bt709"
    scale = f"scale=round(iw*sar):ih:in_color_matrix={matrix}:out_color_matrix=bt709:out_range=tv"
    return f"yadif=deint=interlaced,{scale}:flags={EXACT_SCALING},setsar=1,format=yuv420p"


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
