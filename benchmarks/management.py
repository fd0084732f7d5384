"""Part of `bench console`: every operation of the management API, on a study with many readers and a large draft."""

import time
from collections.abc import Iterator
from statistics import median
from typing import TYPE_CHECKING, Any

import httpx

from benchmarks.setting_up import wait_for_jobs
from benchmarks.targets import Figure
from harness.server import Server, eventually

if TYPE_CHECKING:
    from studies.models import Study

READS = 3
ORDINARY_MS = 300
# These move a whole study, or thousands of rows.
IN_BULK = ("download_table", "download_folder", "add_readers", "send_mail")


class Api:
    """Calls an operation by its name, and keeps its time: the median of a few reads, or its slowest write."""

    def __init__(self, client: httpx.Client) -> None:
        paths = client.get("/api/openapi.json").json()["paths"]
        self.client, self.ms = client, dict[str, float]()
        self.routes = {
            one["operationId"]: (method.upper(), route)
            for route, methods in paths.items()
            for method, one in methods.items()
            if one["tags"] != ["Reading"]
        }

    def __call__(self, operation: str, at: dict[str, Any], **sent: Any) -> Any:
        method, route = self.routes[operation]
        how = sent if "files" in sent else {"params" if method in ("GET", "DELETE") else "json": sent}
        times = []
        for _ in range(READS if method == "GET" and operation not in IN_BULK else 1):
            started = time.perf_counter()
            response = self.client.request(method, route.format(**at), **how)
            times.append(1000 * (time.perf_counter() - started))
            assert response.is_success, (operation, response.text)
        self.ms[operation] = max(median(times), self.ms.get(operation, 0))
        return response.json() if response.headers.get("Content-Type") == "application/json" else None


def measure_api(user: Any, url: str, closed: "Study", draft: "Study") -> Iterator[Figure]:
    """Both studies are used up: `draft` is launched, and gets as many readers as `closed` has."""
    from studies.people import tokens

    headers = {"Authorization": f"Bearer {tokens.issue_token(user, 'benchmark')}"}
    with httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=600) as client:
        api, server = Api(client), Server(url)
        _set_up(api, draft)
        _calculate(api)
        # The jobs that these queue are timed elsewhere, and would take the cores.
        with server.down("worker-mail"), server.down("worker-simulations"), server.down("worker-reports"):
            _invite(api, draft, closed.readers.count())
            _look_back(api, closed)
    assert api.ms.keys() == api.routes.keys(), api.routes.keys() - api.ms.keys()
    ordinary = sorted((ms, name) for name, ms in api.ms.items() if name not in IN_BULK)
    yield Figure(f"API: the median of {len(ordinary)} operations", median(ms for ms, _ in ordinary), "ms")
    yield from (Figure(f"API: {name}", ms, "ms", at_most=ORDINARY_MS) for ms, name in ordinary[-8:])
    yield from (Figure(f"API: {name}", api.ms[name], "ms") for name in IN_BULK)


def _set_up(api: Api, study: "Study") -> None:
    at = {"name": study.name}
    api("delete_study", {"name": api("create_study", at, title="Another")["name"]})
    for operation in ("list_studies", "get_study", "list_files", "list_jobs", "download_cases", "download_folder"):
        api(operation, at)
    api("upload_files", at, files={"file": ("notes.txt", b"Not a case")})
    wait_for_jobs(study)
    api("remove_files", at, path="notes.txt")
    draft = api("get_draft", at)
    draft = api("replace_design", at, revision=draft["revision"], design=draft["design"] | {"readers": None})
    api("replace_matching", at, revision=draft["revision"], matching=api("get_matching", at)["matching"])
    for operation in ("preview_study", "pilot_study", "launch_study"):
        api(operation, at)
    revision = api("revert_draft", at, revision=draft["revision"] + 1)["revision"]
    api("set_truth", at, revision=revision, cases=[{"case": "1", "excluded": "Blurred"}])
    api("correct_study", at, reason="A benchmark")
    api("download_protocol", at | {"number": 1})
    for operation in ("list_versions", "list_truths"):
        api(operation, at)


def _invite(api: Api, study: "Study", readers: int) -> None:
    from django.contrib.auth.models import User

    colleague = study.memberships.create(user=User.objects.create_user("analyst"), role="analyst").user
    at = {"name": study.name, "colleague": colleague.pk, "pseudonym": "R001"}
    api("add_readers", at, readers=[{"name": f"Reader {n}", "email": f"{n}@example.org"} for n in range(readers)])
    api("act_on_reader", at, action="reissue")
    api("change_mail", at, revision=0, message="A benchmark")
    api("send_mail", at, what="invitations")
    api("withdraw_offer", at | {"offer": api("offer_role", at, email="new@example.org", role="editor")["id"]})
    api("change_role", at, role="monitor")
    for operation in ("list_colleagues", "list_offers", "end_role", "get_open_link", "replace_open_link"):
        api(operation, at)
    for operation in ("rehearse_study", "close_study"):
        api(operation, at)


def _look_back(api: Api, study: "Study") -> None:
    at = {"name": study.name, "pseudonym": "R001", "table": "readers.csv", "file": "results.csv"}
    at["number"] = api("list_reports", at)[0]["id"]
    for operation in ("get_progress", "list_progress", "list_readers", "get_mail", "list_audit_trail"):
        api(operation, at)
    for operation in ("get_report", "download_report_file", "download_table", "request_report"):
        api(operation, at)
    api("change_identity", at, name="Another Name")
    api("exclude_reader", at, reason="A benchmark")
    api("include_reader", at)
    api("erase_reader", at, reason="A benchmark")
    api("drop_identities", at)


def _calculate(api: Api) -> None:
    plan = api("plan_study", {}, files={"expectations": (None, '{"readers": [5], "cases": [20]}')})
    eventually(lambda: api("get_calculation", {"calculation": plan["id"]})["job"]["finished_at"], every=0.5)
    rows = (f"{n % 5},{n // 5},{n // 5 % 2},{n % 2},{n // 5 % 3 % 2},{n // 2 % 2}" for n in range(100))
    table = "\n".join(["reader,case,truth,initial,advice,final", *rows])
    at = {"calculation": api("analyse_table", {}, files={"file": ("table.csv", table.encode())})["id"]}
    eventually(lambda: api("get_calculation", at)["job"]["finished_at"], every=0.5)
    for operation in ("list_calculations", "download_calculation_file", "delete_calculation"):
        api(operation, at | {"file": "results.csv"})
