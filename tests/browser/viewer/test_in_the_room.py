"""The viewer on the real server, from a study's files to the events stored with an answer."""

from studies.editing.loading import load_folder
from studies.lifecycle.states import launch_draft
from studies.readers.enrolment import invite_readers
from studies.readers.invitees import Invitee
from tests.browser.room import Room
from tests.making import write_study
from tests.studies.media import samples


def test_a_clip_seeks_by_byte_ranges_and_each_step_records_what_was_seen(server, page, tmp_path):
    rows = [{"case": "a", "truth": "yes", "advice": "yes", "image": "a.png", "clip": "a.webm", "map": "map.png"}]
    write_study(tmp_path, rows, {"views": [{"column": "image"}, {"column": "clip"}]})
    samples.clip(tmp_path / "a.webm")
    study, _ = load_folder(tmp_path)
    launch_draft(study)
    (reader,) = invite_readers(study, [Invitee()])
    responses = []
    page.on("response", lambda response: responses.append(response) if response.url.endswith(".webm") else None)

    room = Room(page, reader.link)
    room.go_on(until="initial")
    page.get_by_role("slider", name="Frame").fill("15")
    page.get_by_text("Frame 15 of 20").wait_for()
    assert page.evaluate("document.querySelector('video').currentTime") == 1.45
    assert {response.status for response in responses} == {206}
    room.go_on()

    def stored(key, kind):
        return [event for event in reader.answers.get(key=key).events if event["type"] == kind]

    assert [event["frames_seen"] for event in stored("initial", "viewed")] == [1, 2]
    assert [event["frames_seen"] for event in stored("final", "viewed")] == [1, 1]
    assert [event["frame"] for event in stored("initial", "seek")] == [15]
    assert [len(stored(key, "overlay_viewed")) for key in ("initial", "final")] == [0, 1]
