import numpy as np
import pytest
from playwright.sync_api import Error, expect

from tests.browser.viewer.conftest import bounds
from tests.studies.media.samples import dicom, picture, save, series

BOX = {"x": 640, "y": 320, "width": 160, "height": 80}


def patch(scale=1, level=255, dtype=np.uint8):
    pixels = np.zeros((800 // scale, 1200 // scale), dtype)
    pixels[320 // scale : 400 // scale, 640 // scale : 800 // scale] = level
    return pixels


def explanation(site, folder, kind):
    if kind == "boxes":
        return {"kind": kind, "view": 0, "boxes": [BOX]}
    pixels = {
        "heatmap": patch(2),
        "mask": patch(1, 1),
        "overlay": np.dstack([patch(), 0 * patch(), 0 * patch(), patch()]),
    }
    return {"kind": kind, "view": 0, "medium": site.view(picture(folder / f"{kind}.png", pixels[kind]))}


def coloured(viewer):
    return np.ptp(viewer.canvas()[..., :3], axis=2) > 40


@pytest.fixture
def lesion(site, tmp_path):
    return site.view(save(dicom(patch(1, 120), PixelSpacing=[1.25, 1]), tmp_path / "a"))


@pytest.mark.parametrize("kind", ["heatmap", "mask", "overlay", "boxes"])
def test_it_stays_on_the_lesion_under_zoom_pan_and_resizing(viewer, site, lesion, tmp_path, kind):
    viewer.show(lesion)
    viewer.overlay(explanation(site, tmp_path, kind))
    moves = [
        lambda: None,
        lambda: (viewer.press("+", "+", "+"), viewer.drag(-70, 45)),
        lambda: viewer.page.set_viewport_size({"width": 700, "height": 760}),
    ]
    for move in moves:
        move()
        marked = bounds(coloured(viewer))
        viewer.press("x")
        assert not coloured(viewer).any()
        assert marked == pytest.approx(bounds(viewer.canvas()[..., 0] > 60), abs=2)
        viewer.press("x")


def test_its_arrival_does_not_move_the_image(new_viewer, site, lesion, tmp_path):
    viewer = new_viewer(viewport={"width": 640, "height": 600})
    viewer.show(lesion)
    viewer.press("+")
    before, box = viewer.canvas(), viewer.box()
    viewer.overlay(explanation(site, tmp_path, "heatmap"))
    viewer.press("x")
    assert viewer.box() == box
    assert (viewer.canvas() == before).all()


def test_opacity_blends_and_the_window_leaves_it_alone(viewer, site, lesion, tmp_path):
    viewer.show(lesion)
    viewer.overlay(explanation(site, tmp_path, "overlay"))
    top, left, *_ = bounds(coloured(viewer)) + 8
    assert viewer.canvas()[top, left, :3] == pytest.approx([187.5, 60, 60], abs=1.5)
    viewer.page.get_by_role("slider", name="Opacity").fill("100")
    viewer.press("n")
    assert viewer.canvas()[top, left, :3].tolist() == [255, 0, 0]
    assert viewer.events("overlay_opacity") == [{"type": "overlay_opacity", "opacity": 1}]
    viewer.page.get_by_role("slider", name="Opacity").press("Home")
    assert viewer.canvas()[top, left, 0] > viewer.canvas()[top, left, 1]


def test_a_coloured_mask_shows_on_white_and_its_black_hides_nothing(viewer, site, tmp_path):
    viewer.show(site.view(picture(tmp_path / "white.png", 255 | patch())))
    mask = site.view(picture(tmp_path / "mask.png", np.dstack([patch(), 0 * patch(), 0 * patch()])))
    viewer.overlay({"kind": "mask", "view": 0, "medium": mask})
    assert coloured(viewer).any()
    assert viewer.image()[9, 9].tolist() == [255, 255, 255]


def test_maps_and_boxes_keep_to_their_slices(viewer, site, tmp_path):
    for number in range(3):
        picture(tmp_path / "map" / f"{number}.png", np.full((6, 8), 255 * (number == 1), np.uint8))
    viewer.show(site.view(series(tmp_path / "knee", [1, 2, 3])))
    viewer.press("ArrowDown")
    heat = {"kind": "heatmap", "view": 0, "medium": site.view(tmp_path / "map")}
    viewer.overlay(heat, {"kind": "boxes", "view": 0, "boxes": [{"x": 4, "y": 4, "width": 8, "height": 8, "slice": 2}]})
    assert coloured(viewer).mean() > 0.5
    assert viewer.page.locator(".viewer-marks span").evaluate_all("all => all.map((tick) => tick.style.left)") == [
        "50%",
        "100%",
    ]
    viewer.press("ArrowDown")
    expect(viewer.note("slice")).to_have_text("Slice 3 of 3")
    assert 0 < coloured(viewer).mean() < 0.02
    viewer.press("Home")
    expect(viewer.note("slice")).to_have_text("Slice 1 of 3")
    assert not coloured(viewer).any()


def test_a_slice_never_appears_without_its_map(viewer, site, tmp_path):
    viewer.show(site.view(series(tmp_path / "knee", [1, 2])))
    medium = site.view(series(tmp_path / "map", [20, 25]))
    gate = site.hold(medium["url"] + "1")
    viewer.overlay({"kind": "heatmap", "view": 0, "medium": medium})
    viewer.press("ArrowDown")
    expect(viewer.note("status")).to_have_text("Loading…")
    expect(viewer.note("slice")).to_have_text("Slice 1 of 2")
    gate.set()
    expect(viewer.note("slice")).to_have_text("Slice 2 of 2")


def test_neither_it_nor_its_view_appears_without_the_other(viewer, site, lesion, tmp_path):
    heat = explanation(site, tmp_path, "heatmap")
    gate = site.hold(heat["medium"]["url"] + "0")
    viewer.page.evaluate("views => viewer.prefetch(views)", [lesion])
    viewer.start(lesion, explanations=[heat])
    assert not viewer.done()
    expect(viewer.page.locator("canvas")).to_have_count(0)
    gate.set()
    assert viewer.page.evaluate("shown")
    assert coloured(viewer).any()


def test_it_is_not_ready_until_it_is_painted_on_the_slice_that_the_reader_is_at(viewer, site, tmp_path):
    viewer.show(knee := site.view(series(tmp_path / "knee", [1, 2])))
    viewer.press("ArrowDown")
    expect(viewer.note("slice")).to_have_text("Slice 2 of 2")
    medium = site.view(series(tmp_path / "map", [20, 25]))
    site.refused.add(medium["url"] + "1")
    with pytest.raises(Error, match="503"):
        viewer.overlay({"kind": "heatmap", "view": 0, "medium": medium})

    site.refused.clear()
    viewer.show(knee)
    viewer.press("ArrowDown")
    viewer.overlay({"kind": "heatmap", "view": 0, "medium": medium})
    assert viewer.page.evaluate("stage.overlays.layers[0].isReady(1)")


def test_one_that_cannot_be_shown_rejects_and_can_be_tried_again(viewer, site, lesion, tmp_path):
    viewer.show(lesion)
    with pytest.raises(Error, match="does not fit"):
        viewer.overlay({"kind": "heatmap", "view": 0, "medium": site.view(series(tmp_path / "map", [1, 2]))})
    heat = explanation(site, tmp_path, "heatmap")
    site.refused.add(heat["medium"]["url"] + "0")
    with pytest.raises(Error, match="503"):
        viewer.overlay(heat)
    site.refused.clear()
    viewer.overlay(heat)
    assert coloured(viewer).any()


def test_it_does_not_outlive_its_case(viewer, site, lesion, tmp_path):
    viewer.show(lesion)
    viewer.overlay(explanation(site, tmp_path, "boxes"))
    viewer.show(site.view(picture(tmp_path / "next.png", patch())))
    assert not coloured(viewer).any()
    expect(viewer.button("Boxes")).to_be_hidden()


def test_only_the_time_for_which_it_could_be_seen_is_logged(viewer, site, lesion, tmp_path):
    def wait(ms):
        viewer.page.evaluate("async ms => { await painted(); now += ms }", ms)

    viewer.page.evaluate("window.now = 0, performance.now = () => now")
    viewer.show(lesion)
    wait(1)
    viewer.overlay(explanation(site, tmp_path, "heatmap") | {"label": "Saliency"})
    wait(20)
    viewer.button("Saliency").click()
    wait(300)
    viewer.button("Saliency").click()
    wait(4000)
    assert [event["type"] for event in viewer.events("overlay_on", "overlay_off")] == ["overlay_off", "overlay_on"]
    assert viewer.flush("overlay_viewed") == [
        {"type": "overlay_viewed", "kind": "heatmap", "label": "Saliency", "view": 0, "ms": 4020}
    ]
    assert viewer.events("viewed")[0]["ms"] == 4321

    wait(7)
    assert [event["ms"] for event in viewer.flush("overlay_viewed") + viewer.events("viewed")] == [7, 7]


@pytest.mark.parametrize("has_touch", [False, True])
def test_its_switch_can_be_read_in_a_narrow_window(new_viewer, site, lesion, tmp_path, has_touch):
    viewer = new_viewer(viewport={"width": 390, "height": 800}, has_touch=has_touch)
    viewer.show(lesion)
    viewer.overlay(explanation(site, tmp_path, "heatmap") | {"label": "Saliency map"})
    name = viewer.page.locator(".viewer-switches span")
    assert name.evaluate("name => name.scrollWidth - name.clientWidth") == 0
