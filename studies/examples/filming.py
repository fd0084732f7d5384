"""Short clips of a camera that drifts over a drawn wall, and copies of them with something drawn on top."""

import subprocess
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont

from studies.examples import mucosa
from studies.examples.drawing import Points, axes, picture, ramp, rotation
from studies.media.clips import ffmpeg

SIDE = 320
FRAMES = 24
RATE = 12
GREEN = (60, 255, 90)
FONT = ImageFont.load_default(18)
RAW = ("-f", "rawvideo", "-pix_fmt", "rgb24", "-r", str(RATE))
# With one thread and a fixed speed (a negative `cpu-used`), the encoder gives the same bytes each time.
VP8 = (
    *("-c:v", "libvpx", "-deadline", "realtime", "-cpu-used", "-16", "-threads", "1", "-b:v", "800k"),
    *("-sws_flags", "fast_bilinear", "-pix_fmt", "yuv420p", "-fflags", "+bitexact", "-flags:v", "+bitexact"),
)


@dataclass(frozen=True)
class Frame:
    number: int
    image: Image.Image
    site: Points  # where the wall's site is in this frame
    zoom: float

    def around(self, radius: float) -> list[float]:
        """The box that holds a lesion of this radius on the wall."""
        half = radius * self.zoom + 9
        return [*(self.site - half), *(self.site + half)]


Overlay = Callable[[ImageDraw.ImageDraw, Frame], None]


@dataclass(frozen=True)
class Scene:
    """What the camera sees, and the clips that are wanted of it."""

    frames: Callable[[], list[Frame]]
    clips: dict[str, Overlay | None] = field(default_factory=dict)

    def clip(self, name: str, overlay: Overlay | None = None) -> str:
        """Ask for a clip under the study's `media`, and return the path as the case table gives it."""
        self.clips[path := f"media/{name}.webm"] = overlay
        return path


def film(wall: mucosa.Wall, capsule: bool = False) -> list[Frame]:
    """Move towards the site with a roll, a sway and the squeeze of peristalsis."""
    stills, lens = wall.stills(), _lens(capsule)
    start, roll, beat = wall.rng.uniform(0, 6), wall.rng.uniform(-0.5, 0.5), wall.rng.uniform(4, 7)
    middle = np.divide(mucosa.SIZE, 2)
    frames = []
    for number, time in enumerate(np.linspace(0, 1, FRAMES)):
        zoom, wave = 0.92 + 0.45 * time, start + beat * time
        matrix = np.diag(1 + 0.035 * np.sin(wave) * np.array([1, -1])) @ rotation(roll * time) / zoom
        aim = middle + 0.6 * time * (wall.site - middle) + 10 * np.array([np.cos(wave), np.sin(0.7 * wave)])
        offset = aim - np.full(2, SIDE / 2) @ matrix
        terms = np.column_stack([matrix.T, offset]).ravel().tolist()
        still = Image.blend(*stills, 0.5 + 0.5 * np.sin(2 * wave))
        image = still.transform((SIDE, SIDE), Image.Transform.AFFINE, terms, Image.Resampling.BILINEAR)
        frames.append(
            Frame(number, ImageChops.multiply(image, lens), (wall.site - offset) @ np.linalg.inv(matrix), zoom)
        )
    return frames


def save_clips(folder: Path, scenes: Sequence[Scene]) -> None:
    program = ffmpeg()  # installed, if need be, before any thread starts

    def save(scene: Scene) -> None:
        # ffmpeg takes as long to start as to encode, so one run gets all of a scene's clips, one below the other.
        raw = bytearray()
        for frame in scene.frames():
            for overlay in scene.clips.values():
                image = frame.image.copy()
                if overlay:
                    overlay(ImageDraw.Draw(image), frame)
                raw += image.tobytes()
        command = [program, "-v", "error", "-y", *RAW, "-s", f"{SIDE}x{SIDE * len(scene.clips)}", "-i", "-"]
        for at, path in enumerate(scene.clips):
            command += ["-vf", f"crop={SIDE}:{SIDE}:0:{at * SIDE}", *VP8, f"file:{folder / path}"]
        subprocess.run(command, input=raw, check=True)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(save, scenes))


def caption(pen: ImageDraw.ImageDraw, text: str, x: float = SIDE / 2, y: float = SIDE - 30) -> None:
    half = pen.textlength(text, FONT) / 2 + 6
    x, y = min(max(x, half), SIDE - half), min(y, SIDE - 14)
    pen.rectangle((x - half, y - 12, x + half, y + 12), fill="black")
    pen.text((x, y), text, fill=GREEN, font=FONT, anchor="mm")


def _lens(capsule: bool) -> Image.Image:
    """The fall-off of light, inside a capsule's round field or a colonoscope's eight-sided one."""
    x, y = (np.abs(axis - SIDE / 2) / (SIDE / 2) for axis in axes((SIDE, SIDE)))
    radius = np.hypot(x, y)
    visible = ramp(1.02 - radius if capsule else 1.72 - x - y, 0.008)
    return picture(visible * (1 - 0.2 * radius**2)).convert("RGB")
