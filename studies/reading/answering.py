"""Storing a reader's answer. This path needs PostgreSQL alone."""

import json
from datetime import timedelta
from typing import Any

from django.db import transaction

from studies.lifecycle.states import close_complete
from studies.models import Answer, Reader
from studies.models.locks import lock_roster
from studies.models.prepared_statements import first_row
from studies.protocol.forms import Values, decision_in, errors_in, passes, questions_of
from studies.protocol.steps import Step, opening_steps
from studies.protocol.submissions import Submission
from studies.readers.enrolment import assign_place, open_link_is_full
from studies.refusals import Refused

from .plays import plays_so_far
from .position import ReaderPosition, find_position

FAST_MS = 1_000
# One statement, so the answer and the position move together or not at all. The share lock makes closing wait for it.
STORE = """
WITH running AS (SELECT FROM studies_study WHERE id = %(study)s AND state = 'running' FOR SHARE),
moved AS (
    UPDATE studies_reader SET
        position = position + 1, state = %(state)s, cases_done = coalesce(%(done)s, cases_done),
        fast_answers = fast_answers + %(fast)s, failed_checks = failed_checks + %(failed)s,
        varied = varied OR (%(decision)s <> '' AND first_decision NOT IN ('', %(decision)s)),
        first_decision = coalesce(nullif(first_decision, ''), %(decision)s),
        started_at = coalesce(started_at, statement_timestamp()), last_answer_at = statement_timestamp(),
        resume_at = %(washout)s::interval + coalesce(
            (SELECT answered_at FROM studies_answer WHERE reader_id = %(reader)s AND index = %(waits_for)s),
            statement_timestamp())
    WHERE id = %(reader)s AND token = %(token)s AND position = %(index)s AND state IN ('invited', 'started')
        AND EXISTS (SELECT FROM running)
    RETURNING resume_at)
INSERT INTO studies_answer (reader_id, index, key, version_id, "values", advice, visible_ms, hidden_ms, events)
SELECT %(reader)s, %(index)s, %(key)s,
    (SELECT id FROM studies_version WHERE study_id = %(study)s AND number = %(version)s),
    %(values)s, %(advice)s, %(visible_ms)s, %(hidden_ms)s, %(events)s
FROM moved
RETURNING answered_at, (SELECT resume_at FROM moved)
"""


class InvalidAnswers(Refused):
    def __init__(self, errors: dict[str, str]) -> None:
        super().__init__("Some answers cannot be accepted.", "invalid")
        self.errors = errors


def position_for_token(token: str) -> ReaderPosition:
    if not (at := find_position(token)):
        raise Refused("This link is not valid.", "unknown")
    return at


def store_answer(token: str, sent: Submission) -> ReaderPosition:
    """Store an answer to the current step, and return where the reader then is. Sending it again is harmless."""
    at = position_for_token(token)
    if sent.index < at.position:
        stored = Answer.objects.filter(reader_id=at.reader, index=sent.index).values_list("values", flat=True).first()
        if stored != sent.values:
            raise Refused("This step has another answer already, and answers are final.", "answered")
        return at
    if at.ending:
        raise Refused("No more answers are taken.", "closed")
    if sent.index > at.position:
        raise Refused("This step has not been reached.", "ahead")
    shown = at.screen()
    since = at.now - (at.last_answer_at or at.now)
    if not shown or since < timedelta(seconds=shown.content["minimum_seconds"]):
        raise Refused("It is too early to answer this step.", "early")
    if not all(plays_so_far(at.reader, clip).play for clip in shown.clips_to_play):
        raise Refused("A clip of this step has not been played.", "unplayed")
    if errors := errors_in(shown.content["questions"], sent.values):
        raise InvalidAnswers(errors)
    if at.steps_total is None:
        _open(at, sent)
    elif _store(at, sent, _state_after(at), shown.advice):
        if at.state == Reader.State.FINISHED:
            close_complete(at.study)
        return at
    return store_answer(token, sent)  # Another tab or the coordinator may have come first: see how things stand now.


def _state_after(at: ReaderPosition) -> str:
    return Reader.State.FINISHED if at.position + 1 == at.steps_total else Reader.State.STARTED


@transaction.atomic
def _open(at: ReaderPosition, sent: Submission) -> None:
    """An opening step may end the reader's part, and the last one allocates."""
    study, step = at.protocol.definition, at.step
    last = step.index + 1 == len(opening_steps(study))
    if last:
        lock_roster(at.study)
    if step.key == "consent" and sent.values["consent"] == "no":
        state = Reader.State.DECLINED
    elif step.key == "screening" and not all(passes(question, sent.values) for question in study.screening):
        state = Reader.State.SCREENED_OUT
    elif last and at.by_open_link and open_link_is_full(at.study, at.protocol):
        state = Reader.State.FULL
    else:
        state = Reader.State.STARTED
    if not _store(at, sent, state):
        return
    reader = Reader.objects.filter(pk=at.reader)
    if step.key == "profile":
        reader.update(profile=sent.values)
    if last and state == Reader.State.STARTED:
        tasks = sent.values["tasks"] if step.key == "tasks" else None
        profile = sent.values if step.key == "profile" else reader.values_list("profile", flat=True).get()
        assign_place(at.reader, at.study, at.protocol, profile, tasks if isinstance(tasks, list) else None)


def _store(at: ReaderPosition, sent: Submission, state: str, advice: str = "") -> bool:
    """Store the answer and move `at` on, unless the reader or the study has moved since it was read."""
    step, following = at.step, at.steps.get(at.position + 1)
    before = at.steps.get(at.position - 1)
    first_look = step.is_read and not (before and before.is_read and before.turn == step.turn)
    waits_for = following.waits_for if following else None
    parameters: dict[str, Any] = {
        "reader": at.reader,
        "token": at.token,
        "study": at.study,
        "version": min(sent.version or 2**31, at.version or 1),
        "index": step.index,
        "key": step.key,
        "values": json.dumps(sent.values),
        "advice": advice,
        "visible_ms": sent.visible_ms,
        "hidden_ms": sent.hidden_ms,
        "events": json.dumps(sent.events),
        "state": str(state),
        "done": following.done if following else at.cases_total,
        "fast": int(first_look and sent.visible_ms is not None and sent.visible_ms < FAST_MS),
        "failed": _failed_checks(at, step, sent.values, first_look),
        "decision": str(sent.values["answer"]) if first_look else "",
        "waits_for": waits_for,
        "washout": None if waits_for is None else timedelta(days=at.protocol.definition.schedule.washout_days),
    }
    stored = first_row(STORE, parameters)
    if stored:
        at.answers[step.index] = sent.values
        at.position, at.state = step.index + 1, state
        at.now, at.resume_at = stored
    return bool(stored)


def _failed_checks(at: ReaderPosition, step: Step, values: Values, first_look: bool) -> int:
    study = at.protocol.definition
    failed = 0 if step.key == "screening" else sum(not passes(asked, values) for asked in questions_of(study, step))
    if first_look and (case := at.protocol.cases[step.task, step.case]).use == "check":
        form = study.task(step.task).answer
        failed += not form.is_right(form.classify(decision_in(values)), case.truth)
    return failed
