"""Studies that release 0.2.0 launched, in format 1, go on exactly as that release would have run them.

If this fails, mend the code and not the record. `kept/make_running.py` says how the record was made.
"""

import json
from pathlib import Path
from zipfile import ZipFile

import pytest
from click.testing import CliRunner

from studies.cli import main
from tests.studies.local.kept.running_designs import DESIGNS
from tests.studies.local.kept.running_readers import RunningStudy

KEPT = Path(__file__).parent / "kept" / "0.2.0-running"


@pytest.fixture
def record(transactional_db, settings, tmp_path):
    """Restores the backup, and opens the record of what release 0.2.0 gave from there on."""
    settings.MEDIA_ROOT = tmp_path
    key_file = settings.HOME / "secret_key"
    own_key = key_file.read_text()
    done = CliRunner().invoke(main, ["restore", str(KEPT / "backup.zip")], catch_exceptions=False)
    key_file.write_text(own_key)
    assert done.exit_code == 0, done.output
    with ZipFile(KEPT / "record.zip") as archive:
        yield archive


def differences(then, now, place):
    """Each value that has changed or gone, with its place. A later release may add keys and columns."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key in then:
            yield from differences(then[key], now.get(key, "(missing)"), f"{place}.{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index in range(len(then)):
            yield from differences(then[index], now[index], f"{place}[{index}]")
    elif then != now:
        yield f"{place}: was {then!r}, is {now!r}"


def as_exported_today(old_decisions, study):
    """Release 0.3.0 changed two things on purpose: cases get codes, and an unaided arm's questions are `final_`."""
    codes = {(row["task"], row["own_case"]): row["case"] for row in study.rows_of("case-key.csv")}
    definition, _ = DESIGNS[study.name]
    first_task = definition["tasks"][0]["name"]
    decisions = []
    for old_row in old_decisions:
        row = dict(old_row)
        task = row.get("task", first_task)  # A study of one task has no such column.
        row["case"] = codes[task, row["case"]]
        if study.name == "unaided":
            row["final_quality"] = row.pop("initial_quality")
        decisions.append(row)
    return decisions


def test_readers_get_the_same_plans_and_screens_and_give_the_same_decision_table(record):
    api_token = record.read("api-token").decode()
    found = []
    for name in DESIGNS:
        study = RunningStudy(name, api_token)
        then = json.loads(record.read(f"{name}.json"))
        now = study.go_on()
        assert now["plans"] == then["plans"], name
        found += differences(then["screens"], now["screens"], f"{name}: screens")
        found += differences(as_exported_today(then["decisions"], study), now["decisions"], f"{name}: decisions")
    assert not found, "\n".join(found[:30])
