import json
import re
import subprocess
from functools import cache

import numpy as np
import pytest
from pydicom import uid

from studies.media import clips
from studies.media.clips import copying, running
from tests.studies.media import samples
from tests.studies.media.samples import SECRET, VP9, clip, stripe

TAGS = ("-metadata", f"title={SECRET}", "-metadata:s:v", f"handler_name={SECRET}", "-metadata:s:v", f"title={SECRET}")


@cache
def h264():
    """Debian's ffmpeg and conda-forge's have different encoders."""
    encoders = subprocess.run([clips.ffmpeg(), "-encoders"], capture_output=True, text=True, check=True).stdout
    return ("-c:v", "libx264" if "libx264" in encoders else "libopenh264", "-pix_fmt", "yuv420p")


def test_h264_is_copied_without_metadata_or_sound(prepare, tmp_path):
    in_stream = ("-bsf:v", f"h264_metadata=sei_user_data=086f3693-b7b3-4f2c-9653-21492feee5b8+{SECRET}")
    sound = ("-f", "lavfi", "-i", "sine=duration=2")
    file = clip(tmp_path / f"{SECRET}.mov", (*h264(), *in_stream, *TAGS), inputs=sound)
    assert file.read_bytes().count(SECRET.encode()) >= 3
    medium = prepare(file)
    assert SECRET.encode() not in medium.served
    assert medium.served.index(b"moov") < medium.served.index(b"mdat")
    assert [
        each["codec_name"] for each in clips.probe_clip(medium.folder / "clip.mp4", "-show_streams")["streams"]
    ] == ["h264"]
    assert "sound track" in medium.warnings[0]
    frames = [
        clips.run_program("ffmpeg", each, "-an", "-f", "rawvideo", "-") for each in (file, medium.folder / "clip.mp4")
    ]
    assert frames[0] == frames[1]


def test_webm_is_copied_and_each_frames_time_is_known(prepare, tmp_path):
    uneven = ("-vf", "setpts=N*N", "-fps_mode", "passthrough")
    medium = prepare(clip(tmp_path / "a.webm", (*uneven, *VP9, *TAGS), frames=5))
    assert SECRET.encode() not in medium.served
    assert not medium.warnings
    assert json.loads((medium.folder / "times.json").read_text()) == [0, 0.1, 0.4, 0.9, 1.6]


@pytest.mark.parametrize(
    ("name", "codec"), [("a.avi", "mjpeg"), ("a.mpg", "mpeg2video"), ("a.ts", "mpeg2video"), ("a.wmv", "wmv2")]
)
def test_a_codec_that_browsers_lack_is_converted_frame_for_frame(prepare, tmp_path, name, codec):
    medium = prepare(clip(tmp_path / name, ("-c:v", codec, "-q:v", "2", *TAGS), rate=25))
    assert (medium.manifest["video"], medium.manifest["count"]) == ("clip.webm", 20)
    assert stripe(medium.shown(13)) == 13
    assert f"converted from {codec}" in medium.warnings[0]
    assert SECRET.encode() not in medium.served


def test_wide_pixels_are_made_square(prepare, tmp_path):
    manifest = prepare(clip(tmp_path / "a.webm", ("-vf", "setsar=3/2", *VP9), frames=3)).manifest
    assert (manifest["width"], manifest["height"]) == (240, 96)


def test_a_clip_filmed_sideways_is_upright(prepare, tmp_path):
    upright, turned = clip(tmp_path / "a.mp4", h264(), frames=3), tmp_path / "b.mp4"
    # The track's matrix, from no turn to a quarter turn: the option that sets it differs between ffmpeg's versions.
    matrices = ([1 << 16, 0, 0, 0, 1 << 16], [0, 1 << 16, 0, -1 << 16, 0])
    before, after = (np.array(matrix, ">i4").tobytes() for matrix in matrices)
    head, track = upright.read_bytes().split(b"tkhd")
    turned.write_bytes(head + b"tkhd" + track.replace(before, after, 1))
    shown = prepare(turned).shown()
    assert shown.shape[:2] == (160, 96)
    assert stripe(shown.transpose(1, 0, 2)) == 0


def test_a_clip_cut_without_re_encoding_keeps_only_the_frames_that_were_meant(prepare, tmp_path):
    whole, cut = clip(tmp_path / "a.mp4", (*h264(), "-g", "20")), tmp_path / "b.mp4"
    subprocess.run([clips.ffmpeg(), "-v", "error", "-ss", "0.5", "-i", whole, "-c", "copy", cut], check=True)
    medium = prepare(cut)
    assert (medium.manifest["count"], stripe(medium.shown())) == (15, 5)
    stored = clips.probe_clip(medium.folder / medium.manifest["video"], "-show_packets")["packets"]
    assert len(stored) == 15


def test_h264_with_key_frames_that_need_its_metadata_is_converted(prepare, tmp_path):
    # OpenH264 writes no open GOP, so an ordinary frame is given the recovery point that starts one.
    raw, recovery_point = clip(tmp_path / "a.h264", (*h264(), "-bf", "0")), b"\0\0\0\1\6\6\1\xc4\x80"
    raw.write_bytes(re.sub(rb"(?=\0\0\0\x01[\x21\x41\x61])", recovery_point, raw.read_bytes(), count=1))
    subprocess.run([clips.ffmpeg(), "-v", "error", "-i", raw, "-c", "copy", tmp_path / "a.mp4"], check=True)
    assert prepare(tmp_path / "a.mp4").manifest["video"] == "clip.webm"


