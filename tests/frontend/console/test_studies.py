import pytest

from studies.drafts.storing import check_draft
from studies.models import Draft, Study
from studies.rehearsal.copies import make_disposable_copy
from tests.making import load_plain, new_reader

pytestmark = pytest.mark.django_db
STUDY = "/studies/short/"


def state():
    return Study.objects.get(name="short").state


def test_a_study_is_launched_and_closed_and_both_are_logged(console, owner):
    study = load_plain(by=owner)
    console.post(f"{STUDY}launch/", {"revision": console.get(STUDY).context["revision"]})
    assert state() == "running"
    assert "Waiting for the worker" in console.post(f"{STUDY}close/", follow=True).text
    assert [(entry.action, entry.actor) for entry in study.audit.order_by("pk")] == [
        (action, owner.email) for action in ("loaded", "launched", "closed", "report")
    ]


def test_a_draft_that_changed_meanwhile_or_has_faults_is_not_launched(console, owner):
    load_plain(by=owner)
    seen = console.get(STUDY).context["revision"]
    load_plain(by=owner, title="A colleague's title")
    assert "has changed" in console.post(f"{STUDY}launch/", {"revision": seen}, follow=True).text
    Draft.objects.update(data={"name": "short"})
    page = console.post(f"{STUDY}launch/", {"revision": seen + 1}, follow=True).text
    assert "has faults" in page
    assert "Not ready to launch" in page
    assert state() == "draft"


def test_a_draft_is_deleted_with_its_copies_and_a_launched_study_never(console, study, owner):
    assert "cannot be deleted" in console.post(f"{STUDY}delete/", follow=True).text
    draft = load_plain(by=owner, name="draft")
    checked, stored = check_draft(draft)
    new_reader(make_disposable_copy(checked, stored.media, "pilot", original=draft)).until()
    console.post("/studies/draft/delete/")
    assert list(Study.objects.all()) == [study]


@pytest.mark.parametrize(
    ("page", "draft", "launched"),
    [
        ("readers/", "No readers yet", "No readers yet"),
        ("monitor/", "No readers yet", "No readers yet"),
        ("results/", "No results yet", "Outcomes are hidden"),
        ("audit/?interim", "No one has looked", "No one has looked"),
        ("mail/", "No mail server", "No mail server"),
        ("", "Ready to launch", "No readers yet"),
    ],
)
def test_an_empty_page_says_what_comes_next(console, owner, page, draft, launched):
    assert "No studies yet" in console.get("/").text
    load_plain(by=owner)
    assert draft in console.get(STUDY + page).text
    console.post(f"{STUDY}launch/", {"revision": 1})
    assert launched in console.get(STUDY + page).text


def test_a_draft_refuses_what_needs_a_launch(console, owner):
    study = load_plain(by=owner)
    for page, data in (("close/", {}), ("results/new/", {}), ("results/table/", {"table-name": "readers.csv"})):
        assert not console.post(STUDY + page, data, follow=True).streaming
    assert state() == "draft"
    assert not study.reports.exists()
