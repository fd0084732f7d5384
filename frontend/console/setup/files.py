"""Starting a study, and giving it its files."""

from collections import Counter
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from frontend.console.forms import StorableText, refusals_in
from frontend.console.pages import posted_data, refusals_shown
from studies.config.middleware import UPLOAD_BYTES
from studies.definition.case_table.matching import TABLE_FILE, column_roles
from studies.definition.faults import FaultyStudy
from studies.drafts.contents import IMPORT_JOB_KINDS, entries_of, files_of, latest_setup_jobs, sheet_of, table_as_csv
from studies.drafts.review import review_draft
from studies.editing import archives, changes, uploads
from studies.models import Job
from studies.permissions import Access, Permission, needs, signed_in
from studies.refusals import Refused
from studies.storage.downloads import Download

from . import questions
from .frame import fault_lines, setup_page

FOLDERS_SHOWN = 50
DESIGNS = {
    "blank": ("Blank", "A yes-or-no question on one image. Readers decide, see the advice, and decide again."),
    "xray": ("With a heat map", "As in the x-ray example: the advice comes with a saliency map."),
    "mri": (
        "Series and a simulated AI",
        "As in the MRI example: three DICOM series, and heat maps on half of the cases.",
    ),
    "ecg": (
        "Several diagnoses",
        "As in the ECG example: a decision after the advice, and one after its written reasons.",
    ),
    "endoscopy": ("Clips in three tasks", "As in the endoscopy example: the advice is the clip again, marked up."),
    "polyps": ("Separate sittings", "As in the polyps example: unaided and aided reads, with a washout between."),
    "prices": ("A number, from a crowd", "As in the prices example: three arms, a trust scale and a completion code."),
}


class NewStudy(forms.Form):
    title = StorableText(label="Title", help_text="Readers see it. You can change it later.", max_length=200)
    question = StorableText(
        label="What do readers decide?",
        help_text="Such as “Is there a fracture?” Leave it empty to keep the design’s own question for now.",
        required=False,
    )
    example = forms.ChoiceField(choices=[(name, name) for name in DESIGNS], initial="blank")
    with_cases = forms.BooleanField(
        label="Add the example’s synthetic cases too",
        help_text="To try things out before you have files.",
        required=False,
    )


@signed_in
def new(request: HttpRequest, user: User) -> HttpResponse:
    form = NewStudy(posted_data(request))
    if form.is_valid():
        with refusals_in(form):
            return redirect("console:files", changes.create_study(user, **form.cleaned_data).name)
    return render(request, "setup/new.html", {"form": form, "designs": DESIGNS})


@needs(Permission.EDIT)
def files(request: HttpRequest, access: Access) -> HttpResponse:
    study = access.study
    jobs = [job for kind, job in latest_setup_jobs(study).items() if kind in IMPORT_JOB_KINDS]
    found = review_draft(study)
    counts, sizes = Counter[str](), Counter[str]()
    # All in one folder would make a list of one, so that folder is opened.
    tops = {"".join(path.partition("/")[:2]) for path in found.paths}
    root = next((top for top in tops if len(tops) == 1 and top.endswith("/")), "")
    for path, size in files_of(study).values_list("path", "size"):
        entry = root + "".join(path.removeprefix(root).partition("/")[:2])
        counts[entry] += 1
        sizes[entry] += size
    listed = sorted(counts, key=lambda name: (not name.endswith("/"), name))
    arrived = max((job for job in jobs if job.kind != "prepare"), key=lambda job: job.pk, default=None)
    sheet = sheet_of(found.draft)
    kept = [entry for entry in entries_of(sheet) if entry.differs and entry.index is not None and not entry.disputed]
    asked = set(found.questions.faults)
    context = {
        "running": sorted((job for job in jobs if job.state in Job.PENDING), key=lambda job: job.pk),
        "arrived": arrived,
        "preparation": next((job for job in jobs if job.kind == "prepare"), None),
        "sheet": sheet.grid,
        "kept": kept[: questions.ENTRIES_SHOWN],
        "kept_count": len(kept),
        "faults": fault_lines(fault for fault in found.media_faults if fault not in asked),
        "entries": [(name, counts[name], sizes[name]) for name in listed[:FOLDERS_SHOWN]],
        "unlisted": len(listed[FOLDERS_SHOWN:]),
        "size": sizes.total(),
        "used": len({use.path for use in found.checked.uses}),
        "limits": {"files": archives.MAX_FILES, "bytes": archives.MAX_BYTES, "request": UPLOAD_BYTES},
    }
    return setup_page(request, access, found, "files", **context, **questions.asked(found))


@needs(Permission.EDIT)
@require_POST
def upload(request: HttpRequest, access: Access) -> HttpResponse:
    """One of a batch's requests. The paths come apart from the files, because Django keeps only a file's last name."""
    batch, sent = request.POST.get("batch", ""), request.FILES.getlist("file")
    paths = request.POST.getlist("path")
    if not (batch.isascii() and batch.isalnum() and len(batch) <= 64) or len(paths) != len(sent):
        return JsonResponse({"detail": "The upload arrived incomplete. Try again."}, status=400)
    try:
        uploads.receive_files(access.study, batch, list(zip(paths, sent, strict=True)), "continued" in request.POST)
        if "last" in request.POST:
            uploads.finish_upload(access.study, batch, access.user)
    except (Refused, FaultyStudy) as refusal:
        return JsonResponse({"detail": str(refusal)}, status=400)
    return JsonResponse({})


@needs(Permission.EDIT)
@require_POST
def change(request: HttpRequest, access: Access) -> HttpResponse:
    with refusals_shown(request):
        if "remove" in request.POST:
            count = uploads.remove_files(access.study, request.POST["remove"], access.user)
            messages.success(request, f"Removed {count:,} file{'s' * (count > 1)}.")
        elif "revision" in request.POST:
            questions.answer(access, request.POST)
        else:
            changes.request_preparation(access.study)
    return redirect("console:files", access.study.name)


@needs(Permission.PROTOCOL)
@require_GET
def table(request: HttpRequest, access: Access) -> HttpResponseBase:
    """The case table or, while there is none, one to fill in, with a row for each file."""
    found = review_draft(access.study)
    grid: Any = found.draft.grid
    if not grid:
        if Permission.EDIT not in access.can:
            raise Http404
        wanted = [role for role in column_roles(found.tasks) if role.needed or role.column == "truth"]
        view = next((role for role in wanted if role.kind == "view"), None)
        rows = [
            [str(number) if role.column == "case" else path if role is view else "" for role in wanted]
            for number, path in enumerate(sorted(found.paths), 1)
        ]
        grid = {"columns": [role.column for role in wanted], "rows": rows}
    return Download(TABLE_FILE, [table_as_csv(grid)]).response()


@needs(Permission.EDIT)
@require_GET
def folder(request: HttpRequest, access: Access) -> HttpResponseBase:
    return uploads.open_folder(access.study, access.user).response()
