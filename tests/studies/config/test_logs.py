import base64
import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studies.config.logs import PrivateFormatter


def logged(message, error=None):
    record = logging.LogRecord("django.request", logging.ERROR, "", 0, message, (), None)
    if error:
        record.exc_info = (type(error), error, None)
    return PrivateFormatter().format(record).partition("django.request ")[2]


@pytest.mark.parametrize(
    ("message", "private"),
    [
        ("Not Found: /read/short/", "short"),
        ("Conflict: /api/read/lowercaseonlytoken/answers", "lowercaseonlytoken"),
        ("Error handling request /join/k3y/?PID=participant", "k3y"),
        ("Error handling request /join/k3y/?PID=participant", "participant"),
        ("Not Found: /accounts/password/reset/key/1-cw3x9k-0a1b2c3d4e5f60718293a4b5c6d7e8f9/", "0a1b2c"),
        ("Sent https://studies.example.org/invitation/abc/", "abc"),
        ("Refused: {'o'neil+study@example.org': (550, b'No such user')}", "neil"),
        ("Invalid request from ip=192.0.2.17", "192.0"),
        ("Invalid request from ip=2001:db8::7334", "db8"),
        ("Cannot connect to redis://:password@broker:6379/0", "password"),
    ],
)
def test_it_hides_links_tokens_and_addresses(message, private):
    assert private not in logged(message)
    assert private not in logged("Failed", ValueError(message))


@given(st.randoms(use_true_random=True), st.sampled_from([16, 24, 32]))
def test_it_hides_a_token_wherever_it_stands(rng, size):
    token = base64.urlsafe_b64encode(rng.randbytes(size)).rstrip(b"=").decode()
    assert token[4:12] not in logged(f"Key (token)=({token}) already exists")


def test_it_keeps_what_a_maintainer_needs():
    message = 'File "studies/actions/answers.py", line 12, in close_if_unusable_or_obsolete at 10:15:02'
    assert logged(message) == message
    assert logged("Not Found: /api/read/abc/answers") == "Not Found: /api/read/[token]/answers"
