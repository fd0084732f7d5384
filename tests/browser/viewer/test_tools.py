import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.viewer.conftest import bounds
from tests.studies.media import samples
from tests.studies.media.samples import dicom, item, picture, save, scene, series


@pytest.fixture
def target(site, tmp_path):
    """Grey, with a white square off the middle. A pixel is 0.5 mm across and 0.25 mm down."""
    pixels = np.full((400, 300), 1000, np.uint16)
    pixels[150:170, 170:180] = 4000
    return site.view(save(dicom(pixels, PixelSpacing=[0.25, 0.5], **samples.WINDOW), tmp_path / "a"), "Target")


@pytest.fixture
def knee(site, tmp_path):
    return site.view(series(tmp_path / "knee", [3, 1, 5, 2, 4]), "Knee")


def square(viewer, pane=0):
    return bounds(viewer.canvas(pane)[..., 0] > 160)


def test_the_wheel_zooms_around_the_pointer_and_a_drag_pans(viewer, target):
    viewer.show(target)
    top, left, bottom, right = fitted = square(viewer)
    viewer.page.mouse.move(int(left), int(top) + viewer.box()["y"])
    for _ in range(4):
        viewer.page.mouse.wheel(0, -100)
    expect(viewer.note("zoom")).to_have_text(f"{round(viewer.box()['height'] / 400 * 1.2**4 * 100)}%")
    zoomed = square(viewer)
    assert zoomed == pytest.approx([top, left, top + (bottom - top) * 1.2**4, left + (right - left) * 1.2**4], abs=3)
    viewer.drag(-40, 30)
    assert square(viewer) - zoomed == pytest.approx([30, -40, 30, -40], abs=1)
    viewer.button("Fit").click()
    assert (square(viewer) == fitted).all()


