"""A large upload, the set-up pages of the largest example, and the longest forms."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from django.contrib.auth.models import User

from benchmarks.ct_series import write_series
from benchmarks.measuring import Stopwatch
from benchmarks.study_folders import write_case_table
from benchmarks.targets import Figure
from studies.drafts.review import review_draft
from studies.editing import changes
from studies.lifecycle import states
from studies.models import Draft, Study

from .waiting import time_page, wait_for_jobs

FILES = 1_000
# As in upload.js.
FILES_A_REQUEST = 50
NAME = "setup-bench"
PAGES = ("", "files/", "design/task/", "columns/", "design/flow/", "design/analysis/", "cases/", "cases/300/", "truth/")
PAGES_OF_A_CORRECTION = ("", "design/task/", "versions/")
# The example that makes each of two forms longest.
LONGEST_FORMS = {"endoscopy": "task", "prices": "questions"}
PAGES_WITHOUT_A_STUDY = ("/new/", "/plan/", "/analyse/", "/tokens/", "/api/docs/")


def measure_setup_pages(browser: httpx.Client, owner: User) -> Iterator[Figure]:
    stopwatch = Stopwatch()
    study = changes.create_study(owner, NAME, "polyps", with_cases=True)
    wait_for_jobs(study)
    yield Figure("drawing, importing and preparing 504 cases", stopwatch.seconds, "s")
    for page in PAGES:
        yield time_page(browser, f"/studies/{NAME}/setup/{page}", ", 504 cases")

    states.launch_draft(study, owner)
    reworded = changes.example_design("polyps") | {"name": NAME, "title": "Reworded"}
    changes.replace_design(study, reworded, Draft.objects.get(study=study).revision)
    for page in PAGES_OF_A_CORRECTION:
        yield time_page(browser, f"/studies/{NAME}/setup/{page}", ", 504 cases, being corrected")

    for example, form in LONGEST_FORMS.items():
        other = changes.create_study(owner, f"{NAME} {example}", example)
        yield time_page(browser, f"/studies/{other.name}/setup/design/{form}/")
    for address in PAGES_WITHOUT_A_STUDY:
        yield time_page(browser, address)


def measure_upload(browser: httpx.Client, study: Study) -> Iterator[Figure]:
    """Drop a folder on a blank study's page, with a case for each CT slice."""
    page = f"/studies/{study.name}/setup/files/"
    browser.get(page)
    with TemporaryDirectory() as scratch:
        files = _write_slices_and_case_table(Path(scratch, "ct"))
        megabytes = sum(file.stat().st_size for file in files) / 1e6
        stopwatch = Stopwatch()
        _upload(browser, f"{page}upload/", files)
        yield Figure(f"{FILES:,} DICOM files, {megabytes:.0f} MB: until sent", stopwatch.seconds, "s")
        wait_for_jobs(study, kind="import")
        yield Figure("  until unpacked and stored", stopwatch.seconds, "s")
        wait_for_jobs(study)
        yield Figure("  until ready to launch", stopwatch.seconds, "s")
    reviewed = review_draft(study)
    assert reviewed.ready, reviewed.faults[:1]


def _write_slices_and_case_table(folder: Path) -> list[Path]:
    slices = sorted(write_series(folder, FILES).iterdir())
    rows = []
    for number, file in enumerate(slices):
        truth = "no" if number % 2 else "yes"
        rows.append([file.stem, file.name, truth, "yes"])
    write_case_table(folder, ["case", "image", "truth", "advice"], rows)
    return [*slices, folder / "cases.csv"]


def _upload(browser: httpx.Client, address: str, files: list[Path]) -> None:
    """As the page does it: the files in groups, and then a request that ends the batch."""
    form = {"batch": "one", "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
    for start in range(0, len(files), FILES_A_REQUEST):
        group = files[start : start + FILES_A_REQUEST]
        paths = [f"ct/{file.name}" for file in group]
        contents = [("file", (file.name, file.read_bytes())) for file in group]
        browser.post(address, data=form | {"path": paths}, files=contents).raise_for_status()
    browser.post(address, data=form | {"last": ""}).raise_for_status()
