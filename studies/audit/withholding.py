"""Finding the patients and readers whom a study's reasons name. Reasons are free text, and are published."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from studies.definition.case_table.matching import column_of
from studies.models import Draft, Sheet, Study
from studies.protocol.frozen import Protocol
from studies.protocol.published import Publication, publication_of
from studies.protocol.redaction import WITHHELD, stand_ins_by_words, telling_values, withheld_words
from studies.versions.protocols import protocol_of

from .identities import identities_in


def publication_for(study: Study, protocol: Protocol | None = None, new_reason: str = "") -> Publication:
    """A `Publication` that knows what to withhold from each of the study's stored reasons, and from `new_reason`.

    `protocol` defaults to the one in force.
    """
    reasons = {new_reason, *_stored_reasons(study)}
    private_words = _private_words_outside_protocol(study, reasons)
    return Publication(protocol or protocol_of(study), frozenset(private_words))


def words_to_withhold(study: Study, new_reason: str = "") -> set[str]:
    """All the words that are now withheld from the study's stored reasons, and from `new_reason`."""
    reasons = {new_reason, *_stored_reasons(study)}
    words = _private_words_outside_protocol(study, reasons)
    if study.version_id and any(reasons):
        publication = publication_of(protocol_of(study))
        words |= _words_withheld_from(reasons, publication.stand_ins)
    return words


def _private_words_outside_protocol(study: Study, reasons: set[str]) -> set[str]:
    """The private words that a protocol cannot know of: readers' identities, and values of columns left out of it."""
    if not any(reasons):
        return set()
    words = set(study.withheld.values_list("words", flat=True))
    words.update(identities_in(study, "\n".join(reasons)))
    left_out_values = frozenset(_values_of_left_out_columns(study))
    words |= _words_withheld_from(reasons, _stand_ins_that_withhold(left_out_values))
    if study.copy_of:
        words |= _private_words_outside_protocol(study.copy_of, reasons)
    return words


def _words_withheld_from(reasons: Iterable[str], stand_ins: dict[str, str]) -> set[str]:
    words: set[str] = set()
    for reason in reasons:
        words |= withheld_words(reason, stand_ins)
    return words


@lru_cache(maxsize=4)
def _stand_ins_that_withhold(values: frozenset[str]) -> dict[str, str]:
    return stand_ins_by_words(dict.fromkeys(values, WITHHELD))


def _values_of_left_out_columns(study: Study) -> Iterator[str]:
    """The values that tell patients apart, in the uploaded sheet's columns that the researcher left out."""
    sheet = Sheet.objects.only("grid", "matching").filter(study=study, grid__isnull=False).first()
    if not sheet:
        return
    patient_column = sheet.matching.get("columns", {}).get("patient", "patient")
    patient_ids = column_of(sheet.grid, patient_column)
    # A row without a patient id counts as a patient of its own.
    patients = [patient_id or row for row, patient_id in enumerate(patient_ids)]
    for column in sheet.matching.get("left_out", ()):
        yield from telling_values(column_of(sheet.grid, column), patients)


def _stored_reasons(study: Study) -> Iterator[str]:
    """Every reason that the study holds: for versions, truths, excluded cases and readers, and audited actions."""
    yield from study.versions.values_list("reason", flat=True)

    for reason, excluded_cases in study.truths.values_list("reason", "excluded"):
        yield reason
        for reasons_by_case in excluded_cases.values():
            yield from reasons_by_case.values()

    yield from study.readers.exclude(excluded="").values_list("excluded", flat=True)

    for details in study.audit.filter(details__has_key="reason").values_list("details", flat=True):
        yield details["reason"] or ""

    draft_grid = Draft.objects.filter(study=study).values_list("grid", flat=True).first()
    if draft_grid:
        yield from column_of(draft_grid, "excluded")
