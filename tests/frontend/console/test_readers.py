import csv
import io
import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from studies.lifecycle.states import close_study
from studies.mail import letters
from studies.models import Invitation, Job, Letter, Reader
from studies.people import tokens
from studies.readers import roster
from tests.making import Visitor, launch_plain, load_plain, new_reader
from tests.post import run_pending_jobs, smtp_server

pytestmark = pytest.mark.django_db
STUDY = "/studies/short/"
LIST = "Name;E-mail;Site;Phone\nFirst Reader;first@example.org;North;1\nSecond Reader;second@example.org;North;2\n"


def confirm(console, preview, **more):
    kept = [name for name, _, ticked in preview.context["columns"] if ticked]
    data = {"invitees": preview.context["invitees"], "keep": kept, **more}
    return console.post(f"{STUDY}readers/add/confirm/", data, follow=True)


def press(console, reader, button):
    response = console.post(f"{STUDY}monitor/{reader.pseudonym}/change/", {"do": button}, follow=True)
    reader.refresh_from_db()
    return response.text


@pytest.mark.parametrize("how", ["text", "file"])
def test_a_list_is_shown_before_it_is_stored_and_what_identifies_is_no_attribute(console, study, how):
    given = LIST if how == "text" else SimpleUploadedFile("readers.csv", LIST.encode())
    preview = console.post(f"{STUDY}readers/add/", {how: given})
    assert "second@example.org" in preview.text
    assert not Reader.objects.exists()
    assert "Added 2 readers. No mail was sent." in confirm(console, preview).text
    stored = Invitation.objects.values_list("name", "email", "reader__attributes__site", "reader__attributes__phone")
    assert set(stored) == {
        ("First Reader", "first@example.org", "North", None),
        ("Second Reader", "second@example.org", "North", None),
    }
    assert "Added 0 readers" in confirm(console, preview).text


def test_a_refused_list_comes_back_with_every_fault(console, study):
    typed = "name,email\nOne,one@example\nTwo,two@example.org\nThree,three.example.org\n"
    page = console.post(f"{STUDY}readers/add/", {"text": typed}).text
    assert typed in page
    assert "Row 2: “one@example” is not" in page
    assert "Row 4: “three.example.org” is not" in page


@pytest.mark.parametrize("name", ["..", "a b?.csv", "é" * 200, "?"])
def test_any_file_name_will_do(console, study, name):
    upload = SimpleUploadedFile("x", LIST.encode())
    upload._name = name
    assert console.post(f"{STUDY}readers/add/", {"file": upload}).status_code == 200


def test_without_a_mail_server_nothing_is_queued_or_claimed(console, study):
    reader = new_reader(study, email="first@example.org").reader
    page = console.post(f"{STUDY}mail/send/", {"what": "invitations"}, follow=True).text
    assert "so nothing was sent" in page
    assert "so nothing was sent" in press(console, reader, "mail")
    assert ">Sent<" not in page
    assert reader.link in page
    assert not Job.objects.exists()


def test_links_are_made_without_names_and_downloaded_as_text(console, study):
    console.post(f"{STUDY}readers/add/", {"count": 2})
    named = new_reader(study, name="=1+1 <b>").reader
    response = console.post(f"{STUDY}readers/links/")
    rows = list(csv.DictReader(io.StringIO(response.getvalue().decode())))
    assert [row["link"] for row in rows] == [reader.link for reader in study.readers.order_by("pseudonym")]
    assert rows[2]["name"] == "'=1+1 <b>"
    assert study.audit.last().action == "links downloaded"
    found = console.get(f"{STUDY}readers/", {"q": "<B>\0"})
    assert list(found.context["page"]) == [named]
    assert "1+1 &lt;b&gt;" in found.text


def test_a_revoked_link_is_dead_and_a_new_one_goes_on_where_the_reader_was(console, study):
    old = new_reader(study)
    index = old.until("final")["index"]
    press(console, old.reader, "revoke")
    assert old.get().status_code == 404
    press(console, old.reader, "reissue")
    assert old.get().status_code == 404
    assert Visitor(old.reader).step["index"] == index


