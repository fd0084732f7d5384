"""Short clips of a camera that drifts over a drawn wall, and copies of them with something drawn on top."""

import subprocess
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont

from studies.examples import mucosa
from studies.examples.drawing import (
    Points,
    pixel_axes,
    rotation_matrix,
    soft_step,
    to_image,
    transform_image,
    transform_point,
)
from studies.media.clips import ffmpeg

SIDE = 320
FRAMES = 24
FRAMES_PER_SECOND = 12
GREEN = (60, 255, 90)
FONT = ImageFont.load_default(18)
RAW_INPUT_OPTIONS = f"-f rawvideo -pix_fmt rgb24 -r {FRAMES_PER_SECOND}"
# With one thread and a fixed speed (a negative `cpu-used`), the encoder gives the same bytes each time.
VP8_OUTPUT_OPTIONS = (
    "-c:v libvpx -deadline realtime -cpu-used -16 -threads 1 -b:v 800k "
    "-sws_flags fast_bilinear -pix_fmt yuv420p -fflags +bitexact -flags:v +bitexact"
)


@dataclass(frozen=True)
class Frame:
    number: int
    image: Image.Image
    site: Points  # where the wall's site is in this frame
    zoom: float

    def box_around_site(self, radius: float) -> list[float]:
        """The box that holds a lesion of this radius on the wall: left, top, right and bottom."""
        x, y = self.site
        half = radius * self.zoom + 9
        return [x - half, y - half, x + half, y + half]


Overlay = Callable[[ImageDraw.ImageDraw, Frame], None]


@dataclass(frozen=True)
class Scene:
    """What the camera sees, and the clips that are wanted of it."""

    draw_frames: Callable[[], list[Frame]]
    overlays_by_path: dict[str, Overlay | None] = field(default_factory=dict)

    def add_clip(self, name: str, overlay: Overlay | None = None) -> str:
        """Ask for a clip under the study's `media`, and return the path as the case table gives it."""
        path = f"media/{name}.webm"
        self.overlays_by_path[path] = overlay
        return path


def film_wall(wall: mucosa.Wall, capsule: bool = False) -> list[Frame]:
    """Move towards the site with a roll, a sway and the squeeze of peristalsis."""
    first_still, second_still = wall.render_stills()
    lens = _draw_lens(capsule)
    first_phase = wall.rng.uniform(0, 6)
    total_roll = wall.rng.uniform(-0.5, 0.5)
    phase_speed = wall.rng.uniform(4, 7)
    middle = np.divide(mucosa.SIZE, 2)

    frames = []
    for number, progress in enumerate(np.linspace(0, 1, FRAMES)):
        zoom = 0.92 + 0.45 * progress
        phase = first_phase + phase_speed * progress
        squeeze = np.diag(1 + 0.035 * np.sin(phase) * np.array([1, -1]))
        matrix = squeeze @ rotation_matrix(total_roll * progress) / zoom
        sway = 10 * np.array([np.cos(phase), np.sin(0.7 * phase)])
        aim = middle + 0.6 * progress * (wall.site - middle) + sway
        offset = aim - np.full(2, SIDE / 2) @ matrix

        still = Image.blend(first_still, second_still, 0.5 + 0.5 * np.sin(2 * phase))
        view = transform_image(still, (SIDE, SIDE), matrix, offset)
        site = transform_point(wall.site, matrix, offset)
        frames.append(Frame(number, ImageChops.multiply(view, lens), site, zoom))
    return frames


def _draw_lens(capsule: bool) -> Image.Image:
    """The fall-off of light, inside a capsule's round field or a colonoscope's eight-sided one."""
    half = SIDE / 2
    x, y = pixel_axes((SIDE, SIDE))
    across = np.abs(x - half) / half
    down = np.abs(y - half) / half
    radius = np.hypot(across, down)
    inside_edge = 1.02 - radius if capsule else 1.72 - across - down
    brightness = soft_step(inside_edge, 0.008) * (1 - 0.2 * radius**2)
    return to_image(brightness).convert("RGB")


def draw_caption(pen: ImageDraw.ImageDraw, text: str, x: float = SIDE / 2, y: float = SIDE - 30) -> None:
    """Write on a black label, which is moved if need be to stay in the frame."""
    half_width = pen.textlength(text, FONT) / 2 + 6
    x = min(max(x, half_width), SIDE - half_width)
    y = min(y, SIDE - 14)
    pen.rectangle((x - half_width, y - 12, x + half_width, y + 12), fill="black")
    pen.text((x, y), text, fill=GREEN, font=FONT, anchor="mm")


def save_clips(folder: Path, scenes: Sequence[Scene]) -> None:
    program = ffmpeg()  # It is installed, if need be, before any thread starts.
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(partial(_save_scene, program, folder), scenes))


def _save_scene(program: str | Path, folder: Path, scene: Scene) -> None:
    """ffmpeg takes as long to start as to encode, so one run gets all of a scene's clips, one below the other."""
    stacked_frames = bytearray()
    for frame in scene.draw_frames():
        for overlay in scene.overlays_by_path.values():
            image = frame.image.copy()
            if overlay:
                overlay(ImageDraw.Draw(image), frame)
            stacked_frames += image.tobytes()

    stack_height = SIDE * len(scene.overlays_by_path)
    command = [str(program), "-v", "error", "-y"]
    command += [*RAW_INPUT_OPTIONS.split(), "-s", f"{SIDE}x{stack_height}", "-i", "-"]
    for index, path in enumerate(scene.overlays_by_path):
        crop = f"crop={SIDE}:{SIDE}:0:{index * SIDE}"
        command += ["-vf", crop, *VP8_OUTPUT_OPTIONS.split(), f"file:{folder / path}"]
    subprocess.run(command, input=stacked_frames, check=True)
