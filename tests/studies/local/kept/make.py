"""Writes a backup for later releases to open: `python -m tests.studies.local.kept.make`.

Its key, password and links were made for it alone, and open nothing else.
"""

import os
from importlib.metadata import version
from pathlib import Path

from harness.home import throwaway_home
from studies import local


def fill(folder):
    from studies.exports.tables import stream_table
    from studies.jobs.report_jobs import request_report
    from tests.colleagues import PASSWORD, new_user
    from tests.drafting import drop, picture
    from tests.making import launch_study, load_study, new_reader

    owner = new_user(password=PASSWORD, is_superuser=True)
    study = launch_study(by=owner, name="kept")
    load_study(by=owner, name="still-a-draft")
    for answer in ("yes", "no"):
        finished = new_reader(study, name=f"Reader who says {answer}", email=f"{answer}@example.org")
        finished.until(decide=lambda step, answer=answer: {"answer": answer} if step["key"] == "initial" else {})
    halfway = new_reader(study)
    halfway.until("final")
    halfway.post("events", {"index": 2, "events": [{"type": "open"}]})
    load_study(by=owner, name="kept", consent="I do agree.", reason="A word was missing.")
    drop(study, {"map0.png": picture("not yet in force")}, prepare=True)
    request_report(study, owner)
    (folder / "decisions.csv").write_text("".join(stream_table(study, "decisions.csv")), "utf-8")


if __name__ == "__main__":
    throwaway_home()
    os.environ["FIRSTREAD_SECRET_KEY"] = "not a secret: the key of the backup that the tests keep"
    with local.database():
        from django.test.utils import setup_test_environment

        from studies.local import backups

        setup_test_environment()
        folder = Path(__file__).parent / version("firstread")
        folder.mkdir()  # A released backup is never replaced.
        fill(folder)
        backups.save(folder / "backup.zip")
