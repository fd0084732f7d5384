"""Where a reader is, and what they see there. One statement, whatever the position or the study's size."""

import json
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from studies.definition.study import EndingName
from studies.models import Reader, Study
from studies.models.erasures import link_digest
from studies.models.prepared_statements import first_row
from studies.progress.washouts import deadline_of
from studies.protocol.forms import Values
from studies.protocol.frozen import Protocol
from studies.protocol.markup import html
from studies.protocol.steps import Step, opening_steps
from studies.protocol.visible import Json, Visible, blank, visible_at
from studies.versions.protocols import frozen_protocol, protocol_of

# A case has at most three decisions and a feedback, so this window holds its earlier answers and the next step.
LOCATE = """
SELECT r.id, r.state, r.position, r.steps_total, r.cases_total, r.cases_done, r.last_answer_at, r.resume_at,
       r.by_open_link, s.id, s.state, s.completed_at, s.title, s.language, s.disposable,
       v.number, v.digest, v.created_at, statement_timestamp(),
       (SELECT json_agg(json_build_array(
                   (SELECT a.values FROM studies_answer a WHERE a.reader_id = r.id AND a.index = t.index),
                   t.index, t.key, t.task, t.case, t.sitting, t.turn, t.done, t.waits_for, t.reveals
               ) ORDER BY t.index)::text
        FROM studies_plannedstep t WHERE t.reader_id = r.id AND t.index BETWEEN r.position - 3 AND r.position + 1)
FROM studies_reader r JOIN studies_study s ON s.id = r.study_id LEFT JOIN studies_version v ON v.id = s.version_id
"""
BY_TOKEN = LOCATE + "WHERE r.token = %s"
# An erased reader's link is gone, and its hash leads only to the page that says so.
BY_ERASED_LINK = LOCATE + "WHERE r.id = (SELECT reader_id FROM studies_erasure WHERE link_digest = %s)"
ENDING_NAMES: dict[str, EndingName] = {
    "declined": "declined",
    "screened_out": "screened_out",
    "full": "full",
    "withdrawn": "withdrawn",
    "replaced": "cut_off",
    "closed": "cut_off",
}


