"""The API's reference, drawn from its OpenAPI schema with no script."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import format_html
from django.views.decorators.http import require_GET

from studies.api.schema import openapi
from studies.permissions import PERMISSIONS_BY_ROLE
from studies.protocol.markup import html

Json = dict[str, Any]
GROUPS = ("Studies", "Drafts", "Readers", "Results", "Patients", "People", "Calculations", "Reading")


def _kind(schema: Json) -> str:
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        target = openapi()["components"]["schemas"][name]
        return _kind(target) if "items" in target else format_html('<a href="#{0}">{0}</a>', name)
    if "anyOf" in schema:
        return " or ".join(map(_kind, schema["anyOf"]))
    if "enum" in schema:
        return ", ".join(format_html("<code>{}</code>", value) for value in schema["enum"])
    if "items" in schema:
        return f"list of {_kind(schema['items'])}"
    return format_html(
        "{}", {"binary": "file", "date-time": "time"}.get(schema.get("format", ""), schema.get("type", "any"))
    )


def _fields(schema: Json) -> list[Json]:
    return [
        {
            "name": name,
            "kind": _kind(one),
            "required": name in schema.get("required", ()),
            "text": html(one.get("description", "")),
        }
        for name, one in schema.get("properties", {}).items()
    ]


def _content(part: Json) -> str:
    return next((_kind(one["schema"]) for one in part.get("content", {}).values()), "")


def _operations(group: str) -> Iterator[Json]:
    for route, methods in openapi()["paths"].items():
        for method, one in methods.items():
            if one["tags"] == [group]:
                query = [part for part in one.get("parameters", ()) if part["in"] == "query"]
                asked = {
                    "properties": {part["name"]: part["schema"] for part in query},
                    "required": [part["name"] for part in query if part.get("required")],
                }
                yield {
                    "method": method.upper(),
                    "route": route,
                    "summary": re.sub("</?p>", "", html(one["summary"])),
                    "text": "" if one["description"].rstrip(".") == one["summary"] else html(one["description"]),
                    "roles": [role for role, can in PERMISSIONS_BY_ROLE.items() if one.get("x-needs") in can],
                    "query": _fields(asked),
                    "body": _content(one.get("requestBody", {})),
                    "answers": [(code, _content(part)) for code, part in one["responses"].items() if code < "300"],
                }


@cache
def _reference() -> Json:
    shapes = openapi()["components"]["schemas"]
    problems = openapi()["paths"]["/api/studies/"]["get"]["responses"]
    return {
        "groups": [(group, list(_operations(group))) for group in GROUPS],
        "shapes": [(name, _fields(shape)) for name, shape in shapes.items() if "properties" in shape],
        "problems": [(code, html(part["description"])) for code, part in problems.items() if code >= "400"],
    }


@require_GET
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "setup/reference.html", _reference())
