"""What may be published of a launched study, and the private key that leads back to the researcher's own table."""

from collections.abc import Iterator
from dataclasses import replace

from studies.definition.case_table.publishing import chosen_columns
from studies.models import Report, Study, Version
from studies.protocol.frozen import Protocol
from studies.protocol.published import publication_of
from studies.versions.protocols import protocol_of

from .withholding import publication_for


def published_protocol(version: Version) -> bytes:
    """The bytes that the digest is of, unless they hold more than may now be published."""
    kept_now = protocol_of(version.study).definition.keep_columns
    protocol = Protocol.thaw(bytes(version.canonical))
    if version.published is not None and set(protocol.definition.keep_columns) <= set(kept_now):
        return bytes(version.published)
    definition = protocol.definition.model_copy(update={"keep_columns": kept_now})
    return publication_for(version.study, replace(protocol, definition=definition)).redacted_from(version.digest)


def holds_private_data(report: Report) -> bool:
    """Whether its files may hold more than may now be published: they are old, or a column was taken back since."""
    if not report.files:
        return False
    if report.chosen_columns is None:
        return True
    return not set(report.chosen_columns) <= chosen_columns(protocol_of(report.study).definition)


def without_patients(study: Study, text: str) -> str:
    """See `Publication.without_patients`. A draft has no cases yet."""
    return publication_for(study, new_reason=text).without_patients(text) if study.version_id else text


def case_key_lines(study: Study) -> Iterator[str]:
    """Each case's published ids, beside its own ids and files."""
    from metrics.table.writing import csv_lines  # It brings pandas, which few web requests need.

    protocol = protocol_of(study)
    publication = publication_of(protocol)
    views = list(dict.fromkeys(view.column for task in protocol.definition.tasks for view in task.views))
    rows = []
    for key, case in protocol.cases.items():
        published = [case.task, publication.case_ids[key], publication.patient_ids.get(case["patient"], "")]
        rows.append([*published, case.id, case["patient"], *(case[column] for column in views)])
    return csv_lines(["task", "case", "patient", "own_case", "own_patient", *views], rows)
