"""A study's answers as of one moment, a reader at a time, so that memory does not grow with the study."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from django.db import connection, transaction

from studies.definition.values import Values
from studies.models import Reader, Study, Truth
from studies.protocol.frozen import Protocol
from studies.protocol.steps import Step, opening_steps
from studies.versions.protocols import protocol_of

STEPS = """
SELECT index, key, task, "case", sitting, turn, done, waits_for, reveals::text
FROM studies_plannedstep WHERE reader_id = %s ORDER BY index
"""
# Times are only ever written out, and PostgreSQL does that faster. The connection's time zone is UTC.
ISO = """'YYYY-MM-DD"T"HH24:MI:SS.USTZH:TZM'"""
ANSWERS = f"""
SELECT "values"::text, version_id, advice, visible_ms, hidden_ms, to_char(answered_at, {ISO})
FROM studies_answer WHERE reader_id = %s ORDER BY index
"""
PAGES = f"""
SELECT key, "values"::text, version_id, to_char(answered_at, {ISO}) FROM studies_answer
WHERE reader_id = %s AND key IN ('consent', 'screening', 'profile', 'questionnaire') ORDER BY index
"""
EVENTS = f"""
SELECT index, to_char(answered_at, {ISO}) AS at, events::text, 0 AS id
FROM studies_answer WHERE reader_id = %s AND events <> '[]'
UNION ALL
SELECT index, to_char(received_at, {ISO}), jsonb_build_array(details || jsonb_build_object('type', type))::text, id
FROM studies_event WHERE reader_id = %s ORDER BY index, at, id
"""
# Most answers and most steps are like many others. What it returns is shared, so nobody may change it.
parse_shared = lru_cache(maxsize=4096)(json.loads)


class StoredAnswer(NamedTuple):
    """An answer with its step."""

    step: Step
    values_json: str
    version: int
    advice: str
    visible_ms: float | None
    hidden_ms: float | None
    answered_at: str


@dataclass(eq=False)
class ReaderRecord:
    """What is stored of one reader. Each part is read when a table first asks for it."""

    reader: Reader
    opening: list[Step]
    versions: dict[int, int]

    @cached_property
    def steps(self) -> list[Step]:
        planned = _rows(STEPS, self.reader.pk)
        return [*self.opening, *(Step(*row[:-1], parse_shared(row[-1])) for row in planned)]  # type: ignore[call-arg]

    @cached_property
    def answers(self) -> list[StoredAnswer]:
        answers = zip(self.steps, _rows(ANSWERS, self.reader.pk), strict=False)
        return [StoredAnswer(step, row[0], self.versions[row[1]], *row[2:]) for step, row in answers]

    @cached_property
    def _pages(self) -> list[tuple[Any, ...]]:
        return _rows(PAGES, self.reader.pk)

    @cached_property
    def about(self) -> Values:
        """The answers to all that is asked once of a reader."""
        pages = (parse_shared(stored) for key, stored, _, _ in self._pages if key != "consent")
        return {name: value for page in pages for name, value in page.items()}

    @property
    def consent(self) -> tuple[str, int] | None:
        """When it was given, and to which version."""
        if not self._pages:
            return None
        _, stored, version, at = self._pages[0]
        return (at, self.versions[version]) if parse_shared(stored)["consent"] == "yes" else None

    def events(self) -> Iterator[tuple[int, str, dict[str, Any]]]:
        """Those that came with an answer and those that came apart, each with its step and its time of arrival."""
        for index, received, events, _ in _rows(EVENTS, self.reader.pk, self.reader.pk):
            yield from ((index, received, event) for event in json.loads(events))


def _rows(statement: str, *parameters: int) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return list(cursor.fetchall())


@dataclass
class Snapshot:
    study: Study
    protocol: Protocol
    truths: list[Truth]
    readers: list[Reader]

    def records(self) -> Iterator[ReaderRecord]:
        first, versions = opening_steps(self.protocol.definition), dict(self.study.versions.values_list("id", "number"))
        return (ReaderRecord(reader, first, versions) for reader in self.readers)


@contextmanager
def take_snapshot(study: Study) -> Iterator[Snapshot]:
    """All that is read inside sees the same moment, however many readers answer meanwhile."""
    outermost = not connection.in_atomic_block
    with transaction.atomic():
        if outermost:
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        study = Study.objects.get(pk=study.pk)
        readers = sorted(study.readers.all(), key=lambda reader: (len(reader.pseudonym), reader.pseudonym))
        yield Snapshot(study, protocol_of(study), list(study.truths.order_by("number")), readers)
