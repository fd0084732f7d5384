"""A client of the management API that calls operations by name, and keeps their times."""

from collections.abc import Mapping
from statistics import median
from typing import Any, NamedTuple

import httpx

from benchmarks.measuring import Stopwatch

READS = 3
# These move a whole study, or thousands of rows. They are called once, and have no target.
IN_BULK = ("download_table", "download_folder", "add_readers", "send_mail")


class Route(NamedTuple):
    method: str
    path: str


def management_routes(openapi: Mapping[str, Any]) -> dict[str, Route]:
    """Every operation but those of the reader's API, by its name."""
    routes = {}
    for path, operations in openapi["paths"].items():
        for method, operation in operations.items():
            if operation["tags"] != ["Reading"]:
                routes[operation["operationId"]] = Route(method.upper(), path)
    return routes


class TimedApi:
    def __init__(self, client: httpx.Client) -> None:
        self.client = client
        self.routes = management_routes(client.get("/api/openapi.json").json())
        self.slowest_ms: dict[str, float] = {}

    def call(self, operation: str, in_path: Mapping[str, object], **fields: Any) -> Any:
        """Returns the reply, if it is JSON. A read is made a few times, and counts with its median."""
        is_ordinary_read = self.routes[operation].method == "GET" and operation not in IN_BULK
        repeats = READS if is_ordinary_read else 1
        times_ms = []
        for _ in range(repeats):
            stopwatch = Stopwatch()
            response = self.send_untimed(operation, in_path, **fields)
            times_ms.append(1000 * stopwatch.seconds)
        self.slowest_ms[operation] = max(median(times_ms), self.slowest_ms.get(operation, 0))
        if response.headers.get("Content-Type") != "application/json":
            return None
        return response.json()

    def call_each(self, in_path: Mapping[str, object], *operations: str) -> None:
        """For operations that take nothing but their path."""
        for operation in operations:
            self.call(operation, in_path)

    def send_untimed(self, operation: str, in_path: Mapping[str, object], **fields: Any) -> httpx.Response:
        """`fields` become the query or the JSON body. With `files`, they are httpx's arguments for a form."""
        method, path = self.routes[operation]
        address = path.format(**in_path)
        if "files" in fields:
            response = self.client.request(method, address, **fields)
        elif method in ("GET", "DELETE"):
            response = self.client.request(method, address, params=fields)
        else:
            response = self.client.request(method, address, json=fields)
        assert response.is_success, (operation, response.text)
        return response
