import subprocess

import pytest
from playwright.sync_api import Error, expect

from studies.media.clips import ffmpeg
from tests.studies.media.samples import VP9, clip, stripe


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return clip(tmp_path_factory.mktemp("clip") / "a.webm", rate=20)


def on_frame(viewer, number):
    expect(viewer.note("slice")).to_have_text(f"Frame {number} of 20")
    return stripe(viewer.image()) == number - 1


def play_through(viewer):
    viewer.page.evaluate("events.length = 0")
    viewer.press("k")
    viewer.page.evaluate("async () => { while (!events.some((event) => event.type === 'clip_end')) await painted() }")


@pytest.mark.parametrize(
    ("name", "coding"),
    [
        ("uneven.webm", ("-vf", "setpts=N*N", "-fps_mode", "passthrough", *VP9)),
        ("converted.mpg", ("-c:v", "mpeg2video", "-q:v", "2", "-bf", "2")),
    ],
)
def test_stepping_and_seeking_land_on_the_very_frame(viewer, site, tmp_path, name, coding):
    viewer.show(site.view(clip(tmp_path / name, coding, rate="30000/1001")))
    assert on_frame(viewer, 1)
    for key, number in [(".", 2), (".", 3), ("End", 20), (",", 19), ("PageUp", 9), ("ArrowLeft", 8)]:
        viewer.press(key)
        assert on_frame(viewer, number)
    viewer.page.get_by_role("slider", name="Frame").fill("15")
    assert on_frame(viewer, 15)
    viewer.page.evaluate("stage.flush()")
    seeks = viewer.events("seek")
    assert (seeks[0]["from_frame"], seeks[-1]["frame"]) == (1, 15)


@pytest.mark.parametrize(("size", "codec"), [("64x48", "png"), ("64x48", "mjpeg"), ("1280x720", "png")])
def test_conversion_keeps_colours(viewer, site, tmp_path, size, codec):
    scene = f"color=0xc83c50:{size}:duration=0.08,format=rgb24,pad=iw+16:ih"
    subprocess.run([ffmpeg(), "-v", "error", "-f", "lavfi", "-i", scene, "-c:v", codec, tmp_path / "a.avi"], check=True)
    viewer.show(site.view(tmp_path / "a.avi"))
    assert viewer.image()[99, 99] == pytest.approx([0xC8, 0x3C, 0x50], abs=4)


def test_it_plays_by_itself_replays_and_logs_the_time_watched(new_viewer, site, file):
    viewer = new_viewer(reduced_motion="no-preference")
    viewer.show(site.view(file))
    expect(viewer.button("Replay")).to_be_visible()
    assert on_frame(viewer, 20)
    assert [event["type"] for event in viewer.events("play", "clip_pause", "clip_end")] == ["play", "clip_end"]
    viewer.page.get_by_label("Speed").select_option("0.5×")
    assert viewer.events("speed")[0]["speed"] == 0.5
    play_through(viewer)
    (viewed,) = viewer.flush("viewed")
    assert 2500 < viewed["played_ms"] < viewed["ms"]  # a second at full speed, and two at half
    assert viewed["frames_seen"] > 5
    (frames,) = viewer.events("frame_times")
    times = list(map(int, frames["ms"].split()))
    assert (frames["from_frame"], len(times), sum(times)) == (1, 20, viewed["ms"])
    assert 5 < sum(ms > 0 for ms in times) <= viewed["frames_seen"]


@pytest.mark.parametrize("fault", ["refused", "garbled", "sound only", "never arrives"])
def test_a_clip_that_stays_blank_never_counts_as_shown(viewer, site, file, fault):
    view = site.view(file)
    part = site.part(view, "clip.webm")
    if fault == "refused":
        site.refused.add(view["url"] + part.name)
    elif fault == "garbled":
        part.write_bytes(part.read_bytes()[:300] + bytes(2000))
    elif fault == "sound only":  # how a browser without the codec treats a clip with sound
        sound = ["-f", "lavfi", "-i", "sine=duration=1", "-f", "wav", "-y", part]
        subprocess.run([ffmpeg(), "-v", "error", *sound], check=True)
    else:
        site.hold(view["url"] + part.name)
        viewer.page.evaluate(
            "() => { const now = performance.now.bind(performance); performance.now = () => now() * 100 }"
        )
    with pytest.raises(Error):
        viewer.show(view)
    expect(viewer.page.locator("canvas")).to_have_count(0)


def test_a_box_keeps_to_its_frame_of_a_clip(viewer, site, file):
    viewer.show(site.view(file))
    viewer.overlay({"kind": "boxes", "view": 0, "boxes": [{"x": 60, "y": 9, "width": 40, "height": 40, "slice": 1}]})
    greens = []
    for number in (1, 2, 3):
        expect(viewer.note("slice")).to_have_text(f"Frame {number} of 20")
        canvas = viewer.canvas()
        greens.append(bool((canvas[..., 1] - canvas[..., 0] > 100).any()))
        viewer.press(".")
    assert greens == [False, True, False]
