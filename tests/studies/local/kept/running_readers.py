"""Scripted readers, who go on with a running study in the same way under every release.

They use only what no release may break: the reader's API, the management API and the database's tables. What they
answer follows from their pseudonym and the step's index. Do not change that, or the kept record no longer fits.
"""

import csv
import io
import json
import random
from datetime import UTC, datetime, timedelta

from django.db import connection
from django.test import Client

LATER_READERS = 5
# What the kept record calls the columns that a migration has renamed.
KEPT_NAMES = {"washout_after": "waits_for"}
TOKENS = """
SELECT pseudonym, token FROM studies_reader
WHERE study_id = (SELECT id FROM studies_study WHERE name = %s) ORDER BY pseudonym
"""
PLACE = "SELECT stratum, place, arm, steps_total, cases_total FROM studies_reader WHERE token = %s"
STEPS = """
SELECT (to_jsonb(step) - 'id' - 'reader_id')::text AS json FROM studies_plannedstep step
WHERE reader_id = (SELECT id FROM studies_reader WHERE token = %s) ORDER BY index
"""


def query(statement, *parameters):
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        names = [column.name for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


def with_kept_names(step):
    return {KEPT_NAMES.get(column, column): value for column, value in step.items()}


def is_asked(question, values):
    condition = question["show_if"]
    if not condition:
        return True
    earlier = values.get(condition["question"])
    if "is" in condition:
        return earlier in condition["is"]
    return earlier is not None and earlier not in condition["is_not"]


def scripted_value(question, share):
    """`share` lies between 0 and 1, and says how far along the options or the range the answer is."""
    options = [option["value"] for option in question["options"]]
    if question["name"] == "consent":
        return "yes"
    if question["type"] == "multiple":
        return options if share < 0.6 else options[-1:]
    if question["type"] in ("number", "rating"):
        return round(question["min"] + share * (question["max"] - question["min"]))
    return options[int(share * len(options))]


class ScriptedReader:
    def __init__(self, pseudonym, token):
        self.pseudonym = pseudonym
        self.token = token
        self.client = Client()
        self.address = f"/api/read/{token}/"

    def read(self, until_index=None):
        """Answer up to that step or to the end, skipping each washout. Returns the screens on the way."""
        screen = self.client.get(self.address).json()
        screens = [self._comparable(screen)]
        while screen["kind"] != "end" and screen["index"] != until_index:
            screen = self._end_washout() if screen["kind"] == "wait" else self._answer(screen)
            screens.append(self._comparable(screen))
        return screens

    def plan(self):
        [place] = query(PLACE, self.token)
        steps = [with_kept_names(json.loads(row["json"])) for row in query(STEPS, self.token)]
        return place | {"steps": steps}

    def restart_washout(self):
        """As if the last answer had been given just now, however old the backup is."""
        self._update("resume_at = resume_at + (now() - last_answer_at)")

    def _end_washout(self):
        self._update("resume_at = now()")
        return self.client.get(self.address).json()

    def _update(self, assignment):
        with connection.cursor() as cursor:
            cursor.execute(f"UPDATE studies_reader SET {assignment} WHERE token = %s", [self.token])

    def _answer(self, screen):
        values = {}
        for question in screen["questions"]:
            if is_asked(question, values):
                share = random.Random(f"{self.pseudonym} {screen['index']} {question['name']}").random()
                values[question["name"]] = scripted_value(question, share)
        body = {"index": screen["index"], "values": values, "visible_ms": 2000 + 50 * screen["index"], "hidden_ms": 0}
        response = self.client.post(f"{self.address}answers", body, content_type="application/json")
        assert response.status_code == 200, response.content
        return response.json()

    def _comparable(self, screen):
        """Without the token, and with a wait as its length in days."""
        screen = json.loads(json.dumps(screen).replace(self.token, "TOKEN"))
        if screen["opens_at"]:
            wait = datetime.fromisoformat(screen["opens_at"]) - datetime.now(UTC)
            screen["opens_at"] = f"in {round(wait / timedelta(days=1))} days"
        return screen


class RunningStudy:
    def __init__(self, name, api_token):
        self.name = name
        self.client = Client(headers={"Authorization": f"Bearer {api_token}"})

    def post(self, path, body):
        response = self.client.post(f"/api/studies/{self.name}/{path}", body, content_type="application/json")
        assert response.status_code < 300, response.content

    def invite(self, count):
        self.post("readers/", {"readers": [{}] * count})

    def readers(self):
        return [ScriptedReader(**row) for row in query(TOKENS, self.name)]

    def rows_of(self, path):
        response = self.client.get(f"/api/studies/{self.name}/{path}")
        assert response.status_code == 200, response.content
        return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))

    def go_on(self):
        """Those who have begun finish, and later readers take the whole study. Returns all that they were given."""
        self.invite(LATER_READERS)
        screens = {}
        plans = {}
        for reader in self.readers():
            reader.restart_washout()
            screens[reader.pseudonym] = reader.read()
            plans[reader.pseudonym] = reader.plan()
        decisions = self.rows_of("tables/decisions.csv?reason=A+test")
        return {"screens": screens, "plans": plans, "decisions": decisions}
