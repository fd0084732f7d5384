"""How `0.2.0-running/` was made. It runs only on release 0.2.0, checked out and installed beside this one:

    PYTHONPATH=RELEASE:THIS RELEASE/.venv/bin/python -P -m tests.studies.local.kept.make_running

`backup.zip` has a study of each flow with readers half-way. `record.zip` has what the release gave from there on.
The key, the links and the API token were made for them alone, and open nothing else.
"""

import csv
import json
import os
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from benchmarks.home import throwaway_home
from PIL import Image

from studies import local

from .running_designs import DESIGNS
from .running_readers import RunningStudy

FOLDER = Path(__file__).parent / "0.2.0-running"
# The step at which each early reader stands in the backup. None is the end, and step 1 may come before any plan.
STOPS = {
    "sequential": (None, 10, 27, 1),
    "separate": (None, 7, 9, 1),
    "ai-first": (None, 4, 0),
    "unaided": (None, 5, 1),
}


def write_folder(folder, name):
    definition, rows = DESIGNS[name]
    (folder / "study.yaml").write_text(json.dumps({"name": name, "title": f"The {name} study", **definition}))
    columns = list(dict.fromkeys(column for row in rows for column in row))
    with (folder / "cases.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, columns)
        table.writeheader()
        table.writerows(rows)
    for picture in {cell for row in rows for cell in row.values() if str(cell).endswith(".png")}:
        Image.frombytes("L", (16, 16), (picture.encode() * 256)[:256]).save(folder / picture)


def begin_study(name, owner, api_token):
    from studies.actions.loading import load

    with TemporaryDirectory() as folder:
        write_folder(Path(folder), name)
        load(Path(folder), owner)
    study = RunningStudy(name, api_token)
    study.post("launch", {})
    study.invite(len(STOPS[name]))
    for reader, stop in zip(study.readers(), STOPS[name], strict=True):
        reader.read(until_index=stop)
    return study


def make():
    from django.contrib.auth.models import User
    from django.test.utils import setup_test_environment
    from studies.actions.tokens import issue

    from studies.local.backups import save

    setup_test_environment()
    owner = User.objects.create_user("owner", "owner@example.org")
    api_token = issue(owner, "For the tests")
    studies = [begin_study(name, owner, api_token) for name in DESIGNS]
    FOLDER.mkdir()  # What is kept is never replaced.
    save(FOLDER / "backup.zip")
    with ZipFile(FOLDER / "record.zip", "w", ZIP_DEFLATED) as record:
        record.writestr("api-token", api_token)
        for study in studies:
            record.writestr(f"{study.name}.json", json.dumps(study.go_on(), indent=1))


if __name__ == "__main__":
    assert version("firstread") == "0.2.0"
    throwaway_home()
    os.environ["FIRSTREAD_SECRET_KEY"] = "not a secret: the key of the backup that the tests keep"
    with local.database():
        make()
