import pytest

from studies.local import ServiceError
from studies.local.address import check_address


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("0.0.0.0", "http://studies.example.org"),
        ("127.0.0.1", "http://studies.example.org"),
        ("0.0.0.0", "http://localhost"),
    ],
)
def test_plain_http_beyond_this_machine_must_be_asked_for_by_name(host, url):
    with pytest.raises(ServiceError, match="--insecure-http"):
        check_address(host, url, insecure_http=False)
    check_address(host, url, insecure_http=True)


@pytest.mark.parametrize(
    ("host", "url"),
    [("127.0.0.1", None), ("127.0.0.1", "http://localhost:9000"), ("0.0.0.0", "https://studies.example.org/")],
)
def test_loopback_and_https_are_allowed(host, url):
    check_address(host, url, insecure_http=False)


def test_listening_widely_needs_an_address_for_the_links():
    with pytest.raises(ServiceError, match="--url"):
        check_address("0.0.0.0", None, insecure_http=True)


@pytest.mark.parametrize(
    "url",
    ["example.org", "https://", "ftp://example.org", "https://example.org/study", "https://example.org:x", "https://["],
)
def test_an_address_that_would_make_broken_links_is_refused(url):
    with pytest.raises(ServiceError, match="not a server's address"):
        check_address("127.0.0.1", url, insecure_http=True)