@dataclass
class ReaderPosition:
    """A reader, their study and the steps around their position, as of `now` on the database's clock."""

    token: str
    reader: int
    state: str
    position: int
    steps_total: int | None
    cases_total: int | None
    cases_done: int
    last_answer_at: datetime | None
    resume_at: datetime | None
    by_open_link: bool
    study: int
    study_state: str
    completed_at: datetime | None
    title: str
    language: str
    disposable: bool
    version: int | None
    digest: str | None
    frozen_at: datetime | None
    now: datetime
    steps: dict[int, Step]
    answers: dict[int, Values]

    @cached_property
    def protocol(self) -> Protocol:
        assert self.digest, "A draft has no protocol"
        return frozen_protocol(self.digest, self.frozen_at)

    @property
    def step(self) -> Step:
        return self.steps.get(self.position) or opening_steps(self.protocol.definition)[self.position]

    @property
    def ending(self) -> str | None:
        """Why there is no further step, if so."""
        if self.state not in Reader.ACTIVE:
            return self.state
        closes = self.digest and self.protocol.definition.schedule.closes
        if self.study_state == Study.State.CLOSED or (closes and closes <= self.now):
            return "closed"
        return "full" if self.completed_at and self.steps_total is None else None

    @property
    def wait(self) -> tuple[str, datetime | None] | None:
        """What the current step waits for, and until when."""
        if not self.digest:
            return "opening", None
        opens = self.protocol.definition.schedule.opens
        waits = (("opening", opens), ("sitting", self.resume_at))
        return next(((key, until) for key, until in waits if until and until > self.now), None)

    def screen(self) -> Visible | None:
        """The current step's screen, unless the reader is at an end or must wait."""
        if self.ending or self.wait:
            return None
        step = self.step
        turn = (other for other in self.steps.values() if other.is_read and other.turn == step.turn)
        earlier = {other.key: self.answers[other.index] for other in turn if other.index < step.index}
        return visible_at(self.protocol, step, earlier, f"/api/read/{self.token}/media/")

    def content(self) -> Json:
        """All that the reader's page gets."""
        shown = self.screen()
        content = shown.content if shown else self._end() if self.ending else self._wait()
        if self.cases_total and not self.ending:
            content["progress"] = {"done": self.step.done, "total": self.cases_total}
        if content["key"] == "sitting":
            content |= self._deadline()
        study = self.protocol.definition if self.digest else None
        content["version"] = self.version
        content["study"] = {
            "title": self.title,
            "language": self.language,
            "rehearsal": self.disposable,
            "synthetic": bool(study and study.synthetic),
            "contact": study.contact if study else "",
            "screen": study.screen.model_dump() if study and study.screen else None,
        }
        return content

    def _wait(self) -> Json:
        assert self.wait
        key, until = self.wait
        content = blank(self.position, "wait", key) | {"opens_at": until and until.isoformat()}
        if key == "sitting":
            content["sitting"] = {"number": self.step.sitting, "total": self.step.reveals["sittings"]}
        return content

    def _deadline(self) -> Json:
        deadline = deadline_of(self.reader, self.protocol.definition.schedule, self.now)
        if not deadline:
            return {}
        read_by = deadline.read_by and deadline.read_by.isoformat()
        told = {"deadline": {"closes": deadline.closes.isoformat(), "read_by": read_by, "too_late": deadline.too_late}}
        never_opens = self.resume_at and self.resume_at >= deadline.closes
        return {**told, "opens_at": None} if never_opens else told

    @property
    def has_finished(self) -> bool:
        """Every case is read, even if the pages after them were not."""
        return self.state == Reader.State.FINISHED or self.cases_done == self.cases_total

    def _end(self) -> Json:
        key = self.ending or ""
        if self.has_finished and key != "withdrawn":
            key = "finished"
        text = ""
        if self.steps_total and self.state != Reader.State.FINISHED:  # Those who stop early are owed the debrief too.
            text += html(self.protocol.definition.debrief)
        if key == "finished":
            text += html(self.protocol.definition.thanks)
        return blank(self.position, "end", key) | {"completion": self._completion(), "html": text}

    def _completion(self) -> Json | None:
        """The code and address for the platform. Of the invited readers, only those who finish get any."""
        link = self.protocol.definition.open_link if self.digest else None
        if not link or not (self.has_finished or self.by_open_link or self.disposable):
            return None
        if self.has_finished:
            ending = link.ending("finished")
        elif self.state == Reader.State.INVITED:  # They had not begun, so nothing was cut off.
            ending = link.ending("full")
        else:
            ending = link.ending(ENDING_NAMES[self.ending or ""])
        return ending.model_dump() if ending else None


def find_position(token: str) -> ReaderPosition | None:
    row = first_row(BY_TOKEN, [token]) or first_row(BY_ERASED_LINK, [link_digest(token)])
    if row is None:
        return None
    window = json.loads(row[-1] or "[]")
    steps = {step[0]: Step(*step) for _, *step in window}
    answers = {step[0]: values for values, *step in window if values is not None}
    return ReaderPosition(token, *row[:-1], steps, answers)  # type: ignore[call-arg]


def find_reader(token: str) -> Reader | None:
    if not token.isalnum():
        return None
    readers = Reader.objects.select_related("study")
    return readers.filter(token=token).first() or readers.filter(erasure__link_digest=link_digest(token)).first()


def find_open_study(code: str) -> Study | None:
    """The launched study whose open link has this code."""
    study = Study.objects.filter(join_code=code, version__isnull=False).first() if code.isalnum() else None
    return study if study and protocol_of(study).definition.open_link else None