def test_video_inside_dicom_is_a_clip(prepare, tmp_path):
    stream = clip(tmp_path / "a.mp4", h264()).read_bytes()
    dataset = samples.compressed(samples.dicom(samples.colours(), "RGB"), uid.MPEG4HP41, stream)
    medium = prepare(samples.save(dataset, tmp_path / "a.dcm"))
    assert (medium.manifest["kind"], stripe(medium.shown(7))) == ("clip", 7)


def test_a_blank_clip_is_refused(prepare, tmp_path):
    assert prepare(clip(tmp_path / "a.webm", blank=True)).fault.startswith("a.webm is blank")


@pytest.mark.parametrize("name", ["a.webm", "a.mp4"])
def test_a_clip_that_is_cut_short_is_refused(prepare, tmp_path, name):
    file = clip(tmp_path / name, VP9 if name == "a.webm" else (*h264(), "-movflags", "+faststart"))
    file.write_bytes(file.read_bytes()[:-150])
    assert prepare(file).fault.startswith(f"{name} cannot be decoded")


def test_a_clip_past_the_limit_is_refused(prepare, tmp_path):
    assert "limit of 30 minutes" in prepare(clip(tmp_path / "a.webm", frames=4, rate="1/600")).fault


def test_a_playlist_cannot_bring_in_another_file(prepare, tmp_path):
    clip(tmp_path / "other.webm", frames=2)
    (tmp_path / "a.mp4").write_text("ffconcat version 1.0\nfile other.webm\n")
    assert "unknown format" in prepare(tmp_path / "a.mp4").fault
    with pytest.raises(ValueError, match="whitelist"):
        clips.probe_clip(tmp_path / "a.mp4")


def painted_clip(file, pixels, *coding):
    """Two frames of these RGB pixels."""
    height, width, _ = pixels.shape
    raw = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{width}x{height}", "-i", "-"]
    subprocess.run([clips.ffmpeg(), "-v", "error", *raw, *coding, file], input=pixels.tobytes() * 2, check=True)
    return file


def video_stream(medium):
    return clips.probe_clip(medium.folder / medium.manifest["video"], "-show_streams")["streams"][0]


@pytest.mark.parametrize(
    ("crop", "banner", "size"),
    [
        ("crop_top=8", np.s_[:8, ::4], (88, 160)),
        ("crop_left=6", np.s_[::4, :6], (96, 154)),
        ("crop_bottom=32", np.s_[-30:, ::4], (64, 160)),
        ("crop_bottom=12", np.s_[-10:, ::4], (84, 160)),
    ],
)
def test_a_banner_behind_crop_flags_is_not_in_the_readers_file(prepare, tmp_path, crop, banner, size):
    pixels = samples.colours((96, 160)) // 4
    pixels[banner] = 255
    medium = prepare(painted_clip(tmp_path / "a.mp4", pixels, *h264(), "-bsf:v", f"h264_metadata={crop}"))
    assert medium.manifest["video"] == "clip.webm"
    assert medium.shown().shape[:2] == size
    assert medium.shown().max() < 128


def test_an_encoders_own_padding_is_no_reason_to_convert(prepare, tmp_path):
    medium = prepare(painted_clip(tmp_path / "a.mp4", samples.colours((88, 150)), *h264()))
    assert (medium.manifest["video"], medium.warnings) == ("clip.mp4", [])


@pytest.mark.parametrize("name", ["a.mp4", "a.webm"])
def test_a_full_range_clip_is_brought_to_the_range_that_every_browser_assumes(prepare, tmp_path, name):
    greys = [4, 8, 15, 240, 250]
    pixels = np.broadcast_to(np.repeat(np.uint8(greys), 32)[:, None], (96, 160, 3))
    coding = h264() if name == "a.mp4" else VP9
    medium = prepare(painted_clip(tmp_path / name, pixels, "-vf", "scale=out_range=pc", "-color_range", "pc", *coding))
    assert video_stream(medium)["color_range"] == "tv"
    assert abs(medium.shown()[48, 16::32, 0] - greys).max() <= 2


@pytest.mark.parametrize(
    ("name", "height", "matrix"), [("a.mp4", 96, "smpte170m"), ("a.mp4", 720, "bt709"), ("a.webm", 96, "smpte170m")]
)
def test_a_copy_states_the_colour_matrix_that_its_source_left_open(prepare, tmp_path, name, height, matrix):
    coding = h264() if name == "a.mp4" else VP9
    medium = prepare(painted_clip(tmp_path / name, samples.colours((height, 160)), *coding))
    assert not medium.warnings
    assert video_stream(medium)["color_space"] == matrix


def test_a_profile_that_not_every_browser_plays_is_not_copied(tmp_path):
    file = clip(tmp_path / "a.mp4", h264(), frames=2)
    probed = clips.probe_clip(file, "-show_streams", "-show_format", "-show_packets")
    (video,) = probed["streams"]
    assert copying.can_be_copied(file, probed, video)
    assert not copying.can_be_copied(file, probed, video | {"profile": "High 4:4:4 Predictive"})


@pytest.mark.parametrize(("options", "folder"), [("-live", "installed/bin"), ("-live -cues_to_front", ".")])
def test_an_ffmpeg_that_is_too_old_is_passed_over(tmp_path, monkeypatch, options, folder):
    for name in ("ffmpeg", "ffprobe"):
        (tmp_path / name).write_text(f"#!/bin/sh\necho {options}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(running, "install", lambda name, specs: tmp_path / "installed")
    assert running.ffmpeg.__wrapped__() == str(tmp_path / folder / "ffmpeg")
