import io
import struct
import zlib

import imagecodecs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import ExifTags, Image, ImageCms, ImageOps, PngImagePlugin

from studies.media import planes
from tests.studies.media.samples import SECRET, colours, jpeg, picture, scene, with_adobe_marker

ADOBE_RGB = imagecodecs.cms_profile("adobergb")


def round_trip(pixels):
    codes, values = planes.unpack_plane(planes.pack_plane(pixels))
    return values[codes]


def from_adobe_rgb(image):
    return np.asarray(ImageCms.profileToProfile(image, io.BytesIO(ADOBE_RGB), ImageCms.createProfile("sRGB")))


def exif(**tags):
    block = Image.Exif()
    block.update({ExifTags.Base[name]: value for name, value in tags.items()})
    return block


@given(arrays(st.sampled_from(["u1", "i1", "<u2", ">u2", "<i2"]), array_shapes(min_dims=2, max_dims=2)))
def test_planes_keep_whole_numbers_exactly(pixels):
    assert (round_trip(pixels) == pixels.ravel()).all()


@given(arrays(st.sampled_from(["i4", "u4", "f4"]), (3, 4), elements=st.integers(0, 2**24)))
def test_planes_keep_wider_values_to_half_a_level(pixels):
    assert abs(round_trip(pixels) - pixels.ravel()).max() <= float(np.ptp(pixels)) / 131_000


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.jp2", "a.pgm"])
def test_sixteen_bits_stay_sixteen(prepare, tmp_path, name):
    medium = prepare(picture(tmp_path / name, scene(1000, 60000)))
    assert (medium.values == scene(1000, 60000)).all()
    assert (medium.shown().min(), medium.shown().max()) == (0, 255)


@pytest.mark.parametrize("encode", [imagecodecs.png_encode, imagecodecs.tiff_encode])
def test_sixteen_bit_grey_saved_as_rgb_stays_sixteen(prepare, tmp_path, encode):
    (tmp_path / "a").write_bytes(encode(np.dstack([scene()] * 3)))
    assert (prepare(tmp_path / "a").values == scene()).all()


def test_sixteen_bit_colour_is_shown_with_a_warning(prepare, tmp_path):
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(colours().astype(np.uint16) * 257))
    medium = prepare(tmp_path / "a.png")
    assert (medium.shown() == colours()).all()
    assert "upper 8" in medium.warnings[0]


def test_sixteen_bit_colour_in_planes_and_with_a_profile_keeps_its_look(prepare, tmp_path):
    layers = np.ascontiguousarray(colours().transpose(2, 0, 1)).astype(np.uint16) * 257
    options = {"photometric": "rgb", "planarconfig": "separate", "iccprofile": ADOBE_RGB}
    (tmp_path / "a.tif").write_bytes(imagecodecs.tiff_encode(layers, **options))
    assert (prepare(tmp_path / "a.tif").shown() == from_adobe_rgb(Image.fromarray(colours()))).all()


@pytest.mark.parametrize(
    ("dtype", "low", "high"), [("i1", -100, 100), ("i2", -900, 900), ("u4", 2**31 - 500, 2**31 + 500), ("f8", -1, 1)]
)
def test_a_tiff_of_any_common_number_type_keeps_its_values(prepare, tmp_path, dtype, low, high):
    pixels = scene(low, high, dtype)
    (tmp_path / "a.tif").write_bytes(imagecodecs.tiff_encode(pixels))
    assert abs(prepare(tmp_path / "a.tif").values - pixels).max() < 1e-4


def test_a_bitmap_of_sixteen_bits_a_pixel_is_read(prepare, tmp_path):
    header = struct.pack("<IIIIiiHHII16x", 58, 0, 54, 40, 2, 1, 1, 16, 0, 4)
    (tmp_path / "a.bmp").write_bytes(b"BM" + header + struct.pack("<2H", 0x7C00, 0x001F))
    assert prepare(tmp_path / "a.bmp").shown().tolist() == [[[255, 0, 0], [0, 0, 255]]]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_tiff_whose_zero_is_white_is_no_negative(prepare, tmp_path, dtype):
    (tmp_path / "a.tif").write_bytes(imagecodecs.tiff_encode(scene(0, 255, dtype), photometric="miniswhite"))
    assert (prepare(tmp_path / "a.tif").shown()[..., 0] == 255 - scene(0, 255, dtype)).all()


def test_floats_that_are_not_numbers_become_the_lowest_value(prepare, tmp_path):
    pixels = scene(0, 1, np.float32)
    pixels[5, 5] = np.nan
    shown = prepare(picture(tmp_path / "a.tif", pixels)).shown()
    assert (shown[5, 5, 0], shown.max()) == (0, 255)


def test_eight_bit_grey_is_not_stretched(prepare, tmp_path):
    pixels = scene(60, 180, np.uint8)
    assert (prepare(picture(tmp_path / "a.png", pixels)).shown()[..., 0] == pixels).all()


@pytest.mark.parametrize("mode", ["1", "P", "LA", "RGB", "RGBA", "CMYK"])
def test_every_colour_mode_keeps_its_look(prepare, tmp_path, mode):
    original = Image.fromarray(colours()).convert(mode)
    original.save(tmp_path / "a.tif")
    assert (prepare(tmp_path / "a.tif").shown() == np.asarray(original.convert("RGB"))).all()


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_loses_its_metadata_and_nothing_else(prepare, tmp_path, progressive):
    hidden = {"exif": exif(Artist=SECRET), "comment": SECRET, "xmp": SECRET.encode(), "restart_marker_blocks": 2}
    file = picture(tmp_path / f"{SECRET}.jpg", colours(), progressive=progressive, **hidden)
    file.write_bytes(file.read_bytes() + SECRET.encode())
    medium = prepare(file)
    assert medium.manifest["parts"] == {"0": "image/jpeg"}
    assert SECRET.encode() not in medium.served
    assert (medium.shown() == np.asarray(Image.open(file))).all()


