import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from studies.models import Offer
from tests.colleagues import PASSWORD, client_of, new_user
from tests.making import launch_plain
from tests.post import links_in, run_pending_jobs, smtp_server

pytestmark = pytest.mark.django_db
PAGE = "/studies/short/colleagues/"
NEWCOMER = {"password": PASSWORD, "again": PASSWORD}


def offer(console, role="analyst", email="New@example.org"):
    page = console.post(PAGE, {"email": email, "role": role}, follow=True).text
    return page, Offer.objects.get(email=email.lower()).link


def roles(study):
    return dict(study.memberships.values_list("user__email", "role"))


def test_a_newcomer_joins_by_the_mailed_link_which_a_scanner_does_not_use_up(console, study, client):
    with smtp_server() as mail:
        assert "The mail is queued" in offer(console)[0]
        run_pending_jobs()
    (link,) = links_in(mail[0])
    assert mail[0]["To"] == "new@example.org"
    assert "Mailed." in console.get(PAGE).text
    assert Client().get(link).status_code == 200
    assert "you are analyst" in client.post(link, NEWCOMER | {"email": "forged@example.org"}, follow=True).text
    assert roles(study) == {"owner@example.org": "owner", "new@example.org": "analyst"}
    assert Client().post(link, NEWCOMER).status_code == 404


def test_without_mail_the_link_is_there_to_copy(console, study):
    page, link = offer(console)
    assert "No mail was sent" in page
    assert link in page


def test_the_link_never_opens_an_existing_account_and_the_account_alone_gets_no_role(console, study):
    existing = new_user("new", password="the present password")
    _, link = offer(console)
    assert client_of(existing).get("/studies/short/").status_code == 404
    assert Client().post(link, NEWCOMER).url.startswith("/account/sign-in/")
    assert "This link is for new@example.org" in client_of(new_user("other")).post(link).text
    assert client_of(existing).post(link).url == "/studies/short/"
    assert User.objects.get(pk=existing.pk).check_password("the present password")


@pytest.mark.parametrize("end", ["withdrawn", "expired", "replaced"])
def test_an_offer_ends(console, study, end):
    _, link = offer(console)
    if end == "withdrawn":
        console.post(f"{PAGE}change/", {"offer": Offer.objects.get().pk})
    elif end == "expired":
        Offer.objects.update(expires_at=timezone.now())
    else:
        offer(console, "monitor")
    assert Client().post(link, NEWCOMER).status_code == 404


def test_roles_change_and_end_at_once_and_are_logged(console, study):
    editor = new_user("editor", study)
    theirs = client_of(editor)
    console.post(f"{PAGE}change/", {"colleague": editor.pk, "role": "monitor"})
    assert [theirs.get(f"/studies/short/{page}/").status_code for page in ("readers", "monitor")] == [404, 200]
    console.post(f"{PAGE}change/", {"colleague": editor.pk, "role": "monitor", "remove": ""})
    assert theirs.get("/studies/short/monitor/").status_code == 404
    assert [entry.action for entry in study.audit.order_by("pk")][-2:] == ["role changed", "role ended"]


@pytest.mark.parametrize("change", [{"role": "editor"}, {"remove": ""}])
def test_the_last_owner_stays(console, study, owner, change):
    assert "needs an owner" in console.post(f"{PAGE}change/", {"colleague": owner.pk, **change}, follow=True).text
    assert roles(study) == {owner.email: "owner"}


def test_the_servers_owner_keeps_a_study_from_the_command_line_on_naming_another_owner():
    study, root = launch_plain(), client_of(new_user("root", is_superuser=True))
    Client().post(offer(root, "owner")[1], NEWCOMER)
    assert roles(study) == {"root@example.org": "owner", "new@example.org": "owner"}


@pytest.mark.parametrize("end", ["removed", "made editor", "switched off and on"])
def test_an_owners_invitations_end_with_the_role(console, study, end):
    leaver = new_user("leaver", study, "owner")
    _, theirs = offer(client_of(leaver), "owner", "second@example.org")
    _, ours = offer(console)
    if end == "switched off and on":
        root = client_of(new_user("root", is_superuser=True))
        for button in ("off", "on"):
            root.post("/accounts/", {"account": leaver.pk, "do": button})
    else:
        change = {"remove": ""} if end == "removed" else {"role": "editor"}
        console.post(f"{PAGE}change/", {"colleague": leaver.pk, **change})
    assert [Client().post(link, NEWCOMER).status_code for link in (theirs, ours)] == [404, 302]
    assert study.audit.get(action="offer withdrawn").details == {"colleague": "second@example.org"}
