"""How a plain function becomes an operation of the management API. Its annotations are its part of the schema."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from django.conf import settings
from django.core.exceptions import TooManyFieldsSent, TooManyFilesSent
from django.http import Http404, HttpResponseBase
from django.urls import URLPattern, path
from django.utils.cache import add_never_cache_headers
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from pydantic import BaseModel, RootModel, ValidationError, create_model
from rest_framework import exceptions
from rest_framework.authentication import SessionAuthentication
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from studies.definition.base import UNSTORABLE
from studies.definition.faults import Fault, FaultyStudy
from studies.permissions import Permission, access_to
from studies.refusals import Refused
from studies.storage.downloads import Download

from .authentication import BearerToken
from .reading import AlwaysJson
from .shapes import FaultFound, Files, Problem

Function = TypeVar("Function", bound=Callable[..., Any])
STATUS_OF_REFUSAL = {"unknown": 404, "invalid": 400, "reason": 400}
PROBLEMS = {
    400: "The request is malformed.",
    401: "The token is missing, revoked or past its date.",
    403: "The token may only read.",
    404: "It does not exist, or your role does not allow this.",
    409: "It cannot be done as things stand. `conflict` means that the revision is not the latest.",
    413: "The request is past a limit.",
    415: "The body is neither JSON nor, for an upload, a multipart form.",
    422: "The study has faults. They are listed.",
}


@dataclass(frozen=True)
class Operation:
    """The function gets `access` if it `needs` something of a study, and else `user`; then what its annotations ask."""

    function: Callable[..., Any]
    needs: Permission | None
    status: int

    @cached_property
    def hints(self) -> dict[str, Any]:
        return get_type_hints(self.function)

    def __call__(self, request: Request, **arguments: Any) -> HttpResponseBase:
        user: Any = request.user
        first = access_to(user, arguments.pop("name"), self.needs) if self.needs else user
        hints = self.hints
        if "query" in hints:
            arguments["query"] = hints["query"].model_validate(request.query_params.dict())
        if "body" in hints:
            data: Any = request.data
            if hasattr(data, "lists"):
                data = {key: values if key in ("file", "path") else values[-1] for key, values in data.lists()}
            arguments["body"] = hints["body"].model_validate(data)
        result = self.function(first, **arguments)
        if isinstance(result, Download):
            return result.response()
        if isinstance(result, list):
            return Response([one.model_dump(mode="json") for one in result])
        return Response(result.model_dump(mode="json"), self.status) if result else Response(status=204)

    def described(self) -> Callable[..., Any]:
        hints = self.hints
        returned, body = hints["return"], hints.get("body")
        responses: dict[Any, Any] = {status: OpenApiResponse(Problem, text) for status, text in PROBLEMS.items()}
        if returned is Download:
            responses[200, "*/*"] = OpenApiResponse(OpenApiTypes.BINARY, "The file.")
        elif get_origin(returned) is list:
            responses[200] = OpenApiResponse(_list_of(returned), "Done.")
        else:
            empty = returned is type(None)
            responses[204 if empty else self.status] = OpenApiResponse(None if empty else returned, "Done.")
        query = hints["query"].model_json_schema() if "query" in hints else {"properties": {}}
        summary, _, more = " ".join((self.function.__doc__ or "").split()).partition(". ")
        return extend_schema(
            operation_id=self.function.__name__,
            summary=summary.removesuffix("."),
            description=more or summary,
            tags=[self.function.__module__.rpartition(".")[2].capitalize()],
            extensions={"x-needs": self.needs.value} if self.needs else None,
            parameters=[
                OpenApiParameter(
                    name, schema, required=name in query.get("required", ()), description=schema.get("description", "")
                )
                for name, schema in query["properties"].items()
            ],
            request=body and {"multipart/form-data" if issubclass(body, Files) else "application/json": body},
            responses=responses,
        )


@cache
def _list_of(annotation: Any) -> type[BaseModel]:
    return create_model(f"{get_args(annotation)[0].__name__}List", __base__=RootModel, root=(annotation, ...))


class AnyAccept(AlwaysJson):
    def select_parser(self, request: Request, parsers: Any) -> Any:
        return next((one for one in parsers if request.content_type.startswith(one.media_type)), None)


class ManagementView(APIView):
    authentication_classes = (BearerToken, SessionAuthentication)
    content_negotiation_class = AnyAccept

    def handle_exception(self, exc: Exception) -> Response:
        faults: list[Fault] = []
        if isinstance(exc, FaultyStudy):
            status, code, detail, faults = 422, "faults", "\n".join(map(str, exc.faults[:20])), exc.faults
        elif isinstance(exc, Refused):
            status, code, detail = STATUS_OF_REFUSAL.get(exc.code, 409), exc.code, str(exc)
        elif isinstance(exc, ValidationError):
            errors = (f"{'.'.join(map(str, one['loc'])) or 'The body'}: {one['msg']}." for one in exc.errors()[:20])
            status, code, detail = 400, "invalid", "\n".join(errors)
        elif isinstance(exc, RecursionError):
            status, code, detail = 400, "invalid", "The body is nested too deeply."
        elif isinstance(exc, TooManyFilesSent | TooManyFieldsSent):
            status, code = 413, "too_large"
            detail = f"A request can have {settings.DATA_UPLOAD_MAX_NUMBER_FILES:,} files. Zip them, or send several."
        elif isinstance(exc, Http404):
            status, code, detail = 404, "unknown", PROBLEMS[404]
        elif isinstance(exc, exceptions.APIException):
            status, code, detail = exc.status_code, exc.default_code, str(exc.detail)
        else:
            raise exc
        problem = Problem(
            code=code, detail=UNSTORABLE.sub("", detail), faults=[FaultFound.of(one) for one in faults[:1000]]
        )
        return Response(problem.model_dump(), status, headers={"WWW-Authenticate": "Bearer"} if status == 401 else {})

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        add_never_cache_headers(response)
        return super().finalize_response(request, response, *args, **kwargs)


ROUTES: dict[str, dict[str, Operation]] = defaultdict(dict)


def operation(
    method: str, route: str, needs: Permission | None = None, status: int = 200
) -> Callable[[Function], Function]:
    """With `needs`, the route lies under a study's address."""

    def register(function: Function) -> Function:
        ROUTES[f"studies/<slug:name>/{route}" if needs else route][method.lower()] = Operation(function, needs, status)
        return function

    return register


def patterns() -> list[URLPattern]:
    def handler(one: Operation) -> Any:
        def handle(self: APIView, request: Request, **arguments: Any) -> HttpResponseBase:
            return one(request, **arguments)

        return one.described()(handle)

    def view(operations: dict[str, Operation]) -> Any:
        bodies = (one.hints.get("body", BaseModel) for one in operations.values())
        parser = MultiPartParser if any(issubclass(body, Files) for body in bodies) else JSONParser
        handlers = {method: handler(one) for method, one in operations.items()}
        members = {**handlers, "parser_classes": [parser], "http_method_names": list(handlers)}
        return type("Operations", (ManagementView,), members).as_view()  # type: ignore[attr-defined]

    # An address is named after its first operation.
    names = {route: next(iter(found.values())).function.__name__ for route, found in ROUTES.items()}
    return [path(route, view(found), name=f"api-{names[route]}") for route, found in ROUTES.items()]
