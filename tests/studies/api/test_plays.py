"""The server counts the plays of a limited clip, and takes no decision before one."""

import pytest

from studies.editing.loading import load_folder, store_folder_media
from studies.lifecycle.states import launch_draft
from studies.rehearsal.running import rehearse
from tests.making import new_reader, write_study
from tests.studies.media import samples

UNPLAYED = {"play": 0, "ended": False, "seconds": 0}


@pytest.fixture
def folder(tmp_path):
    rows = [{"case": name, "truth": "yes", "advice": "yes", "clip": "a.webm", "aided": "b.webm"} for name in "ab"]
    task = {"views": [{"column": "clip", "max_plays": 2}], "advice": {"media": "aided"}, "explanations": []}
    write_study(tmp_path, rows, task)
    samples.clip(tmp_path / "a.webm", frames=3)
    samples.clip(tmp_path / "b.webm", frames=4)
    return tmp_path


@pytest.fixture
def reader(folder, db):
    study, _ = load_folder(folder)
    launch_draft(study)
    visitor = new_reader(study)
    visitor.until("initial")
    return visitor


def play(reader, clip, number, **progress):
    return reader.post(f"media/{clip}/plays", {"play": number, **progress})


def test_no_decision_is_taken_before_its_clip_was_played(reader):
    made_up = {"type": "play_counted", "clip": "1/view0/", "play": 1}
    assert reader.post("events", {"index": 1, "events": [made_up]}).status_code == 204
    assert reader.send().json()["code"] == "unplayed"
    play(reader, "1/view0", 1)
    assert reader.send().json()["key"] == "final"
    assert reader.send().json()["code"] == "unplayed"
    play(reader, "1/aided", 1)
    assert reader.send().json()["key"] == "initial"


def test_plays_only_ever_advance_and_stop_at_the_limit(reader):
    assert play(reader, "1/view0", 1, seconds=0.2).json() == {"play": 1, "ended": False, "seconds": 0.2}
    assert play(reader, "1/view0", 1).json()["seconds"] == 0.2
    play(reader, "1/view0", 2, ended=True)
    assert play(reader, "1/view0", 1).json() == {"play": 2, "ended": True, "seconds": 0}
    assert play(reader, "1/view0", 3).json()["code"] == "no_plays"
    assert reader.reader.events.count() == 2


def test_counting_tells_nothing_of_clips_that_are_not_on_screen(reader):
    clips = ("1/aided", "2/view0", "2/aided", "9/nothing")
    assert len({play(reader, clip, 1).content for clip in clips}) == 1
    assert [reader.get(f"media/{clip}/plays").json() for clip in clips] == [UNPLAYED] * 4


def test_simulated_readers_play_their_clips(server, folder):
    copy = rehearse(*store_folder_media(folder), server.url, readers=1)
    assert copy.readers.get().state == "finished"
