"""Reasons are people's own words, and are published. This finds the patients and readers whom they name."""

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
    """One that can publish each of the study's reasons, and a new one. By default, of the protocol in force."""
    private = _private_words(study, {new_reason, *_kept_reasons(study)})
    return Publication(protocol or protocol_of(study), frozenset(private))


def words_to_withhold(study: Study, new_reason: str = "") -> set[str]:
    """All that is now withheld from the study's reasons."""
    reasons = {new_reason, *_kept_reasons(study)}
    words = _private_words(study, reasons)
    if study.version_id and any(reasons):
        words |= _withheld_from(reasons, publication_of(protocol_of(study)).stand_ins)
    return words


def _private_words(study: Study, reasons: set[str]) -> set[str]:
    """Those that a protocol cannot know of: readers' identities, and values of columns that were left out of it."""
    if not any(reasons):
        return set()
    words = set(study.withheld.values_list("words", flat=True))
    words.update(identities_in(study, "\n".join(reasons)))
    words |= _withheld_from(reasons, _stand_ins(frozenset(_left_out_values(study))))
    return words | _private_words(study.copy_of, reasons) if study.copy_of else words


def _withheld_from(reasons: Iterable[str], stand_ins: dict[str, str]) -> set[str]:
    return {words for reason in reasons for words in withheld_words(reason, stand_ins)}


@lru_cache(maxsize=4)
def _stand_ins(values: frozenset[str]) -> dict[str, str]:
    return stand_ins_by_words(dict.fromkeys(values, WITHHELD))


def _left_out_values(study: Study) -> Iterator[str]:
    sheet = Sheet.objects.only("grid", "matching").filter(study=study, grid__isnull=False).first()
    if not sheet:
        return
    own_ids = column_of(sheet.grid, sheet.matching.get("columns", {}).get("patient", "patient"))
    patients = [own or row for row, own in enumerate(own_ids)]
    for column in sheet.matching.get("left_out", ()):
        yield from telling_values(column_of(sheet.grid, column), patients)


def _kept_reasons(study: Study) -> Iterator[str]:
    yield from study.versions.values_list("reason", flat=True)
    for reason, excluded in study.truths.values_list("reason", "excluded"):
        yield reason
        for of_task in excluded.values():
            yield from of_task.values()
    yield from study.readers.exclude(excluded="").values_list("excluded", flat=True)
    for details in study.audit.filter(details__has_key="reason").values_list("details", flat=True):
        yield details["reason"] or ""
    if grid := Draft.objects.filter(study=study).values_list("grid", flat=True).first():
        yield from column_of(grid, "excluded")