def test_the_open_link_is_shown_and_can_be_replaced(console, owner):
    launch_plain(by=owner, open_link={"parameter": "PID"})
    old = console.get(f"{STUDY}readers/").context["open_link"]
    assert Client().post(f"{old}?PID=a").status_code == 302
    new = console.post(f"{STUDY}readers/open-link/", follow=True).context["open_link"]
    assert [Client().post(f"{link}?PID=b").status_code for link in (old, new)] == [404, 302]


def test_a_drop_outs_place_goes_to_the_next_reader(console, study):
    first, second = new_reader(study), new_reader(study)
    first.until("final")
    press(console, first.reader, "reopen")
    second.until("final")
    assert first.reader.state == "replaced"
    assert second.reader.place == first.reader.place


def test_an_exclusion_has_a_reason_is_undone_and_renews_a_closed_studys_report(console, study):
    reader = new_reader(study).reader
    close_study(study)
    console.post(f"{STUDY}monitor/R001/exclude/", {"reason": "Not a clinician"})
    assert Reader.objects.get().excluded == "Not a clinician"
    press(console, reader, "include")
    actions = [entry.action for entry in study.audit.order_by("pk")][-4:]
    assert reader.excluded == ""
    assert actions == ["excluded", "report", "included again", "report"]


@pytest.mark.parametrize("reason", ["Dr Long rushed", "will long rushed", "w@example.org rushed", "ID77 rushed"])
def test_a_reason_that_names_the_reader_is_refused_and_kept(console, study, reason):
    new_reader(study, name="Will Long", email="w@example.org", participant="id77")
    for page, field in (("exclude", "reason"), ("erase", "erase-reason")):
        text = console.post(f"{STUDY}monitor/R001/{page}/", {field: reason, "erase-sure": "on"}).text
        assert "without a name or address" in text
        assert f'value="{reason}"' in text
    assert console.post(f"{STUDY}monitor/R001/exclude/", {"reason": "It took too long"}).status_code == 302


def test_consent_names_the_time_and_the_wording_that_was_shown(console, owner):
    study = launch_plain(by=owner, consent="I agree. <script>x</script>")
    new_reader(study).send()
    load_plain(consent="I fully agree.", reason="Clearer.")
    new_reader(study).send()
    first, second = (console.get(f"{STUDY}monitor/{name}/") for name in ("R001", "R002"))
    assert first.context["consent"].at == study.readers.get(pseudonym="R001").started_at
    assert "I agree. &lt;script&gt;" in first.text
    assert "text of version 1" in first.text
    assert "text of version 2" in second.text


def test_two_editors_of_the_mail_do_not_overwrite_each_other_unawares(console, study):
    console.post(f"{STUDY}mail/", {"revision": 0, "message": "Theirs"})
    refused = console.post(f"{STUDY}mail/", {"revision": 0, "message": "My words"})
    assert all(text in refused.text for text in ("A colleague changed", "Theirs", "My words"))
    assert 'name="revision" value="1"' in refused.text
    console.post(f"{STUDY}mail/", {"revision": 1, "message": "My words"})
    assert study.mailing.message == "My words"


def test_one_replacement_reader_keeps_an_attribute_that_the_study_has(console, study):
    new_reader(study, attributes={"site": "North"})
    confirm(console, console.post(f"{STUDY}readers/add/", {"text": "email,Site,badge\nnew@example.org,north,B7"}))
    assert study.readers.get(invitation__email="new@example.org").attributes == {"site": "North"}