@pytest.mark.parametrize(
    "stream",
    [imagecodecs.jpeg8_encode(colours(), lossless=True), with_adobe_marker(jpeg(colours()), transform=0)],
    ids=["a coding that browsers lack", "blocks that disagree on its colours"],
)
def test_a_jpeg_that_a_browser_would_show_otherwise_travels_as_png(prepare, tmp_path, stream):
    (tmp_path / "a.jpg").write_bytes(stream)
    medium = prepare(tmp_path / "a.jpg")
    assert medium.manifest["parts"] == {"0": "image/png"}
    assert abs(medium.shown() - colours()).mean() < 2


def test_what_was_erased_to_transparency_is_not_served(prepare, tmp_path):
    pixels = np.dstack([colours(), np.full((48, 64), 255, np.uint8)])
    pixels[:10, :, 3] = 0
    served = np.asarray(Image.open(prepare(picture(tmp_path / "a.png", pixels)).folder / "0"))
    assert not served[:10].any()
    assert (served[10:] == pixels[10:]).all()


def test_a_png_loses_its_metadata(prepare, tmp_path):
    text = PngImagePlugin.PngInfo()
    text.add_text("Author", SECRET)
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    medium = prepare(
        picture(tmp_path / "a.png", colours(), pnginfo=text, exif=exif(Artist=SECRET), icc_profile=profile)
    )
    assert SECRET.encode() not in medium.served
    assert not Image.open(medium.folder / "0").info


@pytest.mark.parametrize(("name", "mode"), [("a.jpg", "RGB"), ("a.png", "P")])
def test_a_colour_profile_is_applied_before_it_is_dropped(prepare, tmp_path, name, mode):
    Image.fromarray(colours()).convert(mode).save(file := tmp_path / name, icc_profile=ADOBE_RGB)
    stored = Image.open(file).convert("RGB")
    assert abs(from_adobe_rgb(stored).astype(int) - stored).max() > 10
    assert (prepare(file).shown() == from_adobe_rgb(stored)).all()


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp"])
def test_a_photograph_taken_sideways_is_upright(prepare, tmp_path, name):
    file = picture(tmp_path / name, colours(), exif=exif(Orientation=6), quality=100 if name != "a.tif" else None)
    assert abs(prepare(file).shown() - np.rot90(colours(), -1)).mean() < 4


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_applied_at_every_depth(prepare, tmp_path, orientation):
    pixels, block = scene(0, 65535), exif(Orientation=orientation)
    plain = picture(tmp_path / "a.png", pixels, exif=block)
    chunk, stream = b"eXIf" + block.tobytes()[6:], imagecodecs.png_encode(np.dstack([pixels] * 3))
    chunk = (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
    (tmp_path / "rgb.png").write_bytes(stream[:33] + chunk + stream[33:])
    for file in (plain, tmp_path / "rgb.png", picture(tmp_path / "a.tif", pixels, exif=block)):
        assert np.array_equal(prepare(file).values, ImageOps.exif_transpose(Image.open(plain))), file.name


def test_a_transparent_drawing_lies_on_white(prepare, tmp_path):
    pixels = np.zeros((8, 8, 4), np.uint8)
    pixels[4, :, 3] = 255
    shown = prepare(picture(tmp_path / "a.png", pixels)).shown()
    assert (shown[0, 0, 0], shown[4, 0, 0]) == (255, 0)


def test_a_folder_of_pictures_is_counted_as_people_count(prepare, tmp_path):
    for number in (10, 2, 1):
        picture(tmp_path / "map" / f"slice {number}.png", np.full((4, 4), number, np.uint8))
    medium = prepare(tmp_path / "map")
    assert [medium.shown(index)[0, 0, 0] for index in range(3)] == [1, 2, 10]
    picture(tmp_path / "map" / "slice 0.png", np.zeros((4, 5), np.uint8))
    assert prepare(tmp_path / "map").fault.startswith("map/slice 0.png does not fit its series: the size is 5 × 4")


@pytest.mark.parametrize(("name", "fps"), [("a.tif", None), ("a.gif", 20), ("a.png", 20)])
def test_pages_are_a_series_and_an_animation_plays(prepare, tmp_path, name, fps):
    first, *others = (Image.new("L", (4, 4), shade) for shade in (30, 20, 10))
    first.save(tmp_path / name, save_all=True, append_images=others, duration=[50, 50, 2000])
    medium = prepare(tmp_path / name)
    assert [medium.shown(index)[0, 0, 0] for index in range(3)] == [30, 20, 10]
    assert medium.manifest.get("fps") == fps


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif", "a.bmp"])
def test_a_picture_that_is_cut_short_is_refused(prepare, tmp_path, name):
    file = picture(tmp_path / name, colours())
    file.write_bytes(file.read_bytes()[:-150])
    assert prepare(file).fault.startswith(name)


def test_a_huge_picture_is_refused_by_its_header(prepare, tmp_path):
    (tmp_path / "a.pgm").write_bytes(b"P5 20000 20000 255 ")
    assert prepare(tmp_path / "a.pgm").fault.startswith("a.pgm is 20,000 × 20,000 pixels; the limit is")