def test_two_fingers_zoom_and_one_scrolls(new_viewer, target, knee):
    viewer = new_viewer(has_touch=True)
    session = viewer.page.context.new_cdp_session(viewer.page)

    def touch(*moments):
        for kind, points in zip(("touchStart", "touchMove", "touchEnd"), (*moments, []), strict=True):
            fingers = [dict(zip("xy", viewer.point(*point), strict=True), id=n) for n, point in enumerate(points)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    viewer.show(target)
    viewer.press("a")
    touch([(-50, 0), (50, 0)], [(-100, 0), (100, 0)])
    expect(viewer.note("zoom")).to_have_text("200%")
    viewer.show(knee)
    touch([(0, 0)], [(0, 50)])
    expect(viewer.note("slice")).to_have_text("Slice 3 of 5")


def test_the_window_follows_the_right_button_the_sliders_and_the_keys(viewer, target):
    viewer.show(target)
    shades = [viewer.image()[5, 5, 0]]
    viewer.drag(0, -60, "right")
    expect(viewer.note("window")).to_have_text("W 2400 L 1320")
    shades.append(viewer.image()[5, 5, 0])
    viewer.press("b")
    shades.append(viewer.image()[5, 5, 0])
    viewer.button("Window and level").click()
    viewer.page.get_by_role("slider", name="Level").fill("-200")
    shades.append(viewer.image()[5, 5, 0])
    assert shades == pytest.approx([43, 94, 106, 128], abs=1)
    expect(viewer.page.get_by_label("Window preset")).to_have_value("Custom window")


def test_the_key_reaches_every_preset_of_a_ct_that_opens_in_one_of_them(viewer, site, tmp_path):
    soft_tissue = samples.CT | {"WindowCenter": 40, "WindowWidth": 400}
    viewer.show(site.view(save(dicom(scene(), **soft_tissue), tmp_path / "a")))
    for name in ("Full range", "Soft tissue", "Lung", "Bone", "Brain", "Liver", "Default window"):
        viewer.press("l")
        expect(viewer.page.get_by_label("Window preset")).to_have_value(name)


def test_invert_works_on_colour_too_and_reset_undoes_everything(viewer, site, tmp_path):
    viewer.show(site.view(picture(tmp_path / "a.png", samples.colours())))
    before = viewer.image()
    viewer.press("n")
    assert (viewer.image() == 255 - before).all()
    expect(viewer.button("Invert")).to_have_attribute("aria-pressed", "true")
    viewer.press("+", "c", "Shift+ArrowLeft", "z")
    assert (viewer.image() == before).all()


def test_the_ruler_measures_in_millimetres_by_drag_two_clicks_or_keys(viewer, target):
    viewer.show(target)
    viewer.press("a", "m")  # a screen pixel is now 0.25 mm either way
    viewer.drag(120, 160)
    expect(viewer.note("spoken")).to_have_text("50.0 mm")
    viewer.page.mouse.click(*viewer.point(-40, 0))
    viewer.page.mouse.click(*viewer.point(40, 0))
    expect(viewer.note("spoken")).to_have_text("20.0 mm")
    viewer.press("ArrowRight", "ArrowRight", "Shift+ArrowDown", "+")
    expect(viewer.note("spoken")).to_have_text("21.0 mm")


def test_the_ruler_keeps_to_the_tissue_of_an_ultrasound_image_with_a_trace(viewer, site, tmp_path):
    scale = {"PhysicalUnitsYDirection": 3, "PhysicalDeltaX": 0.01, "PhysicalDeltaY": 0.01}
    corners = {
        "RegionLocationMinX0": 0,
        "RegionLocationMinY0": 0,
        "RegionLocationMaxX1": 299,
        "RegionLocationMaxY1": 199,
    }
    regions = [item(PhysicalUnitsXDirection=3, **scale, **corners), item(PhysicalUnitsXDirection=4, **scale)]
    viewer.show(site.view(save(dicom(scene(shape=(300, 300)), SequenceOfUltrasoundRegions=regions), tmp_path / "a")))
    viewer.press("a", "m")
    viewer.drag(100, 0)
    expect(viewer.note("spoken")).to_have_text("10.0 mm")
    viewer.page.mouse.click(*viewer.point(-40, -40))
    viewer.page.mouse.click(*viewer.point(-40, 100))
    expect(viewer.note("spoken")).to_have_text("No scale here")


def test_there_is_no_ruler_without_a_spacing(viewer, site, tmp_path):
    viewer.show(site.view(picture(tmp_path / "a.png", scene())))
    expect(viewer.button("Pan")).to_be_visible()
    expect(viewer.button("Measure")).to_be_hidden()


def test_slices_follow_wheel_keys_and_slider_in_order_of_position(viewer, knee):
    viewer.show(knee)
    viewer.page.mouse.move(*viewer.point())
    moves = [
        lambda: viewer.page.mouse.wheel(0, 100),
        lambda: viewer.press("ArrowDown"),
        lambda: viewer.page.get_by_role("slider", name="Slice").fill("4"),
        lambda: viewer.button("Next slice").click(),
    ]
    for number, move in enumerate(moves, 2):
        move()
        expect(viewer.note("slice")).to_have_text(f"Slice {number} of 5")
        assert viewer.image()[100, 100, 0] == number * 10
    (viewed,) = viewer.flush("viewed")
    assert (viewed["label"], viewed["frames_seen"], viewed["frames"]) == ("Knee", 5, 5)


def test_a_multi_frame_file_with_a_rate_plays(viewer, site, tmp_path):
    viewer.show(site.view(save(dicom(np.stack([scene()] * 3), FrameTime=100), tmp_path / "a")))
    viewer.press("k")
    viewer.page.locator(".viewer-slice", has_text="Frame 3 of 3").wait_for()
    viewer.button("Pause").click()
    assert [event["type"] for event in viewer.events("play", "clip_pause")] == ["play", "clip_pause"]


def test_the_view_stays_as_the_reader_left_it_but_a_new_case_starts_afresh(viewer, site, knee, target, tmp_path):
    viewer.show(knee)
    viewer.press("+", "b", "n", "Shift+ArrowUp", "End")
    expect(viewer.note("slice")).to_have_text("Slice 5 of 5")
    left = viewer.canvas()
    viewer.show(knee, sameCase=True)
    assert (viewer.canvas() == left).all()

    zoom = viewer.note("zoom").inner_text()
    viewer.show(site.view(series(tmp_path / "aided", [1, 2])), sameCase=True)
    expect(viewer.note("zoom")).to_have_text(zoom)
    viewer.show(target)
    expect(viewer.note("window")).to_have_text("W 2400 L 1800")
    assert viewer.image().shape[1] == viewer.box()["width"] or viewer.image().shape[0] == viewer.box()["height"]


def test_views_lie_side_by_side_and_the_tools_act_on_one(viewer, knee, target):
    viewer.show(knee, target)
    assert viewer.box(0)["y"] == viewer.box(1)["y"]
    untouched = viewer.canvas(0)
    viewer.press("v", "n")
    expect(viewer.note("window", 1)).to_contain_text("Inverted")
    assert (viewer.canvas(0) == untouched).all()
    viewer.press("g")
    expect(viewer.page.get_by_role("application", name="Knee")).to_be_hidden()
    assert viewer.box(1)["width"] == 900


def test_full_screen_takes_the_whole_page(viewer, target):
    viewer.show(target)
    viewer.button("Full screen").click()
    expect(viewer.button("Full screen")).to_have_attribute("aria-pressed", "true")
    assert viewer.page.evaluate("document.fullscreenElement.tagName") == "HTML"


def test_keys_leave_typing_alone_and_can_be_confined_to_the_image(viewer, target):
    viewer.show(target)
    before = viewer.canvas()
    viewer.page.get_by_label("Comment").press_sequentially("n+b")
    viewer.page.evaluate("document.activeElement.blur(), window.noKeys = true")
    viewer.press("n")
    assert (viewer.canvas() == before).all()
    viewer.page.get_by_role("application").press("n")
    expect(viewer.note("window")).to_contain_text("Inverted")


def test_no_key_of_the_reading_room_is_taken(viewer):
    keys = set(viewer.page.evaluate("stage.commands.flatMap((command) => command.keys)"))
    assert "F" in keys
    assert not keys & {*"0123456789?QWERTYUIOP", "Enter", "Tab"}


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_axe_finds_nothing(viewer, site, knee, target, tmp_path, axe, theme):
    viewer.page.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
    clip = samples.clip(tmp_path / "a.webm")
    viewer.show(knee, target, site.view(clip, "Clip"), site.view(clip, max_plays=2))
    viewer.overlay({"kind": "boxes", "view": 1, "boxes": [{"x": 1, "y": 1, "width": 9, "height": 9}]})
    viewer.press("j")
    axe(viewer.page)
