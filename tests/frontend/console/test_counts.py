"""Every page counts readers as the rule for closing does."""

import re

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags

from studies.lifecycle.states import close_study
from studies.progress import monitor
from studies.readers.enrolment import open_link_is_full, reopen_place
from studies.readers.erasure import erase_reader
from studies.versions.protocols import protocol_of
from tests.making import case_rows, launch_plain, new_reader

pytestmark = pytest.mark.django_db
WITH_A_CHECK = [row | {"use": "check" if row["case"] == "c0" else "study"} for row in case_rows()]


@pytest.fixture
def owner(client):
    user = User.objects.create(username="owner")
    client.force_login(user)
    return user


def words_on(client, path):
    return re.sub(r"\s+", " ", strip_tags(client.get(path, follow=True).text))


def answering(answer):
    return lambda step: {"answer": answer} if step["kind"] == "read" else {}


def test_the_list_of_studies_does_not_let_one_arm_make_up_for_another(client, owner):
    study = launch_plain(by=owner, readers=2, arms=[{"name": "one"}, {"name": "two"}])
    visitors = [new_reader(study) for _ in range(4)]
    for visitor in visitors:
        visitor.until("initial")
    for visitor in visitors:
        if visitor.reader.arm == "one":
            visitor.until()
    assert "1 of 2 and 1 beyond" in words_on(client, "/")
    assert "1 of 2 planned and 1 beyond" in words_on(client, "/studies/short/")

    with CaptureQueriesContext(connection) as queries:
        client.get("/")
    for_one_study = len(queries)
    launch_plain(by=owner, name="another", readers=2)
    client.get("/")
    with CaptureQueriesContext(connection) as queries:
        client.get("/")
    assert len(queries) == for_one_study


def test_the_overview_accounts_for_those_whose_part_ended_early(client, owner):
    study = launch_plain(by=owner)
    replaced, erased, declined = (new_reader(study) for _ in range(3))
    replaced.until("final")
    reopen_place(replaced.reader)
    erased.until()
    erase_reader(erased.reader, owner, "A test entry")
    declined.send(consent="no")
    told = "Ended early: 1 declined, 1 withdrawn, 1 replaced."
    assert told in words_on(client, "/studies/short/")
    close_study(study)
    assert told in words_on(client, "/studies/short/")


def test_a_reader_whom_failed_checks_leave_out_does_not_fill_a_share(client, owner):
    study = launch_plain(WITH_A_CHECK, by=owner, readers=1, analysis={"exclude": {"failed_checks": 1}})
    new_reader(study).until(decide=answering("no"))
    study.refresh_from_db()
    assert study.state == "running"
    assert not open_link_is_full(study.pk, protocol_of(study))
    assert monitor.summarise_progress(study).finished == 0
    assert "0 of 1" in words_on(client, "/")
    assert "1 more finished, but failed attention checks" in words_on(client, "/studies/short/")

    new_reader(study).until(decide=answering("yes"))
    study.refresh_from_db()
    assert study.state == "closed"


def test_failed_checks_cost_no_share_where_no_rule_leaves_them_out():
    study = launch_plain(WITH_A_CHECK, readers=1)
    new_reader(study).until(decide=answering("no"))
    study.refresh_from_db()
    assert study.state == "closed"
