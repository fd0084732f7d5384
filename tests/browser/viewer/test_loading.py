import numpy as np
import pytest
from playwright.sync_api import Error, expect

from tests.studies.media import samples
from tests.studies.media.samples import picture, scene, series


@pytest.fixture
def image(site, tmp_path):
    return lambda: site.view(picture(tmp_path / "a.png", scene()))


def test_what_was_fetched_ahead_is_not_fetched_again_until_released(viewer, site, image):
    first, second = image(), image()
    viewer.page.evaluate("views => viewer.prefetch(views)", [first, second])
    viewer.page.evaluate("views => viewer.release(views)", [first])
    viewer.show(first, second)
    assert [site.requests.count(view["url"] + "0") for view in (first, second)] == [1, 2]


def test_release_spares_what_is_on_the_stage(viewer, site, tmp_path):
    viewer.show(site.view(series(tmp_path / "knee", [1, 2])))
    viewer.page.evaluate("viewer.release([])")
    viewer.press("ArrowDown")
    expect(viewer.note("slice")).to_have_text("Slice 2 of 2")


def test_the_last_case_is_gone_and_nothing_is_ready_while_the_next_loads(viewer, site, image):
    slow = image()
    gate = site.hold(slow["url"] + "0")
    viewer.show(image())
    viewer.start(image(), slow)
    expect(viewer.page.locator("canvas")).to_have_count(0)
    assert not viewer.done()
    gate.set()
    assert viewer.page.evaluate("shown")
    assert viewer.image(1).any()


def test_a_refused_or_damaged_image_rejects_and_can_be_tried_again(viewer, site, image):
    view = image()
    part = site.part(view, "0")
    site.refused.add(view["url"] + "0")
    viewer.page.evaluate("views => viewer.prefetch(views)", [view])
    with pytest.raises(Error, match="503"):
        viewer.show(image(), view)
    site.refused.clear()
    whole = part.read_bytes()
    part.write_bytes(whole[:-9])
    with pytest.raises(Error):
        viewer.show(view)
    part.write_bytes(whole)
    viewer.show(view)
    assert viewer.image().any()


def test_a_line_that_goes_silent_rejects(viewer, site, image):
    view = image()
    site.hold(view["url"] + "0")
    viewer.page.clock.install()
    with viewer.page.expect_request(f"**{view['url']}0"):
        viewer.page.evaluate("view => { window.shown = stage.show([view]).catch(String) }", view)
    viewer.page.clock.fast_forward(21_000)
    assert "Abort" in viewer.page.evaluate("shown")


def test_the_first_slice_appears_before_the_rest_and_none_stands_under_anothers_number(viewer, site, tmp_path):
    view = site.view(series(tmp_path / "knee", [1, 2, 3]))
    gate = site.hold(view["url"] + "1", view["url"] + "2")
    viewer.show(view)
    viewer.press("End")
    expect(viewer.note("status")).to_have_text("Loading…")
    assert (viewer.note("slice").inner_text(), viewer.image()[100, 100, 0]) == ("Slice 1 of 3", 10)
    gate.set()
    expect(viewer.note("slice")).to_have_text("Slice 3 of 3")
    assert viewer.image()[100, 100, 0] == 30


def test_a_slice_that_fails_is_reported_and_comes_by_itself_later(viewer, site, tmp_path):
    view = site.view(series(tmp_path / "knee", [1, 2]))
    site.refused.add(view["url"] + "1")
    viewer.show(view)
    viewer.press("End")
    expect(viewer.note("status")).to_contain_text("could not be loaded")
    assert len(viewer.events("media_failure")) == 1
    site.refused.clear()
    expect(viewer.note("slice")).to_have_text("Slice 2 of 2")


def test_a_series_too_large_to_keep_unpacked_is_fetched_once_and_shown_whole(viewer, site, tmp_path):
    pixels = np.arange(7, dtype=np.uint8)[:, None, None] * np.full((7, 4000, 4000), 30, np.uint8)
    view = site.view(samples.save(samples.dicom(pixels), tmp_path / "a"))
    viewer.show(view)
    for key, number in [*(("ArrowDown", n) for n in range(2, 8)), ("Home", 1)]:
        viewer.press(key)
        expect(viewer.note("slice")).to_have_text(f"Slice {number} of 7")
        assert viewer.image()[9, 9, 0] == (number - 1) * 30
    assert sum(path.startswith(view["url"]) for path in site.requests) == 7
