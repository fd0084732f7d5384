"""Keeping patients out of what readers see and what is published."""

from django.shortcuts import get_object_or_404
from pydantic import Field

from studies.api.operations import operation
from studies.api.shapes import RequestData, ResponseBody, Revision
from studies.definition.base import Line
from studies.drafts.review import review_draft
from studies.editing import patients
from studies.media.inspection import uninspected
from studies.permissions import Access, Permission
from studies.storage.downloads import Download


class FlaggedMedium(ResponseBody):
    code: str
    path: str
    row: int
    """The first row of the case table that names it."""


class Inspection(RequestData):
    revision: Revision
    codes: list[Line] = Field(max_length=100_000)
    """Those of the media that you have looked at."""


@operation("GET", "draft/inspection", Permission.PROTOCOL)
def list_uninspected(access: Access) -> list[FlaggedMedium]:
    """The media that declare burned-in text or a face, and that no one has looked at yet. They bar the launch."""
    reviewed = review_draft(access.study)
    waiting = uninspected(reviewed.checked, reviewed.draft.media)
    return [FlaggedMedium(code=code, path=use.path, row=use.case.row) for code, use in waiting]


@operation("POST", "draft/inspection", Permission.EDIT)
def confirm_inspection(access: Access, body: Inspection) -> list[FlaggedMedium]:
    """Say that you have looked at these media, and that nothing in them identifies a patient. The rest is returned."""
    patients.confirm_inspection(access.study, body.codes, body.revision, access.user)
    return list_uninspected(access)


@operation("GET", "case-key.csv", Permission.PROTOCOL)
def download_case_key(access: Access) -> Download:
    """Each case's published ids, beside your own ids and files. Do not publish it."""
    return patients.open_case_key(access.study, access.user)


@operation("GET", "versions/<int:number>/whole", Permission.PROTOCOL)
def download_whole_protocol(access: Access, number: int) -> Download:
    """A version with its paths, your own ids and every column. Do not publish it."""
    version = get_object_or_404(access.study.versions, number=number)
    return patients.open_whole_protocol(version, access.user)