def test_attributes_are_mended_with_an_audit_entry_that_holds_no_value(console, study):
    new_reader(study, attributes={"site": "North"})
    reader = new_reader(study, attributes={"grade": "Senior", "ward": "7"}).reader
    assert 'name="attribute-site"' in console.get(f"{STUDY}monitor/R002/").text
    close_study(study)
    typed = {"site": "north", "grade": "", "new-name": "Years in post", "new-value": "3"}
    for _ in range(2):  # The second time, nothing changes.
        console.post(f"{STUDY}monitor/R002/attributes/", {f"attribute-{name}": text for name, text in typed.items()})
    reader.refresh_from_db()
    assert reader.attributes == {"site": "North", "ward": "7", "years_in_post": "3"}
    entry = study.audit.get(action="attributes changed")
    assert entry.details == {"reader": "R002", "attributes": "grade, site, years_in_post"}
    assert study.reports.count() == 2
    for typed, fault in (({"new-value": "x"}, "both a name and a value"), ({"site": "x" * 201}, "longer than 200")):
        data = {f"attribute-{name}": text for name, text in typed.items()}
        assert fault in console.post(f"{STUDY}monitor/R002/attributes/", data).text


def test_the_api_mends_attributes_and_leaves_the_identity(owner, study):
    new_reader(study, name="Zqname", attributes={"site": "Nroth", "ward": "7"})
    api = Client(headers={"Authorization": f"Bearer {tokens.issue_token(owner, 'script')}"})
    reply = api.put("/api/studies/short/readers/R001/", {"attributes": {"Site": "North"}}, "application/json").json()
    assert reply["name"] == "Zqname"
    assert reply["attributes"] == {"site": "North", "ward": "7"}
    assert not study.audit.filter(action="name or address changed").exists()


def test_the_list_says_sent_only_of_the_present_address_and_the_readers_page_keeps_the_record(console, study):
    reader = new_reader(study, email="frist@example.org").reader
    with smtp_server():
        letters.send_invitations(study)
        run_pending_jobs()
    assert ">Sent<" in console.get(f"{STUDY}readers/").text
    page = console.post(f"{STUDY}monitor/R001/identity/", {"email": "first@example.org"}, follow=True).text
    assert "Invitation, to an earlier address" in page
    assert "has not been mailed to first@example.org" in page
    listed = console.get(f"{STUDY}readers/", {"only": "not_mailed"})
    assert ">Sent<" not in listed.text
    assert list(listed.context["page"]) == [reader]


def test_failed_mail_has_a_filter_until_the_address_is_mended(console, study):
    gone, _ = (new_reader(study, email=f"{name}@example.org").reader for name in ("gone", "other"))
    with smtp_server():
        letters.send_invitations(study)
        Job.objects.filter(letter__reader=gone).update(state="failed", error="The mail server refused the address.")
        run_pending_jobs()
        assert 'href="?only=mail_failed">Mail failed <b>1</b>' in console.get(f"{STUDY}readers/").text
        assert list(console.get(f"{STUDY}readers/", {"only": "mail_failed"}).context["page"]) == [gone]
        roster.change_identity(gone, "", "here@example.org")
        assert letters.retry_failed(study) == 0
    page = console.get(f"{STUDY}readers/").text
    assert "Mail failed" not in page
    assert "has not gone" not in page


def test_remind_now_says_who_gets_mail(console, study):
    idle = [new_reader(study, email=f"idle{number}@example.org").reader for number in range(6)]
    with smtp_server():
        letters.send_invitations(study)
        run_pending_jobs()
        Letter.objects.update(sent_at=timezone.now() - timedelta(days=2))
        new_reader(study, email="unmailed@example.org")
        page = console.get(f"{STUDY}mail/").text
    assert re.findall(r"\w+(?=@example.org</span>)", page) == [f"idle{number}" for number in range(5)]
    everyone = re.search(r'href="([^"]+)">See all 6', page)[1]
    assert list(console.get(everyone).context["page"]) == idle


@pytest.mark.parametrize(
    "form", ["monitor/R001/exclude/", "monitor/R001/erase/", "monitor/R001/identity/", "results/new/", "results/table/"]
)
def test_after_a_refused_form_the_page_polls_an_address_that_answers(console, study, form):
    new_reader(study, email="first@example.org")
    console.post(f"{STUDY}results/new/", {"reason": "Safety board"})
    with smtp_server():
        page = console.post(STUDY + form, {"email": "no address"}).text
        polled = re.findall(r'hx-get="([^"]+)"', page)
        assert {console.get(address).status_code for address in polled} == {200}
