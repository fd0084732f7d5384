import re
import time
from datetime import timedelta

import pytest
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from click.testing import CliRunner
from django.contrib.auth.models import User
from django.test import Client

from studies.cli import main
from studies.models import CacheEntry, Job
from studies.people import accounts, tokens
from tests.colleagues import PASSWORD, client_of, new_user
from tests.making import launch_plain
from tests.post import links_in, run_pending_jobs, smtp_server

pytestmark = pytest.mark.django_db
OWNER = {"email": "Owner@example.org", "password": PASSWORD, "again": PASSWORD}
NEW = "quite another password"


def signs_in(password=PASSWORD, client=None):
    client = client or Client()
    client.post("/account/sign-in/", {"login": "OWNER@example.org", "password": password})
    return client.get("/").status_code == 200


def set_password(link):
    """Open a password link and set `NEW`. Returns the response, or None if the link leads to no form."""
    client = Client()
    redirects = client.get(link, follow=True).redirect_chain
    if not redirects:
        return None
    form_url, _status = redirects[-1]
    return client.post(form_url, {"password1": NEW, "password2": NEW})


def test_the_first_link_creates_the_owner_once(client):
    launch_plain()
    link, other = accounts.owner_link(), accounts.owner_link()
    assert Client().get(link).status_code == 200
    assert "A short study" in client.post(link, OWNER, follow=True).text
    assert User.objects.get().is_superuser
    assert signs_in()
    assert [Client().post(used, OWNER | {"email": "b@example.org"}).status_code for used in (link, other)] == [404, 404]
    assert accounts.owner_link() is None


def test_the_first_link_expires_and_cannot_be_made_up(client, monkeypatch):
    link = accounts.owner_link()
    assert client.post(link.replace("/welcome/", "/welcome/0"), OWNER).status_code == 404
    monkeypatch.setattr(accounts, "OWNER_LINK_LASTS", timedelta(seconds=-1))
    assert client.post(link, OWNER).status_code == 404


@pytest.mark.parametrize(
    ("password", "again", "why"), [("short one", "short one", "too short"), (PASSWORD, NEW, "passwords differ")]
)
def test_a_bad_password_is_refused_and_the_address_kept(client, password, again, why):
    page = client.post(accounts.owner_link(), OWNER | {"password": password, "again": again}).text
    assert why in page
    assert "Owner@example.org" in page
    assert not User.objects.exists()


def test_guessing_is_stopped_by_a_count_in_the_database():
    new_user(password=PASSWORD)
    assert not any(signs_in(f"guess {number}") for number in range(5))
    assert not signs_in()
    CacheEntry.objects.all().delete()
    assert signs_in()


def test_a_block_says_how_long_it_lasts_and_a_new_password_lifts_it(client):
    user = new_user(password=PASSWORD)
    assert not any(signs_in(f"guess {number}") for number in range(5))
    assert "Wait five minutes" in client.post("/account/sign-in/", {"login": user.email, "password": PASSWORD}).text
    assert set_password(accounts.password_link(user))
    assert signs_in(NEW)


def test_a_password_link_comes_by_mail_survives_a_scanner_and_works_once(client):
    new_user(password=PASSWORD)
    with smtp_server() as mail:
        known, unknown = (
            client.post("/account/password/reset/", {"email": f"{name}@example.org"}, follow=True).text
            for name in ("owner", "nobody")
        )
        assert known == unknown
        assert "example.org" not in str(list(Job.objects.values()))
        run_pending_jobs()
    (message,) = mail
    (link,) = links_in(message)
    Client().get(link, follow=True)
    assert set_password(link)
    assert signs_in(NEW)
    assert not signs_in()
    assert not set_password(link)


def test_without_mail_no_reset_is_promised_and_the_servers_owner_makes_the_link(client):
    user, root = new_user(password=PASSWORD), client_of(new_user("root", is_superuser=True))
    assert "sends no mail" in client.post("/account/password/reset/", {"email": user.email}).text
    assert not Job.objects.exists()
    page = root.post("/accounts/", {"account": user.pk, "do": "password"}).text
    assert set_password(re.search(r'data-copy="(.*?)"', page)[1])
    assert signs_in(NEW)


@pytest.mark.django_db(transaction=True)
def test_the_command_line_gives_a_password_link():
    new_user(password=PASSWORD)
    assert "no account" in CliRunner().invoke(main, ["password", "nobody@example.org"]).output
    assert set_password(CliRunner().invoke(main, ["password", "Owner@example.org"]).stdout.strip())
    assert signs_in(NEW)


def test_with_two_factor_the_password_is_not_enough(client):
    user = new_user(password=PASSWORD)
    assert signs_in(client=client)
    client.post("/account/confirm/", {"password": PASSWORD})
    secret = client.get("/account/two-factor/totp/activate/").context["form"].secret

    def code(ahead=0):
        return {"code": format_hotp_value(hotp_value(secret, int(time.time()) // 30 + ahead))}

    assert "Unused codes" in client.post("/account/two-factor/totp/activate/", code(), follow=True).text
    other = Client()
    assert not signs_in(client=other)
    other.post("/account/two-factor/authenticate/", code(ahead=100))
    assert other.get("/").status_code == 302
    other.post("/account/two-factor/authenticate/", code(ahead=1))
    assert other.get("/").status_code == 200
    assert set_password(accounts.password_link(User.objects.get()))
    assert not signs_in(NEW)
    client_of(new_user("root", is_superuser=True)).post("/accounts/", {"account": user.pk, "do": "two-factor"})
    assert signs_in(NEW)


def test_an_account_that_is_switched_off_opens_nothing_and_its_study_is_not_orphaned():
    user, root = new_user(password=PASSWORD), client_of(new_user("root", is_superuser=True))
    launch_plain(by=user)
    session = client_of(user)
    assert root.get("/studies/short/").status_code == 404
    root.post("/accounts/", {"account": user.pk, "do": "off"})
    assert session.get("/studies/short/").status_code == 302
    assert not signs_in()
    assert root.get("/studies/short/colleagues/").status_code == 200


@pytest.mark.parametrize("presses", [["two-factor"], ["off", "on"]])
def test_what_is_done_for_a_lost_phone_ends_that_accounts_sessions_and_tokens(presses):
    user, colleague, root = new_user(password=PASSWORD), new_user("other"), new_user("root", is_superuser=True)

    def ways_in(account):
        return client_of(account), Client(headers={"Authorization": f"Bearer {tokens.issue_token(account, 'phone')}"})

    def statuses(session, script):
        return session.get("/").status_code, script.get("/api/studies/").status_code

    lost, others = ways_in(user), ways_in(colleague)
    assert statuses(*lost) == (200, 200)
    for button in presses:
        client_of(root).post("/accounts/", {"account": user.pk, "do": button})
    assert statuses(*lost) == (302, 401)
    assert statuses(*others) == (200, 200)
    assert signs_in()


def test_reloading_after_making_a_token_makes_no_second_one(console, owner):
    def form_on(page):
        return {"name": "Laptop", "days": 30, "once": re.search(r'name="once" value="(.+?)"', page)[1]}

    page = console.get("/tokens/").text
    sent = form_on(page)
    page = console.post("/tokens/", sent).text
    assert "made already" in console.post("/tokens/", sent, follow=True).text
    assert owner.api_tokens.count() == 1
    assert "Your new token" in console.post("/tokens/", form_on(page)).text
