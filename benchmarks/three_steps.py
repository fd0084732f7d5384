"""The protocol of the load and fault benchmarks: decide, see the advice and decide, see its reasons and decide."""

import csv
import json
import random
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from harness.client import Connection, Reply
from studies import examples
from studies.editing.loading import load
from studies.lifecycle.states import launch
from studies.models import Reader, Study
from studies.readers.enrolment import invite_readers
from studies.readers.invitees import Invitee

Step = dict[str, Any]
STEPS_A_CASE = 3
STUDY = """
name: {name}
title: Three steps
readers: {readers}
synthetic: true
consent: Simulated readers take this study.
tasks:
  - question: Is there a vertebral fracture?
    confidence: {{levels: 6}}
    intermediate: true
    explanations: [{{kind: text, column: reasons}}]
"""


def launched(name: str, cases: int, readers: int) -> tuple[Study, list[Reader]]:
    """A real study, not a rehearsal's copy. Its cases share the radiographs of the example."""
    rng = random.Random(0)
    with TemporaryDirectory() as scratch:
        example, folder = Path(scratch, "example"), Path(scratch, "study")
        examples.write("xray", example, cases=2)
        with (example / "cases.csv").open() as file:
            images = [row["image"] for row in csv.DictReader(file)]
        shutil.copytree(example / "media", folder / "media")
        (folder / "study.yaml").write_text(STUDY.format(name=name, readers=readers))
        with (folder / "cases.csv").open("w", newline="") as file:
            table = csv.writer(file)
            table.writerow(["case", "image", "truth", "advice", "reasons"])
            for case in range(cases):
                truth, other = ("yes", "no") if case % 2 else ("no", "yes")
                advice = truth if rng.random() < 0.8 else other
                table.writerow([f"c{case}", images[case % 2], truth, advice, "The front of the vertebra is low."])
        study, _ = load(folder)
    launch(study)
    return study, invite_readers(study, [Invitee()] * readers)


def choose(step: Step, rng: random.Random) -> dict[str, str]:
    return {
        question["name"]: "yes" if step["key"] == "consent" else rng.choice(question["options"])["value"]
        for question in step["questions"]
    }


async def send(connection: Connection, token: str, step: Step, values: dict[str, str]) -> Reply:
    body = {"index": step["index"], "values": values, "visible_ms": 4000, "hidden_ms": 0, "events": []}
    path = f"/api/read/{token}/answers"
    return await connection.request("POST", path, json.dumps(body).encode(), "Content-Type: application/json")
