"""Finds ffmpeg and ffprobe, and runs them on a clip."""

import json
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from studies.programs import install

# What ffprobe says about a file, a stream, a packet or a frame.
Probed = dict[str, Any]

# Only these containers are opened. A playlist named like a clip could make ffmpeg open other files or addresses.
CONTAINERS = "mov,matroska,avi,mpeg,mpegvideo,mpegts,asf,ogg,flv,mxf,h264,hevc"
OPEN_SAFELY = ("-protocol_whitelist", "file", "-format_whitelist", CONTAINERS)
FIRST_VIDEO = ("-map", "0:V:0")
# By default, ffmpeg rounds down as it converts colours, which darkens a clip by up to four grey levels.
EXACT_SCALING = "bicubic+accurate_rnd+full_chroma_int"
TIMEOUT_SECONDS = 4 * 3600


@cache
def ffmpeg() -> str:
    """The ffmpeg on PATH if it will do, or else conda-forge's, installed on first use. Either has ffprobe beside it."""
    on_path = shutil.which("ffmpeg")
    if on_path and shutil.which("ffprobe", path=Path(on_path).parent) and is_recent_enough(on_path):
        return on_path
    prefix = install("ffmpeg", ["ffmpeg * lgpl*"])
    return str(prefix / "bin" / "ffmpeg")


def is_recent_enough(program: str) -> bool:
    """Asks for the newest option that we use, since a build from source has no version number to compare."""
    command = [program, "-hide_banner", "-h", "muxer=webm"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return b"-cues_to_front" in done.stdout


def run_program(program: str, clip: Path, *arguments: str, decoding: Sequence[str] = ()) -> bytes:
    """Run ffmpeg or ffprobe on a clip, and return its output. Raises `ValueError` with its first complaint.

    `decoding` has the options that must come before the input.
    """
    executable = Path(ffmpeg()).with_name(program)
    command = [str(executable), "-v", "error", *OPEN_SAFELY, *decoding, "-i", f"file:{clip}", *arguments]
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
