"""PNG, JPEG, TIFF and the like: alone, with several pages, or as a folder of slices."""

import io
import mmap
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, ImageFile, TiffImagePlugin, UnidentifiedImageError

from studies.media.faults import MediaError, check_size
from studies.media.job import Job
from studies.media.series import refuse_odd_slices
from studies.media.stack import Stack

FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP", "JPEG2000", "PPM", "AVIF")
Image.MAX_IMAGE_PIXELS = None  # check_size refuses first, with a better message
# NumPy's own floats, which Pillow can unpack but does not expect in a TIFF.
TiffImagePlugin.OPEN_INFO.setdefault((b"II", 1, (3,), 1, (64,), ()), ("F", "F;64F"))
Tag = ExifTags.Base

JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
JPEG_BASICS = b"\xc0\xc1\xc2\xc4\xda\xdb\xdd"  # the frames, tables and scans that every browser reads


def prepare(job: Job, files: list[Path]) -> dict[str, Any]:
    traits = {}
    for file in files:
        with opened(job, file) as picture:
            (width, height), pages = upright_size(picture), count_pages(picture)
            inverted = is_deep(picture) and tag(picture, Tag.PhotometricInterpretation) == 0
            traits[job.name(file)] = {
                "the size": f"{width} × {height}",
                "the depth": "more than 8 bits" if is_deep(picture) else "8 bits",
                "the lowest value": "white" if inverted else "black",
            }
            if pages > 1 and len(files) > 1:
                raise MediaError(f"{job.name(file)} has {pages} pages, so it is a series by itself. Name it alone.")
    refuse_odd_slices(traits)

    stack, durations = Stack(job, width, height, pages * len(files)), []
    for place, file in enumerate(files):
        with opened(job, file) as picture:
            for page in range(pages):
                if page:
                    job.announce(job.name(file))
                    picture.seek(page)
                if upright_size(picture) != (width, height):
                    raise MediaError(
                        f"{job.name(file)} has pages of different sizes (page {page + 1} and the first). "
                        "Save the one that readers should see as a file of its own."
                    )
                add(stack, place + page, picture, file)
                durations.append(picture.info.get("duration", 0))
    frame_ms = median(durations) if pages > 1 else 0  # an animation often rests on its first or last frame
    return stack.manifest(inverted=inverted, fps=frame_ms and 1000 / frame_ms)


@contextmanager
def opened(job: Job, file: Path) -> Iterator[ImageFile.ImageFile]:
    # Given a name, Pillow would map an uncompressed TIFF into memory, and scramble one that lies sideways.
    with job.reading(file), file.open("rb") as stream:
        try:
            picture = Image.open(stream, formats=FORMATS)
        except UnidentifiedImageError:
            raise MediaError(
                f"{job.name(file)} is damaged, or in an unknown format. "
                "Save it as PNG or TIFF of 8 or 16 bits, or as JPEG, DICOM or MP4."
            ) from None
        check_size(job.name(file), *picture.size)
        yield picture


def count_pages(picture: Image.Image) -> int:
    # The further pictures in a camera's JPEG are previews and depth maps.
    return 1 if picture.format == "MPO" else getattr(picture, "n_frames", 1)


def tag(picture: Image.Image, key: Tag) -> Any:
    """The first value of an EXIF or TIFF tag. PNG's own `getexif` would decode every pixel to look behind them."""
    value = Image.Image.getexif(picture).get(key)
    return value[0] if isinstance(value, tuple) else value


def upright_size(picture: Image.Image) -> tuple[int, int]:
    turned = picture.format != "TIFF" and tag(picture, Tag.Orientation) in (5, 6, 7, 8)  # Pillow turns a TIFF itself
    return (picture.height, picture.width) if turned else picture.size


def upright(pixels: NDArray[Any], orientation: object) -> NDArray[Any]:
    pixels = pixels.swapaxes(0, 1) if orientation in (5, 6, 7, 8) else pixels
    return pixels[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]


def is_deep(picture: Image.Image) -> bool:
    return picture.mode.startswith(("I", "F"))


