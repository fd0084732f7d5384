"""Confirming that media identify no patient, and downloading the private files that lead back to the patients."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction

from studies.audit.published import case_key_lines
from studies.audit.recording import record_action
from studies.drafts.review import review_draft
from studies.media.inspection import uninspected
from studies.models import Study, Version
from studies.refusals import Refused
from studies.storage.downloads import Download, in_chunks

from .changes import changing_draft


@transaction.atomic
def confirm_inspection(study: Study, codes: Collection[str], revision: int, by: User | None) -> None:
    """Record that someone has looked at the media with these codes, and found nothing that identifies a patient."""
    if not codes:
        raise Refused("Say which files you have looked at.", "invalid")
    confirmed_codes = sorted(set(codes))
    with changing_draft(study, revision) as (draft, _sheet):
        checked = review_draft(study).checked
        waiting_codes = {medium.code for medium in uninspected(checked, draft.media)}
        for code in confirmed_codes:
            if code not in waiting_codes:
                raise Refused(f"No file with the code '{code}' is waiting to be looked at.", "invalid")
        earlier_codes = draft.data.get("inspected_media", ())
        draft.data["inspected_media"] = [*earlier_codes, *confirmed_codes]
    record_action(study, by, "media inspected", codes=" ".join(confirmed_codes))


def open_case_key(study: Study, by: User | None) -> Download:
    """The table that ties the published codes to patients. Each download is logged."""
    if study.state == Study.State.DRAFT:
        raise Refused("The study is not launched, so its cases have no codes yet.")
    record_action(study, by, "case key downloaded")
    return Download(f"PRIVATE-{study.name}-case-key.csv", in_chunks(case_key_lines(study)))


def open_whole_protocol(version: Version, by: User | None) -> Download:
    """A version with its paths, its own ids and every column. Each download is logged.

    If release 0.2.0 froze the version, its digest is the hash of these bytes.
    """
    record_action(version.study, by, "whole protocol downloaded", version=version.number)
    name = f"PRIVATE-{version.study.name}-protocol-{version.number}.json"
    return Download(name, [bytes(version.canonical)])
