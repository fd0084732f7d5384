import hashlib
import random
import subprocess
import sys

import pytest

from studies.media import fingerprint, pool, prepare_all
from tests.studies.media import samples
from tests.studies.media.samples import picture, prepared, scene

SABOTAGE = """
import os, time
from studies.media import child, faults
faults.MAX_DECODING_SECONDS = child.MAX_DECODING_SECONDS = {seconds}
from studies.media import pictures
add_page = pictures.add_page
pictures.add_page = lambda *arguments: {mishap} if arguments[-1].name == "bad.png" else add_page(*arguments)
child.main()
"""


@pytest.mark.parametrize(("mishap", "seconds"), [("os.abort()", 60), ("time.sleep(600)", 2)])
def test_a_decoder_that_crashes_or_hangs_costs_only_its_own_file(tmp_path, monkeypatch, mishap, seconds):
    monkeypatch.setattr(pool, "COMMAND", [sys.executable, "-c", SABOTAGE.format(mishap=mishap, seconds=seconds)])
    monkeypatch.setattr(pool, "MAX_CHILDREN", 1)
    for name in ("a.png", "bad.png", "c.png"):
        picture(tmp_path / "knee" / name, scene())
    bad, after = prepare_all({"bad": tmp_path / "knee", "after": tmp_path / "knee/c.png"}, tmp_path / "out")
    assert bad.faults[0].startswith("knee/bad.png stopped the decoder")
    assert after.manifest
    assert [folder.name for folder in (tmp_path / "out").iterdir()] == ["after"]


def test_many_files_share_a_few_processes_and_none_is_left(tmp_path, monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1])
    monkeypatch.setattr(pool, "MAX_CHILDREN", 2)
    sources = dict.fromkeys(map(str, range(50)), picture(tmp_path / "a.png", scene()))
    assert [outcome.key for outcome in prepare_all(sources, tmp_path / "out") if outcome.manifest] == list(sources)
    assert len(started) <= 2
    assert all(process.poll() is not None for process in started)


def test_checking_finds_what_preparing_finds_and_keeps_nothing(child, prepare, tmp_path):
    damaged = picture(tmp_path / "damaged.png", scene())
    damaged.write_bytes(damaged.read_bytes()[:-150])
    sources = [damaged, samples.series(tmp_path / "knee", [1, 2, 4]), samples.clip(tmp_path / "a.webm", frames=2)]
    before = set(tmp_path.rglob("*"))
    for source in sources:
        checked, kept = child.prepare("key", source, None), prepare(source)
        assert (checked.manifest, checked.faults, checked.warnings) == (kept.manifest, kept.faults, kept.warnings)
    assert set(tmp_path.rglob("*")) == before


def test_images_never_need_ffmpeg(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("FIRSTREAD_PROGRAMS", str(tmp_path / "programs"))
    monkeypatch.setenv("FIRSTREAD_CONDA_CHANNEL", (tmp_path / "no-channel").as_uri())
    (tmp_path / "junk.mp4").write_text("not a clip")
    sources = {"png": picture(tmp_path / "a.png", scene()), "dicom": samples.series(tmp_path / "knee", [1, 2])}
    outcomes = prepared(sources | {"junk": tmp_path / "junk.mp4"}, tmp_path / "out")
    assert [bool(outcome.manifest) for outcome in outcomes.values()] == [True, True, False]
    assert not (tmp_path / "programs").exists()

    (tmp_path / "a.webm").write_bytes(b"\x1a\x45\xdf\xa3")
    (outcome,) = prepare_all({"clip": tmp_path / "a.webm"}, tmp_path / "out")
    assert outcome.faults[0].startswith("a.webm needs ffmpeg")


def test_what_is_absent_or_empty_is_named(prepare, tmp_path):
    (tmp_path / "empty.png").touch()
    (tmp_path / "folder").mkdir()
    assert prepare(tmp_path / "gone.png").fault.startswith("gone.png does not exist")
    assert prepare(tmp_path / "empty.png").fault.startswith("empty.png is empty")
    assert prepare(tmp_path / "folder").fault.startswith("folder is a folder with no images")


def test_a_slice_cannot_be_a_link_out_of_its_folder(prepare, tmp_path):
    picture(tmp_path / "knee/1.png", scene())
    (tmp_path / "knee/2.png").symlink_to(picture(tmp_path / "private.png", scene()))
    assert prepare(tmp_path / "knee").fault.startswith("knee/2.png is a link")


def test_damaged_files_give_a_medium_or_a_fault_with_their_name(prepare, tmp_path):
    files = [file for file, _ in samples.build_kinds(tmp_path).values()]
    files += [picture(tmp_path / name, samples.colours()) for name in ("a.png", "a.jpg", "a.tif", "a.gif", "a.webp")]
    rng = random.Random(0)
    for file in files * 4:
        data = bytearray(file.read_bytes())
        for _ in range(3):
            data[rng.randrange(min(len(data), 900))] = rng.randrange(256)
        (tmp_path / "damaged").write_bytes(data)
        medium = prepare(tmp_path / "damaged")
        assert medium.shown().size if medium.manifest else medium.fault.startswith("damaged")


def test_a_fingerprint_stays_what_launched_protocols_hold(tmp_path):
    (tmp_path / "a").write_bytes(b"pixels")
    assert fingerprint(tmp_path / "a") == hashlib.sha256(b"1" + hashlib.sha256(b"pixels").digest()).hexdigest()


def test_a_fingerprint_follows_contents_and_order_but_not_names(tmp_path):
    first, second = (picture(tmp_path / "a" / f"{number}.png", scene(seed=number)) for number in (1, 2))
    original = fingerprint(tmp_path / "a")
    assert fingerprint(first) != fingerprint(second)
    (tmp_path / "a/.DS_Store").touch()
    second.rename(tmp_path / "a/10.png")
    assert fingerprint(tmp_path / "a") == original
    first.rename(tmp_path / "a/11.png")
    assert fingerprint(tmp_path / "a") != original