def add(stack: Stack, index: int, picture: ImageFile.ImageFile, file: Path) -> None:
    orientation, profile = tag(picture, Tag.Orientation), picture.info.get("icc_profile")
    if (pixels := beyond_pillow(picture, file)) is None:
        pixels = np.asarray(picture if is_deep(picture) else in_srgb(picture, profile))
        orientation = 1 if picture.format == "TIFF" else orientation
    pixels = fewest_channels(upright(pixels, orientation))

    if pixels.ndim == 2:
        stack.add_grey(index, pixels)
    elif pixels.dtype != np.uint8:
        stack.job.warn(file, "has 16 bits a colour, and readers will see the upper 8. Check it with `preview`.")
        stack.add_colour(index, np.asarray(in_srgb(Image.fromarray((pixels >> 8).astype(np.uint8)), profile)))
    elif picture.format in ("JPEG", "MPO") and picture.mode == "RGB" and (jpeg := bare_jpeg(file, pixels)):
        stack.job.write(str(index), "image/jpeg", lambda: jpeg)
    else:
        stack.add_colour(index, pixels)


def beyond_pillow(picture: ImageFile.ImageFile, file: Path) -> NDArray[Any] | None:
    """The pixels that Pillow would get wrong: several channels of 16 bits, signed bytes, and unsigned 32 bits."""
    several = picture.mode in ("RGB", "RGBA")
    bits, signed = tag(picture, Tag.BitsPerSample), tag(picture, Tag.SampleFormat) == 2
    pixels: NDArray[Any]
    if picture.format == "PNG" and several and ";16" in str(picture.tile) and count_pages(picture) == 1:
        pixels = imagecodecs.png_decode(file.read_bytes())
        return pixels[..., [0, 0, 0, 1]] if pixels.shape[2] == 2 else pixels
    if picture.format == "TIFF" and (
        bits == 16 if several else (picture.mode, bits, signed) in (("L", 8, True), ("I", 32, False))
    ):
        with file.open("rb") as stream:  # mapped, or each page would read the whole file
            pixels = imagecodecs.tiff_decode(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ), picture.tell())
        return np.moveaxis(pixels, 0, -1) if several and tag(picture, Tag.PlanarConfiguration) == 2 else pixels
    return None


def fewest_channels(pixels: NDArray[Any]) -> NDArray[Any]:
    """Without an alpha that hides nothing, and as grey where all colours are."""
    if pixels.shape[2:] == (4,) and pixels[..., 3].min() == np.iinfo(pixels.dtype).max:
        pixels = pixels[..., :3]
    if pixels.shape[2:] == (3,) and all(np.array_equal(pixels[..., 0], pixels[..., other]) for other in (1, 2)):
        pixels = pixels[..., 0]
    return pixels


def in_srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    """As grey, RGB or RGBA of 8 bits. sRGB is how browsers read an image without a profile."""
    mode = "RGBA" if picture.has_transparency_data else "L" if picture.mode in ("1", "L") else "RGB"
    if picture.mode != "CMYK":
        picture = picture.convert(mode)
    if (
        profile
        and profile[16:20].strip() == picture.mode.removesuffix("A").encode()
        and "sRGB" not in ImageCms.getProfileDescription(io.BytesIO(profile))
    ):
        srgb = ImageCms.createProfile("sRGB")
        picture = ImageCms.profileToProfile(picture, io.BytesIO(profile), srgb, outputMode=mode) or picture
    return picture.convert(mode) if picture.mode != mode else picture


def bare_jpeg(file: Path, pixels: NDArray[np.uint8]) -> bytes | None:
    """The same JPEG without its metadata or whatever follows its end, if a browser would then show these pixels."""
    data = file.read_bytes()
    kept, at = [data[:2]], 2
    while marker := JPEG_MARKER.search(data, at):
        start, code = marker.start(), marker[0][1]
        kept.append(data[at:start])
        if code == 0xD9:
            break
        at = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        # Adobe's 14 bytes say whether the colours are RGB or YCbCr.
        if code in JPEG_BASICS or data.startswith(b"\xff\xee\x00\x0eAdobe", start):
            kept.append(data[start:at])
        elif code < 0xE0:
            return None  # lossless or arithmetic coding
    bare = b"".join([*kept, b"\xff\xd9"])
    return bare if np.array_equal(np.asarray(Image.open(io.BytesIO(bare))), pixels) else None
