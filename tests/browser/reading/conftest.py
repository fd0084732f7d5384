import pytest

from tests.browser.room import Room
from tests.making import write_study


def case_row(number, columns):
    """A column is one text for all cases, or a list with a cell for each."""
    row = {"case": f"c{number}", "truth": "yes", "advice": "no", "age": f"{50 + number} years"}
    for name, cells in columns.items():
        row[name] = cells if isinstance(cells, str) else cells[number]
    return row


@pytest.fixture
def study_of(server, tmp_path):
    """Launches a small study. It has no media unless `task` names views."""
    from studies.editing.loading import load_folder
    from studies.lifecycle.states import launch_draft

    def make(task=(), columns=(), cases=3, **study):
        task = {"views": [], "facts": ["age"], "explanations": [], "order": "fixed", **dict(task)}
        rows = [case_row(number, dict(columns)) for number in range(cases)]
        write_study(tmp_path, rows, task, **study)
        loaded, _ = load_folder(tmp_path)
        launch_draft(loaded)
        return loaded

    return make


@pytest.fixture
def enter(study_of, page):
    """Opens a new study as its reader, `room.reader`, and goes on to the first step with the key `at`."""
    from studies.readers.enrolment import invite_readers
    from studies.readers.invitees import Invitee

    def make(at="initial", page=page, **study):
        (reader,) = invite_readers(study_of(**study), [Invitee()])
        room = Room(page, reader.link)
        room.reader = reader
        room.go_on(until=at)
        return room

    return make


@pytest.fixture
def audit(axe):
    """axe in both themes. They differ only in their colours."""

    def check(page):
        page.evaluate("document.documentElement.dataset.theme = 'light'")
        axe(page, ["color-contrast", "link-in-text-block"])
        page.evaluate("document.documentElement.dataset.theme = 'dark'")
        axe(page)

    return check
