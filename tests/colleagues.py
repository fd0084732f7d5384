"""Accounts for tests, and clients that are signed in with them."""

from django.contrib.auth import get_user_model
from django.test import Client

PASSWORD = "a long enough password"


def new_user(name="owner", study=None, role=None, password=None, **fields):
    """A user whose address is `NAME@example.org`. With a study, they get `role` in it, which defaults to `name`."""
    user = get_user_model().objects.create_user(name, f"{name}@example.org", password, **fields)
    if study:
        study.memberships.create(user=user, role=role or name)
    return user


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


def sign_in(page, url, user):
    """Sign a browser's page in, without the cost of hashing a password."""
    session = client_of(user).cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": url}])
