"""What a study publishes of its cases, and the private files that lead back to the patients."""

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
    """Record that someone has looked at these media, and found nothing that identifies a patient."""
    if not codes:
        raise Refused("Say which files you have looked at.", "invalid")
    with changing_draft(study, revision) as (draft, _):
        waiting = {one.code for one in uninspected(review_draft(study).checked, draft.media)}
        if unknown := set(codes) - waiting:
            raise Refused(f"No file with the code '{min(unknown)}' is waiting to be looked at.", "invalid")
        confirmed = sorted(set(codes))
        draft.data["inspected_media"] = [*draft.data.get("inspected_media", ()), *confirmed]
    record_action(study, by, "media inspected", codes=" ".join(confirmed))


def open_case_key(study: Study, by: User | None) -> Download:
    """It ties the published codes to patients, so it is logged."""
    if study.state == Study.State.DRAFT:
        raise Refused("The study is not launched, so its cases have no codes yet.")
    record_action(study, by, "case key downloaded")
    return Download(f"PRIVATE-{study.name}-case-key.csv", in_chunks(case_key_lines(study)))


def open_whole_protocol(version: Version, by: User | None) -> Download:
    """With its paths, ids and every column. The digest of a version that release 0.2.0 froze is of these bytes."""
    record_action(version.study, by, "whole protocol downloaded", version=version.number)
    return Download(f"PRIVATE-{version.study.name}-protocol-{version.number}.json", [bytes(version.canonical)])
