"""A release that prepares media differently, on a server that has studies already."""

from studies.drafts.review import review_draft
from studies.editing import changes
from studies.media import digests
from studies.models import Draft
from studies.versions.protocols import protocol_of
from tests.making import launch_study, load_study
from tests.post import run_pending_jobs


def test_a_launched_study_keeps_its_media_while_a_new_one_has_the_same_files_prepared_again(db, monkeypatch):
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(digests, "PREPARATION_MARK", "")
        launched = launch_study()
    before = dict(protocol_of(launched).media)

    assert protocol_of(load_study(title="Reworded", reason="A typo")).media == before

    # As when its files are uploaded again.
    Draft.objects.filter(study=launched).update(media={})
    changes.request_preparation(launched)
    run_pending_jobs("prepare")
    launched.refresh_from_db()
    assert review_draft(launched).protocol.media == before

    new = protocol_of(launch_study(name="new")).media
    assert not set(new.values()) & set(before.values())
    assert {path: digests.fingerprint_in(digest) for path, digest in new.items()} == before
