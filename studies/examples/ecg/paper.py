"""The standard printout: four columns of three leads and a rhythm strip, at 25 mm/s and 10 mm/mV."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from studies.examples.drawing import Points
from studies.examples.ecg.heart import LEADS, SAMPLES_PER_SECOND, TIMES, Signal

PIXELS_PER_MM = 6
SIZE = (270 * PIXELS_PER_MM + 1, 145 * PIXELS_PER_MM + 1)
# Pillow's lines have hard edges, so the ink is drawn at twice the size and then reduced.
INK_SIZE = (2 * SIZE[0], 2 * SIZE[1])
INK_PIXELS_PER_MM = 2 * PIXELS_PER_MM
INK = (22, 22, 30)
FONT = ImageFont.load_default(4 * INK_PIXELS_PER_MM)

# These are in millimetres.
LEFT_MARGIN = 15
BASELINES = (22, 55, 88, 121)
CALIBRATION_PULSE = np.array([(5, 0), (7, 0), (7, -10), (12, -10), (12, 0), (14, 0)])


def draw_printout(signal: Signal) -> Image.Image:
    ink = Image.new("L", INK_SIZE)
    pen = ImageDraw.Draw(ink)
    column_samples = TIMES.size // 4
    gap_samples = SAMPLES_PER_SECOND // 25
    for lead in range(len(LEADS)):
        column, row = divmod(lead, 3)
        start = column * column_samples
        _draw_strip(pen, signal, lead, BASELINES[row], slice(start, start + column_samples - gap_samples))
    _draw_strip(pen, signal, LEADS.index("II"), BASELINES[-1], slice(None))
    for baseline in BASELINES:
        _draw_line(pen, CALIBRATION_PULSE + np.array([0, baseline]))
    _draw_text(pen, 5, 138, "25 mm/s     10 mm/mV     Synthetic trace")

    sheet = _graph_paper().copy()
    sheet.paste(INK, mask=ink.reduce(2))
    return sheet


def _draw_strip(pen: ImageDraw.ImageDraw, signal: Signal, lead: int, baseline: int, samples: slice) -> None:
    x = LEFT_MARGIN + 25 * TIMES[samples]
    y = baseline - 10 * signal[lead, samples]
    _draw_line(pen, np.column_stack([x, y]))
    _draw_text(pen, x[0] + 1, baseline - 16, LEADS[lead], stroke_width=1)


def _draw_line(pen: ImageDraw.ImageDraw, points_in_mm: Points) -> None:
    pixels = INK_PIXELS_PER_MM * points_in_mm
    pen.line(pixels.ravel().tolist(), fill=255, width=3)


def _draw_text(pen: ImageDraw.ImageDraw, x_mm: float, y_mm: float, text: str, stroke_width: int = 0) -> None:
    corner = (INK_PIXELS_PER_MM * x_mm, INK_PIXELS_PER_MM * y_mm)
    pen.text(corner, text, fill=255, font=FONT, stroke_width=stroke_width)


@cache
def _graph_paper() -> Image.Image:
    width, height = SIZE
    paper = np.full((height, width, 3), (255, 250, 248), dtype=np.uint8)
    for millimetres, colour in ((1, (250, 218, 216)), (5, (236, 146, 146))):
        spacing = millimetres * PIXELS_PER_MM
        paper[::spacing] = colour
        paper[:, ::spacing] = colour
    return Image.fromarray(paper)
