"""What is painted, held against pydicom's rendering."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.studies.media import samples
from tests.studies.media.samples import colours, dicom, picture, save, scene


def worst_errors(viewer, site, files):
    """At actual size, in the first two frames of each file."""
    errors = {}
    for name, (file, frames) in files.items():
        view = site.view(file)
        view["manifest"].pop("aspect", None)  # stretching has its own test
        viewer.show(view)
        viewer.press("a")
        errors[name] = abs(viewer.image() - frames[0]).max()
        if len(frames) > 1:
            viewer.press("ArrowDown")
            expect(viewer.note("slice")).to_contain_text("2 of")
            errors[name] = max(errors[name], abs(viewer.image() - frames[1]).max())
    return {name: error for name, error in errors.items() if error > 1}


def test_every_kind_of_dicom_is_painted_as_pydicom_renders_it(new_viewer, site, tmp_path):
    viewer = new_viewer(viewport={"width": 320, "height": 400})
    assert not worst_errors(viewer, site, samples.build_kinds(tmp_path))


def test_the_files_that_pydicom_ships_are_painted_as_it_renders_them(new_viewer, site):
    files = samples.shipped_images()
    small = {name: each for name, each in files.items() if max(each[1].shape[1:3]) <= 128}
    assert len(files) > 50
    assert not worst_errors(new_viewer(viewport={"width": 320, "height": 440}), site, small)
    large = {name: each for name, each in files.items() if name not in small}
    assert not worst_errors(new_viewer(viewport={"width": 820, "height": 1240}), site, large)


def test_pictures_are_painted_as_saved(viewer, site, tmp_path):
    deep = np.dstack([scene(0, 65535) / 257] * 3)
    files = {name: (picture(tmp_path / name, scene(0, 65535)), [deep]) for name in ("a.png", "a.tif")}
    for name in ("b.png", "b.jpg"):
        files[name] = (picture(tmp_path / name, colours()), [np.asarray(Image.open(tmp_path / name))])
    assert not worst_errors(viewer, site, files)


def test_a_plane_that_inflates_in_many_chunks_keeps_every_value(viewer, site, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 65536, (301, 499), np.uint16)
    viewer.show(site.view(picture(tmp_path / "a.png", pixels)))
    read = "(({levels, intercept}) => [levels[0].codes.join(), intercept])(stage.panes[0].medium.frame(0))"
    codes, intercept = viewer.page.evaluate(read)
    assert (np.array(codes.split(","), int) + intercept == pixels.ravel()).all()


def test_monochrome1_is_no_negative_on_the_screen_itself(viewer, site, tmp_path):
    pixels = np.zeros((40, 60), np.uint16)
    pixels[:, 30:] = 4095
    viewer.show(site.view(save(dicom(pixels, "MONOCHROME1", 12), tmp_path / "a")))
    screen = Image.open(io.BytesIO(viewer.page.screenshot())).convert("L")
    assert [screen.getpixel(viewer.point(across)) for across in (-100, 100)] == [255, 0]


def test_a_narrow_window_shows_what_eight_bits_would_have_lost(viewer, site, tmp_path):
    pixels = scene(1064, 1104)  # 40 to 80 HU, among air and metal
    pixels[0, :2] = 0, 65535
    file = save(dicom(pixels, **(samples.CT | {"WindowWidth": 60000})), tmp_path / "a")
    viewer.show(site.view(file))
    viewer.press("a")
    assert np.ptp(viewer.image()[1:]) <= 1
    viewer.page.get_by_label("Window preset").select_option("Brain")
    samples.change(file, WindowWidth=80)
    assert abs(viewer.image() - samples.reference(file)[0]).max() <= 1


@pytest.mark.parametrize(("spacing", "shape"), [([2, 1], (96, 64)), ([1, 2], (48, 128))])
def test_pixels_are_made_square(viewer, site, tmp_path, spacing, shape):
    file = save(dicom(scene(), PixelSpacing=spacing, **samples.WINDOW), tmp_path / "a")
    viewer.show(site.view(file))
    viewer.press("a")
    expected = Image.fromarray(samples.reference(file)[0].round().astype(np.uint8)).resize(shape[::-1], Image.BILINEAR)
    assert abs(viewer.image() - np.asarray(expected)).max() <= 2


@pytest.mark.parametrize("colour", [False, True])
def test_a_wide_ecg_keeps_its_thin_lines_fitted_and_is_exact_at_actual_size(new_viewer, site, tmp_path, colour):
    pixels = np.full((601, 5001, 3), (255, 250 if colour else 255, 255), np.uint8)
    pixels[:, 50::101] = 0
    viewer = new_viewer(device_scale_factor=2, viewport={"width": 500, "height": 500})
    viewer.show(site.view(picture(tmp_path / "a.png", pixels)))
    row = viewer.image()[20, :, 0]
    assert len(row) >= 999
    assert (np.diff((row < 245).astype(int)) == 1).sum() == 50
    viewer.press("a")
    row = viewer.image()[20, :, 0]
    assert set(row) == {0, 255}
    assert set(np.diff(np.flatnonzero(row == 0))) == {101}


def test_a_transparent_drawing_lies_on_white(viewer, site, tmp_path):
    pixels = np.zeros((8, 8, 4), np.uint8)
    pixels[4, :, 3] = 255
    viewer.show(site.view(picture(tmp_path / "a.png", pixels)))
    viewer.press("a")
    assert viewer.image()[:, 0, 0].tolist() == [255] * 4 + [0] + [255] * 3
