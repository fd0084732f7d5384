"""Mail through a server that behaves like a provider's: with TLS, a password, limits and refusals."""

import ssl
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from django.contrib.auth.models import User
from django.core.cache import cache
from django.test import Client

from studies.config import environment
from studies.jobs import queue
from studies.local.stack import LOOPBACK, free_port
from studies.mail import letters
from studies.mail.recipients import count_letters, delivery_errors
from studies.models import Invitation, Job
from studies.refusals import Refused
from tests.making import launch_plain, new_reader
from tests.post import run_pending_jobs, smtp_server

pytestmark = [pytest.mark.django_db, pytest.mark.filterwarnings("ignore::Warning:aiosmtpd")]
PASSWORD = "p#ss+w/rd"
PASSWORD_IN_URL = "p%23ss+w%2Frd"


class Provider:
    """`replies` holds what it says in place of yes, by command."""

    def __init__(self):
        self.replies = {}
        self.sign_ins = 0
        self.delivered = []

    def authenticate(self, server, session, envelope, mechanism, given):
        self.sign_ins += 1
        is_right = (given.login, given.password) == (b"team@example.org", PASSWORD.encode())
        refusal = self.replies.get("AUTH") or self.replies.get(mechanism)
        return AuthResult(success=is_right and not refusal, handled=False, message=refusal)

    async def handle_MAIL(self, server, session, envelope, address, options):
        if "MAIL" in self.replies:
            return self.replies["MAIL"]
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        refusal = self.replies.get("RCPT") or self.replies.get(address)
        if refusal:
            return refusal
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if "DATA" in self.replies:
            return self.replies["DATA"]
        self.delivered += envelope.rcpt_tos
        return "250 OK"


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """A file with a key and its self-signed certificate for the loopback address."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=Mail server")
    now = datetime.now(UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    addresses = x509.SubjectAlternativeName([x509.IPAddress(ip_address(LOOPBACK))])
    signed = builder.add_extension(addresses, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    key_text = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path = tmp_path_factory.mktemp("mail") / "server.pem"
    path.write_bytes(key_text + signed.public_bytes(pem))
    return path


@pytest.fixture
def set_email_url(settings, monkeypatch):
    def set_to(url):
        monkeypatch.setenv("EMAIL_URL", url)
        for name, value in environment.mail_settings().items():
            setattr(settings, name, value)

    return set_to


@pytest.fixture
def start_provider(certificate, set_email_url, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate)
    encryption = {
        "smtp+tls": {"tls_context": context, "require_starttls": True},
        "smtp+ssl": {"ssl_context": context, "auth_require_tls": False},
        "smtp": {"auth_require_tls": False},
    }

    def start(scheme="smtp+tls", password=PASSWORD_IN_URL):
        provider = Provider()
        options = {"server_hostname": "localhost", "ready_timeout": 60, "auth_required": True, **encryption[scheme]}
        server = Controller(provider, LOOPBACK, free_port(), authenticator=provider.authenticate, **options)
        server.start()
        stack.callback(server.stop)
        provider.address = f"{LOOPBACK}:{server.port}"
        set_email_url(f"{scheme}://team%40example.org:{password}@{provider.address}")
        return provider

    with ExitStack() as stack:
        yield start


@pytest.fixture
def study():
    study = launch_plain()
    for name in ("first", "second", "third"):
        new_reader(study, email=f"{name}@example.org")
    return study


def invite(study):
    letters.send_invitations(study)
    run_pending_jobs()


def restart_worker():
    queue.retry_now("mail")
    run_pending_jobs()


@pytest.mark.parametrize("scheme", ["smtp+tls", "smtp+ssl"])
def test_mail_goes_under_tls_with_a_password(scheme, start_provider, study):
    provider = start_provider(scheme)
    invite(study)
    assert len(provider.delivered) == count_letters(study)["sent"] == 3


@pytest.mark.parametrize("scheme", ["smtp+tls", "smtp+ssl"])
def test_a_server_with_an_unknown_certificate_gets_no_password(scheme, start_provider, study, monkeypatch, tmp_path):
    provider = start_provider(scheme)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    invite(study)
    assert (provider.sign_ins, count_letters(study)["queued"]) == (0, 3)
    assert "certificate is not trusted" in delivery_errors(study)[0]


def test_a_server_without_tls_gets_no_password_that_was_meant_for_tls(start_provider, study, set_email_url):
    provider = start_provider("smtp")
    set_email_url(f"smtp+tls://team%40example.org:{PASSWORD_IN_URL}@{provider.address}")
    invite(study)
    assert (provider.sign_ins, count_letters(study)["queued"]) == (0, 3)
    assert "does not offer the TLS" in delivery_errors(study)[0]


@pytest.mark.parametrize("scheme", ["smtp+tls", "smtp+ssl"])
def test_a_wrong_password_is_tried_once_and_the_mail_goes_when_it_is_mended(
    scheme, start_provider, study, set_email_url
):
    provider = start_provider(scheme, password="wrong")
    invite(study)
    assert (provider.sign_ins, count_letters(study)["queued"]) == (1, 3)
    [error] = delivery_errors(study)
    assert "refused the user name or password" in error

    for _ in range(3):
        restart_worker()
    assert provider.sign_ins == 1
    assert sorted(Job.objects.filter(kind="letter").values_list("attempts", flat=True)) == [0, 0, 1]

    set_email_url(f"{scheme}://team%40example.org:{PASSWORD_IN_URL}@{provider.address}")
    restart_worker()
    assert len(provider.delivered) == count_letters(study)["sent"] == 3


def test_a_server_that_refuses_one_mechanism_is_offered_the_next(start_provider, study):
    provider = start_provider()
    provider.replies["PLAIN"] = "504 5.7.4 Unrecognized authentication type"
    invite(study)
    assert len(provider.delivered) == 3


def test_no_character_of_a_password_is_shown(start_provider, study):
    start_provider(password="caff%C3%A8")
    invite(study)
    assert delivery_errors(study) == ["The user name and password in EMAIL_URL can have only ASCII characters."]


@pytest.mark.parametrize(
    ("command", "reply", "cause"),
    [
        ("DATA", "550 5.4.5 Daily user sending limit exceeded.", "limit on sending (code 550 5.4.5)"),
        ("RCPT", "550 5.4.5 No more for first@example.org", "limit on sending"),
        ("DATA", "554 5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException", "limit on sending"),
        ("DATA", "454 Daily message quota exceeded", "limit on sending"),
        ("AUTH", "550 5.7.30 Basic authentication is not supported", "password turned off"),
        ("AUTH", "535 5.7.139 SmtpClientAuthentication is disabled for the Tenant", "password turned off"),
        ("AUTH", "454 4.7.0 Too many login attempts", "every 5 minutes"),
        ("MAIL", "553 5.7.1 Sender address rejected", "FIRSTREAD_MAIL_FROM"),
    ],
)
def test_a_refusal_of_all_mail_makes_it_wait_with_the_cause(command, reply, cause, start_provider, study):
    provider = start_provider()
    provider.replies[command] = reply
    invite(study)
    assert (provider.sign_ins, count_letters(study)["queued"]) == (1, 3)
    [error] = delivery_errors(study)
    assert cause in error
    assert "@" not in error
    # The refused letter goes last, in case the fault was its own.
    assert Job.objects.filter(kind="letter").latest("due_at").attempts == 1

    provider.replies.clear()
    cache.clear()  # The hold has run out.
    restart_worker()
    assert len(provider.delivered) == count_letters(study)["sent"] == 3


def test_one_full_mailbox_holds_up_no_other_mail(start_provider, study):
    provider = start_provider()
    provider.replies["first@example.org"] = "552 5.2.2 Mailbox quota exceeded, over its storage limit"
    invite(study)
    assert count_letters(study) == {"sent": 2, "queued": 0, "failed": 1}


@pytest.mark.parametrize("url", ["http://127.0.0.1:8000", "http://localhost:8000", "http://[::1]:8000"])
def test_no_link_to_this_machine_is_queued_for_a_mail_server_elsewhere(url, study, settings):
    settings.EMAIL_HOST = "mail.example.org"
    settings.EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
    settings.PUBLIC_URL = url
    with pytest.raises(Refused, match="FIRSTREAD_URL"):
        letters.send_invitations(study)
    letters.send_automatic_reminders()
    User.objects.create_user("owner", "owner@example.org")
    assert Client().post("/account/password/reset/", {"email": "owner@example.org"}).status_code == 200
    assert not Job.objects.filter(kind__in=["letter", "password"]).exists()

    settings.PUBLIC_URL = "https://studies.example.org"
    assert letters.send_invitations(study) == 3
    settings.PUBLIC_URL = url
    run_pending_jobs()
    assert count_letters(study) == {"sent": 0, "queued": 0, "failed": 3}


@pytest.mark.parametrize("form", ["multipart", "urlencoded"])
def test_a_mail_programs_own_button_opts_out_with_one_click(form, study, settings):
    settings.PUBLIC_URL = "https://studies.example.org"
    with smtp_server() as mail:
        invite(study)
    assert mail[0]["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    url = mail[0]["List-Unsubscribe"].strip(" <>")
    client = Client(enforce_csrf_checks=True)
    if form == "multipart":
        response = client.post(url, {"List-Unsubscribe": "One-Click"})
    else:
        response = client.post(url, "List-Unsubscribe=One-Click", "application/x-www-form-urlencoded")
    assert response.status_code == 200
    assert Invitation.objects.get(opted_out=True).email == mail[0]["To"]
