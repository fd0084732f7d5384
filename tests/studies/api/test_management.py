"""The management API with tokens. Who may call what is in `tests/walk.py`."""

import hashlib
import re
from datetime import timedelta

import jsonschema
import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import resolve
from django.utils import timezone
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema

from studies.api import urls
from studies.api.schema import openapi
from studies.models import ApiToken, Reader
from studies.people import tokens
from tests.colleagues import client_of, new_user
from tests.drafting import picture, zipped
from tests.making import Visitor, case_rows, launch_plain, launch_study, new_reader
from tests.post import run_pending_jobs

pytestmark = pytest.mark.django_db
MINE = "studies/mine/"


def conforms(body, schema):
    jsonschema.validate(body, {**schema, "components": openapi()["components"]})


def documented_response(method, url, status):
    django_route = resolve(url.partition("?")[0]).route
    route = re.sub(r"<\w+:(\w+)>", r"{\1}", django_route)
    operation = openapi()["paths"][f"/{route}"][method.lower()]
    return operation["responses"][str(status)]


class Api:
    """A client with a user's token. It checks each response's status, and its body against the schema."""

    def __init__(self, user, **token_options):
        token = tokens.issue_token(user, "test", **token_options)
        self.client = Client(headers={"Authorization": f"Bearer {token}"}, enforce_csrf_checks=True)

    def __call__(self, method, path, status=200, files=None, **body):
        as_json = {"content_type": "application/json"} if method != "GET" and not files else {}
        response = getattr(self.client, method.lower())(f"/api/{path}", files or body, **as_json)
        assert response.status_code == status, response.getvalue()
        content = documented_response(method, f"/api/{path}", status).get("content", {})
        if "application/json" not in content:
            return response.getvalue()
        conforms(response.json(), content["application/json"]["schema"])
        return response.json()


def test_the_schema_is_valid_and_has_every_address():
    openapi.cache_clear()
    GENERATOR_STATS.reset()
    validate_schema(Client().get("/api/openapi.json").json())
    assert not GENERATOR_STATS
    assert len(openapi()["paths"]) == len(urls.urlpatterns) - 1
    page = Client().get("/api/docs/").text
    assert all(f"<code>{route}</code>" in page for route in openapi()["paths"])
    assert set(re.findall(r'href="#([\w-]+)"', page)) <= set(re.findall(r' id="([\w-]+)"', page))


def test_renamed_bodies_keep_their_names_in_the_schema():
    components = openapi()["components"]["schemas"]
    assert components["Deed"]["title"] == "Deed"
    assert components["Post"]["title"] == "Post"
    assert "ReaderAction" not in components
    assert "MailToSend" not in components


def test_the_schema_describes_every_screen_of_a_reader():
    rows = [case_rows(1)[0] | {"use": "practice", "case": "p"}, *case_rows(1)]
    arms = [{"name": "all", "flow": "separate"}]
    waiting = launch_plain(name="waiting", arms=arms, schedule={"washout_days": 1})
    kinds = set()
    for study in (launch_study(rows, screen={"width": 1}, open_link={"completion_code": "C"}), waiting):
        visitor = new_reader(study)
        while True:
            step = visitor.step
            conforms(step, {"$ref": "#/components/schemas/Step"})
            kinds.add(step["kind"])
            if step["kind"] in ("wait", "end"):
                break
            visitor.send(step)
    assert kinds == {"page", "read", "feedback", "wait", "end"}


