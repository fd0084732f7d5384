"""Part of `bench console`: a large upload, the set-up pages of the largest example, and the longest forms."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import httpx

from benchmarks.targets import Figure
from harness.server import eventually

if TYPE_CHECKING:
    from studies.models import Study

FILES = 1_000
# As in upload.js.
FILES_A_REQUEST = 50
NAME = "setup-bench"
PAGES = ("", "files/", "design/task/", "columns/", "design/flow/", "design/analysis/", "cases/", "cases/300/", "truth/")
LONGEST_FORMS = {"endoscopy": "task", "prices": "questions"}


def wait_for_jobs(study: "Study", **which: str) -> None:
    eventually(lambda: not study.jobs.filter(finished_at=None, **which).exists(), 1200, every=0.1)
    assert not study.jobs.filter(state="failed").exists()


def measure_upload(web: httpx.Client, study: "Study") -> Iterator[Figure]:
    """Drop a folder on a blank study's page, with a case for each CT slice."""
    from benchmarks.reading.scrolling import write_series
    from studies.drafts.review import review

    page = f"/studies/{study.name}/setup/files/"
    web.get(page)
    form = {"batch": "one", "csrfmiddlewaretoken": web.cookies["csrftoken"]}
    with TemporaryDirectory() as scratch:
        files = sorted(write_series(Path(scratch, "ct"), FILES).iterdir())
        rows = [f"{file.stem},{file.name},{('yes', 'no')[n % 2]},yes" for n, file in enumerate(files)]
        files.append(Path(scratch, "ct", "cases.csv"))
        files[-1].write_text("\n".join(["case,image,truth,advice", *rows]))
        megabytes, started = sum(file.stat().st_size for file in files) / 1e6, time.perf_counter()
        for start in range(0, len(files), FILES_A_REQUEST):
            group = files[start : start + FILES_A_REQUEST]
            fields = form | {"path": [f"ct/{file.name}" for file in group]}
            sent = [("file", (file.name, file.read_bytes())) for file in group]
            web.post(f"{page}upload/", data=fields, files=sent).raise_for_status()
        web.post(f"{page}upload/", data=form | {"last": ""}).raise_for_status()
        yield Figure(f"{FILES:,} DICOM files, {megabytes:.0f} MB: until sent", time.perf_counter() - started, "s")
        wait_for_jobs(study, kind="import")
        yield Figure("  until unpacked and stored", time.perf_counter() - started, "s")
        wait_for_jobs(study)
        yield Figure("  until ready to launch", time.perf_counter() - started, "s")
    assert (found := review(study)).ready, found.faults[:1]


def measure_pages(user: Any, timed: Callable[[str, str], Figure]) -> Iterator[Figure]:
    """`timed` takes an address and a remark."""
    from studies.editing import changes as editing
    from studies.lifecycle import states
    from studies.models import Draft

    started = time.perf_counter()
    study = editing.create(user, NAME, "polyps", with_cases=True)
    wait_for_jobs(study)
    yield Figure("drawing, importing and preparing 504 cases", time.perf_counter() - started, "s")
    base = f"/studies/{NAME}/setup/"
    yield from (timed(base + page, ", 504 cases") for page in PAGES)
    states.launch(study, user)
    revision = Draft.objects.get(study=study).revision
    editing.edit(study, editing.design_of("polyps") | {"name": NAME, "title": "Reworded"}, revision)
    yield from (timed(base + page, ", 504 cases, being corrected") for page in ("", "design/task/", "versions/"))
    for example, page in LONGEST_FORMS.items():
        yield timed(f"/studies/{editing.create(user, f'{NAME} {example}', example).name}/setup/design/{page}/", "")
    yield from (timed(page, "") for page in ("/new/", "/plan/", "/analyse/", "/tokens/", "/api/docs/"))
