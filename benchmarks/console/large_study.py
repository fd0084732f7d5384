"""A running study with thousands of readers. A few read it over HTTP, and all others are copies of those."""

from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.utils import timezone

from studies import examples
from studies.editing.loading import load_folder
from studies.lifecycle.states import launch_draft
from studies.models import AuditEntry, Job, Letter, Reader, Study
from studies.readers.enrolment import invite_readers
from studies.readers.invitees import Invitee
from studies.rehearsal.running import Visit, bots_for
from studies.versions.protocols import protocol_of

NAME = "console-bench"
READERS = 2_740
CASES = 90
# So many read over HTTP. The last of them stops half-way, and so do its copies.
ORIGINALS = 10
FINISHED_READERS = READERS - READERS // ORIGINALS

READER_COLUMNS = (
    "state, profile, stratum, holds_place, arm, steps_total, cases_total, position, cases_done, varied, "
    "started_at, last_answer_at"
)
STEP_COLUMNS = 'index, key, task, "case", sitting, turn, done, washout_after, reveals'
ANSWER_COLUMNS = 'index, key, version_id, "values", advice, visible_ms, hidden_ms, events'
COPY_READERS = (
    """
    CREATE TEMPORARY TABLE twin ON COMMIT DROP AS
    SELECT id, (%(originals)s::bigint[])[1 + mod(id, cardinality(%(originals)s::bigint[]))] AS original
    FROM studies_reader WHERE id = ANY(%(copies)s)
    """,
    f"""
    UPDATE studies_reader r
    SET ({READER_COLUMNS}) = (SELECT {READER_COLUMNS} FROM studies_reader WHERE id = twin.original), place = r.id + 100
    FROM twin WHERE twin.id = r.id
    """,
    f"""
    INSERT INTO studies_plannedstep (reader_id, {STEP_COLUMNS}) SELECT twin.id, {STEP_COLUMNS}
    FROM twin JOIN studies_plannedstep ON reader_id = original ORDER BY twin.id, index
    """,
    f"""
    INSERT INTO studies_answer (reader_id, {ANSWER_COLUMNS}) SELECT twin.id, {ANSWER_COLUMNS}
    FROM twin JOIN studies_answer ON reader_id = original ORDER BY twin.id, index
    """,
    "ANALYZE",
)


def launch_with_originals(owner: User, url: str) -> Study:
    """The study as its first readers leave it."""
    with TemporaryDirectory() as folder:
        _write_folder(Path(folder))
        study, _ = load_folder(Path(folder), owner)
    launch_draft(study, owner)
    readers = _invite_with_history(study, range(ORIGINALS))
    bots = bots_for(protocol_of(study), ORIGINALS, 0)
    with httpx.Client(base_url=url, trust_env=False, timeout=600) as client:
        for reader, bot in zip(readers, bots, strict=True):
            visit = Visit(client, reader, bot)
            visit.take_opening_steps()
            while not visit.has_ended:
                # A case has two steps, so this index is half-way.
                if reader is readers[-1] and visit.screen["index"] >= CASES:
                    break
                visit.answer_step()
    return study


@transaction.atomic
def add_copies(study: Study) -> None:
    """Bring the study to its full size, in the database."""
    originals = list(study.readers.values_list("pk", flat=True))
    copies = [reader.pk for reader in _invite_with_history(study, range(ORIGINALS, READERS))]
    with connection.cursor() as cursor:
        for statement in COPY_READERS:
            cursor.execute(statement, {"originals": originals, "copies": copies})


def _write_folder(folder: Path) -> None:
    """The X-ray example, with its cases repeated under new ids."""
    examples.write("xray", folder)
    case_table = folder / "cases.csv"
    header, *rows = case_table.read_text("utf-8").splitlines()
    repeated = [f"{number}-{rows[number % len(rows)]}" for number in range(CASES)]
    case_table.write_text("\n".join([header, *repeated]), "utf-8")

    study_file = folder / "study.yaml"
    text = study_file.read_text("utf-8")
    text = text.replace("\nname: xray\n", f"\nname: {NAME}\n")
    text = text.replace("\nreaders: 7\n", f"\nreaders: {READERS}\n")
    study_file.write_text(text, "utf-8")


def _invite_with_history(study: Study, numbers: range) -> list[Reader]:
    """Each has a name, an attribute, a mail on record and an entry in the audit trail."""
    invitees = [
        Invitee(f"Reader {number}", f"reader{number}@example.org", attributes={"site": f"site {number % 8}"})
        for number in numbers
    ]
    readers = invite_readers(study, invitees)
    jobs = Job.objects.bulk_create(Job(kind="letter", study=study, state=Job.State.DONE) for _ in readers)
    Letter.objects.bulk_create(
        Letter(reader=reader, job=job, kind=Letter.Kind.INVITATION, sent_at=timezone.now())
        for reader, job in zip(readers, jobs, strict=True)
    )
    AuditEntry.objects.bulk_create(
        AuditEntry(study=study, action="invitations queued", details={"reader": reader.pseudonym}) for reader in readers
    )
    return readers