def test_a_study_goes_from_nothing_to_erasure_through_the_api():
    api = Api(new_user())
    assert api("POST", "studies/", 201, title="Mine", question="Broken?")["state"] == "draft"
    assert api("POST", f"{MINE}launch", 422)["faults"][0]["file"] == "cases.csv"
    folder = {"own.csv": "id,file,ct,ai\na,a,yes,yes\nb,b,,yes\n", "a.png": picture("a"), "b.png": picture("b")}
    api("POST", f"{MINE}draft/files/", 202, files={"file": SimpleUploadedFile("all.zip", zipped(folder))})
    assert api("GET", f"{MINE}draft")["busy"]
    run_pending_jobs("import")
    assert api("GET", f"{MINE}draft/matching")["columns"] == ["id", "file", "ct", "ai"]
    matching = {"columns": {"case": "id", "image": "file", "truth": "ct", "advice": "ai"}}
    assert api("PUT", f"{MINE}draft/matching", 409, revision=1, matching=matching)["code"] == "conflict"
    draft = api("PUT", f"{MINE}draft/matching", revision=2, matching=matching)
    quick = {"analysis": {"options": {"analyses": ["influence"], "resamples": 100}}}
    api("PUT", f"{MINE}draft", revision=3, design=draft["design"] | quick)
    run_pending_jobs("prepare")
    assert api("GET", f"{MINE}draft")["ready"]
    assert [one["state"] for one in api("GET", f"{MINE}jobs/")] == ["done", "done"]
    assert api("POST", f"{MINE}launch", revision=4)["state"] == "running"
    assert hashlib.sha256(api("GET", f"{MINE}versions/1")).hexdigest() == api("GET", f"{MINE}versions/")[0]["digest"]

    added = api("POST", f"{MINE}readers/", 201, readers=[{"email": "a@example.org"}, {"email": "A@example.org"}, {}])
    assert len(added["readers"]) == 2
    assert added["skipped"] == ["A@example.org"]
    assert added["queued"] == 0
    for reader in Reader.objects.all():
        Visitor(reader).until()
    assert api("GET", f"{MINE}progress")["finished"] == 2
    api("PUT", f"{MINE}readers/R001/exclusion", 204, reason="Too quick")
    assert [one["pseudonym"] for one in api("GET", f"{MINE}progress/readers/", only="excluded")] == ["R001"]
    assert "stalled" in api("GET", f"{MINE}readers/", 400, only="staled")["detail"]
    api("PUT", f"{MINE}readers/R001/", name="First Reader")
    assert api("PUT", f"{MINE}readers/R001/", email="first@example.org")["name"] == "First Reader"
    assert api("POST", f"{MINE}readers/R001/", action="revoke")["link"] == ""
    assert api("GET", f"{MINE}tables/decisions.csv", 409)["code"] == "interim"
    assert len(api("GET", f"{MINE}tables/decisions.csv", reason="Safety").splitlines()) == 3

    assert api("POST", f"{MINE}draft/truth", revision=4, cases=[{"case": "b", "truth": "no"}])["changes"] == 1
    assert api("POST", f"{MINE}versions/", reason="Histology") == {"changed": True}
    assert api("GET", f"{MINE}truths/")[-1]["labels"] == {"main": {"a": "yes", "b": "no"}}
    api("POST", f"{MINE}close")
    run_pending_jobs("report")
    (report,) = api("GET", f"{MINE}reports/")
    assert len(api("GET", f"{MINE}reports/{report['id']}/bundle.zip")) == report["files"]["bundle.zip"]
    api("POST", f"{MINE}readers/R002/erasure", 204, reason="Asked for it")
    api("GET", f"{MINE}reports/{report['id']}/bundle.zip", 404)
    trail = {(one["actor"], one["action"]) for one in api("GET", f"{MINE}audit/")}
    assert {("owner@example.org", action) for action in ("launched", "interim download", "erased")} <= trail


@pytest.mark.parametrize(
    "design",
    [
        {"titel": "T"},
        {"tasks": "one"},
        {"title": ["T"]},
        {"title": "\0"},
        {"\ud800": 1},
        {"analysis": {"options": {"x": 1}}},
    ],
)
def test_a_design_that_no_form_could_show_is_refused(design):
    api = Api(new_user())
    api("POST", "studies/", 201, title="Mine")
    assert api("PUT", "studies/mine/draft", 422, revision=1, design=design)["faults"]


def test_an_attribute_keeps_its_first_spelling_from_list_to_list():
    api = Api(launch_plain(by=new_user()).memberships.get().user)
    for sites in (["North", "north"], ["NORTH "]):
        api("POST", "studies/short/readers/", 201, readers=[{"attributes": {"Site": site}} for site in sites])
    assert [one["attributes"] for one in api("GET", "studies/short/readers/")] == [{"site": "North"}] * 3


def test_too_many_files_are_refused_with_the_limit(settings):
    settings.DATA_UPLOAD_MAX_NUMBER_FILES = 2
    api = Api(new_user())
    api("POST", "studies/", 201, title="Mine")
    files = {"file": [SimpleUploadedFile(name, b"1") for name in "abc"]}
    assert "2 files" in api("POST", "studies/mine/draft/files/", 413, files=files)["detail"]


def test_a_token_is_shown_once_stored_as_a_hash_and_ends_when_revoked():
    console = client_of(new_user())
    secret = re.search(r"firstread_\w+", console.post("/tokens/", {"name": "Laptop", "days": 30}).text)[0]
    (row,) = ApiToken.objects.values()
    assert secret[:-4] not in console.get("/tokens/").text + str(row)

    def status():
        return Client().get("/api/studies/", headers={"Authorization": f"Bearer {secret}"}).status_code

    client_of(new_user("another")).post("/tokens/", {"revoke": row["id"]})
    assert status() == 200
    assert Client().get("/", headers={"Authorization": f"Bearer {secret}"}).status_code == 302
    console.post("/tokens/", {"revoke": row["id"]})
    assert status() == 401


def test_a_token_has_its_users_role_and_no_more_than_it_was_made_for():
    study = launch_plain(by=new_user())
    monitor = Api(new_user("monitor", study))
    read_only = Api(new_user("editor", study), read_only=True, days=1)
    monitor("GET", "studies/short/progress")
    monitor("GET", "studies/short/draft", 404)
    read_only("GET", "studies/short/draft")
    read_only("POST", "studies/short/close", 403)
    ApiToken.objects.filter(read_only=True).update(expires_at=timezone.now() - timedelta(seconds=1))
    read_only("GET", "studies/", 401)
    User.objects.update(is_active=False)
    monitor("GET", "studies/", 401)


def test_a_signed_in_browser_cannot_be_made_to_call_it_from_another_site():
    client = Client(enforce_csrf_checks=True)
    client.force_login(new_user())
    assert client.post("/api/studies/", {"title": "T"}, content_type="application/json").status_code == 403
