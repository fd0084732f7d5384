"""Display shutters (PS3.3 C.7.6.11): the shapes outside which a workstation shows nothing, not even a name."""

import numpy as np
from PIL import Image, ImageDraw
from pydicom import Dataset

from studies.media.dicom.headers import functional_group, read_numbers
from studies.media.dicom.slices import Slice
from studies.media.job import Job
from studies.media.stack import Mask

SHUTTER_NOT_APPLIED = "has a display shutter that cannot be applied, so readers see what lies behind it. Look at it."


def find_opening(job: Job, dataset: Dataset, image: Slice) -> Mask | None:
    """True for each pixel that all of the frame's shutters leave visible, or None if it has none."""
    shutter = functional_group(dataset, image.frame, "FrameDisplayShutterSequence")
    shapes = shutter.get("ShutterShape")
    if not shapes:
        return None
    if isinstance(shapes, str):
        shapes = [shapes]

    opening = np.ones((image.height, image.width), bool)
    for shape in shapes:
        inside = draw_shape(shape, shutter, image)
        # A shutter that would hide the whole image is a writer's placeholder.
        if inside is None or not (opening & inside).any():
            job.warn(image.file, SHUTTER_NOT_APPLIED)
        else:
            opening &= inside
    return opening


def draw_shape(shape: str, shutter: Dataset, image: Slice) -> Mask | None:
    """None if the shape is unknown, or its numbers are missing. Rows and columns count from 1."""
    try:
        match shape.strip().upper():
            case "RECTANGULAR":
                return draw_rectangle(shutter, image)
            case "CIRCULAR":
                return draw_circle(shutter, image)
            case "POLYGONAL":
                return draw_polygon(shutter, image)
    except ValueError:
        return None
    return None


def draw_rectangle(shutter: Dataset, image: Slice) -> Mask:
    (left,) = read_numbers(shutter, "ShutterLeftVerticalEdge")
    (right,) = read_numbers(shutter, "ShutterRightVerticalEdge")
    (top,) = read_numbers(shutter, "ShutterUpperHorizontalEdge")
    (bottom,) = read_numbers(shutter, "ShutterLowerHorizontalEdge")
    rows, columns = np.ogrid[1 : image.height + 1, 1 : image.width + 1]
    inside: Mask = (top <= rows) & (rows <= bottom) & (left <= columns) & (columns <= right)
    return inside


def draw_circle(shutter: Dataset, image: Slice) -> Mask:
    centre_row, centre_column = read_numbers(shutter, "CenterOfCircularShutter")
    (radius,) = read_numbers(shutter, "RadiusOfCircularShutter")
    rows, columns = np.ogrid[1 : image.height + 1, 1 : image.width + 1]
    # The radius counts pixels along a row, and the circle is round on the screen even if the pixels are not square.
    down = (rows - centre_row) * image.aspect
    across = columns - centre_column
    inside: Mask = down**2 + across**2 <= radius**2
    return inside


def draw_polygon(shutter: Dataset, image: Slice) -> Mask:
    numbers = read_numbers(shutter, "VerticesOfThePolygonalShutter")
    corners = [(column - 1, row - 1) for row, column in zip(numbers[::2], numbers[1::2], strict=True)]
    if len(corners) < 3:
        raise ValueError("a polygon needs three corners")
    canvas = Image.new("1", (image.width, image.height))
    ImageDraw.Draw(canvas).polygon(corners, fill=1)
    return np.array(canvas, bool)
