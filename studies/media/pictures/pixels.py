"""Decodes one page of a picture: upright, in sRGB, and with no more channels than it needs."""

import io
import mmap
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageFile

from studies.media.pictures.tags import SIDEWAYS, Tag, count_pages, is_deep, read_tag

# EXIF orientations. The flips apply after a sideways picture has been transposed.
UPRIGHT = 1
FLIPPED_TOP_TO_BOTTOM = (3, 4, 7, 8)
FLIPPED_LEFT_TO_RIGHT = (2, 3, 6, 7)
# Values of the TIFF tags SampleFormat and PlanarConfiguration.
SIGNED_INTEGERS = 2
SEPARATE_PLANES = 2
COLOUR_MODES = ("RGB", "RGBA")


def decode_page(picture: ImageFile.ImageFile, file: Path, profile: bytes | None) -> NDArray[Any]:
    """The current page, as rows × columns if it is grey, and else as rows × columns × channels."""
    orientation = read_tag(picture, Tag.Orientation)
    if is_png_that_pillow_misreads(picture):
        pixels = decode_png(file)
    elif is_tiff_that_pillow_misreads(picture):
        pixels = decode_tiff(picture, file)
    else:
        decoded = picture if is_deep(picture) else convert_to_srgb(picture, profile)
        pixels = np.asarray(decoded)
        if picture.format == "TIFF":
            # Pillow has turned it already.
            orientation = UPRIGHT
    return drop_needless_channels(turn_upright(pixels, orientation))


def is_png_that_pillow_misreads(picture: ImageFile.ImageFile) -> bool:
    """Pillow keeps only 8 bits of a PNG that has several channels of 16."""
    if picture.format != "PNG" or picture.mode not in COLOUR_MODES:
        return False
    has_16_bits = ";16" in str(picture.tile)
    return has_16_bits and count_pages(picture) == 1


def is_tiff_that_pillow_misreads(picture: ImageFile.ImageFile) -> bool:
    """Pillow gets three kinds wrong: several channels of 16 bits, signed bytes, and unsigned integers of 32 bits."""
    if picture.format != "TIFF":
        return False
    bits = read_tag(picture, Tag.BitsPerSample)
    signed = read_tag(picture, Tag.SampleFormat) == SIGNED_INTEGERS
    if picture.mode in COLOUR_MODES:
        return bool(bits == 16)
    return (picture.mode, bits, signed) in (("L", 8, True), ("I", 32, False))


def decode_png(file: Path) -> NDArray[Any]:
    pixels: NDArray[Any] = imagecodecs.png_decode(file.read_bytes())
    if pixels.shape[2] == 2:
        # Grey and alpha become RGBA.
        return pixels[..., [0, 0, 0, 1]]
    return pixels


def decode_tiff(picture: ImageFile.ImageFile, file: Path) -> NDArray[Any]:
    with file.open("rb") as stream:
        # The file is mapped into memory, or each page would read all of it.
        data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        pixels: NDArray[Any] = imagecodecs.tiff_decode(data, picture.tell())
    if picture.mode in COLOUR_MODES and read_tag(picture, Tag.PlanarConfiguration) == SEPARATE_PLANES:
        return np.moveaxis(pixels, 0, -1)
    return pixels


def turn_upright(pixels: NDArray[Any], orientation: object) -> NDArray[Any]:
    if orientation in SIDEWAYS:
        pixels = pixels.swapaxes(0, 1)
    if orientation in FLIPPED_TOP_TO_BOTTOM:
        pixels = pixels[::-1]
    if orientation in FLIPPED_LEFT_TO_RIGHT:
        pixels = pixels[:, ::-1]
    return pixels


def drop_needless_channels(pixels: NDArray[Any]) -> NDArray[Any]:
    """Drop an alpha channel that hides nothing, and then two of the colours if all three are equal."""
    if pixels.shape[2:] == (4,):
        opaque = np.iinfo(pixels.dtype).max
        if pixels[..., 3].min() == opaque:
            pixels = pixels[..., :3]
    if pixels.shape[2:] == (3,):
        red, green, blue = np.moveaxis(pixels, -1, 0)
        if np.array_equal(red, green) and np.array_equal(red, blue):
            pixels = red
    return pixels


def convert_to_srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    """The picture as grey, RGB or RGBA of 8 bits. Browsers take an image without a colour profile for sRGB."""
    if picture.has_transparency_data:
        mode = "RGBA"
    elif picture.mode in ("1", "L"):
        mode = "L"
    else:
        mode = "RGB"

    # CMYK stays as it is for now, since its profile describes inks.
    if picture.mode != "CMYK":
        picture = picture.convert(mode)
    if profile and needs_conversion(picture, profile):
        srgb = ImageCms.createProfile("sRGB")
        picture = ImageCms.profileToProfile(picture, io.BytesIO(profile), srgb, outputMode=mode) or picture
    if picture.mode != mode:
        picture = picture.convert(mode)
    return picture


def needs_conversion(picture: Image.Image, profile: bytes) -> bool:
    """Whether an ICC profile is for the picture's channels, and is not sRGB already."""
    colour_space = profile[16:20].strip()
    if colour_space != picture.mode.removesuffix("A").encode():
        return False
    return "sRGB" not in ImageCms.getProfileDescription(io.BytesIO(profile))
