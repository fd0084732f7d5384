import pytest
from django.core.files.storage import default_storage

from studies.jobs.outputs import store_outputs
from studies.jobs.report_jobs import request_report
from studies.models import Job
from tests.colleagues import new_user
from tests.making import launch_plain

pytestmark = pytest.mark.django_db


@pytest.fixture(params=["report", "calculation"])
def owner(request):
    if request.param == "report":
        return request_report(launch_plain())
    return new_user().calculations.create(job=Job.objects.create(kind="plan"), title="Plan")


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "outputs"
    (folder / "figures").mkdir(parents=True)
    (folder / "made-first.csv").write_bytes(b"a,b\n")
    (folder / "figures" / "made-next.svg").write_bytes(b"<svg/>")
    return folder


def test_every_file_is_stored_and_listed_with_its_size(owner, folder):
    store_outputs(owner, folder)
    owner.refresh_from_db()
    assert owner.files == {"made-first.csv": 4, "figures/made-next.svg": 6}
    with default_storage.open(owner.stored_name("figures/made-next.svg")) as stored:
        assert stored.read() == b"<svg/>"


def test_a_second_attempt_replaces_the_files_of_the_first(owner, folder):
    store_outputs(owner, folder)
    (folder / "made-first.csv").write_bytes(b"a,b,c\n")
    store_outputs(owner, folder)
    owner.refresh_from_db()
    assert owner.files["made-first.csv"] == 6
    with default_storage.open(owner.stored_name("made-first.csv")) as stored:
        assert stored.read() == b"a,b,c\n"


def test_nothing_is_stored_for_an_owner_that_was_deleted_meanwhile(owner, folder):
    Job.objects.filter(pk=owner.job_id).delete()
    store_outputs(owner, folder)
    assert not default_storage.exists(owner.stored_name("made-first.csv"))
