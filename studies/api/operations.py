"""How a plain function becomes an operation of the management API.

    @operation("POST", "reports/", Permission.RESULTS, status=202)
    def request_report(access: Access, body: NewReport) -> ReportState: ...

With a permission, the route lies under `studies/NAME/` and the function's first argument is the caller's `Access` to
that study. Without one, the first argument is the `User`. The arguments `body` and `query` are validated against their
annotations, and any others come from the route.

The OpenAPI schema is made from the same function. Its name is the operation id, its module is the tag, and its
docstring is the summary and the description.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from types import NoneType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from django.conf import settings
from django.core.exceptions import TooManyFieldsSent, TooManyFilesSent
from django.http import Http404, HttpResponseBase
from django.urls import URLPattern, path
from django.utils.cache import add_never_cache_headers
from django.utils.datastructures import MultiValueDict
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from pydantic import BaseModel, RootModel, ValidationError, create_model
from rest_framework import exceptions
from rest_framework.authentication import SessionAuthentication
from rest_framework.parsers import BaseParser, JSONParser, MultiPartParser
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
from .shapes import MultipartBody, Problem, first_faults

Function = TypeVar("Function", bound=Callable[..., Any])

# The fields of a multipart form that can be sent several times.
REPEATABLE_FIELDS = ("file", "path")
MAX_LINES_IN_DETAIL = 20
# By the refusal's code. Any other refusal is a 409.
STATUS_OF_REFUSAL = {"unknown": 404, "invalid": 400, "reason": 400}
ERROR_DESCRIPTIONS = {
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
    function: Callable[..., Any]
    permission: Permission | None
    status: int
    """The status of a successful response that has a body."""

    @cached_property
    def hints(self) -> dict[str, Any]:
        return get_type_hints(self.function)

    @property
    def takes_files(self) -> bool:
        return "body" in self.hints and issubclass(self.hints["body"], MultipartBody)

    def respond_to(self, request: Request, **arguments: Any) -> HttpResponseBase:
        # The permission is checked before the body, so that an outsider learns nothing from a validation error.
        caller: Any = request.user
        if self.permission:
            caller = access_to(caller, arguments.pop("name"), self.permission)
        if "query" in self.hints:
            arguments["query"] = self.hints["query"].model_validate(request.query_params.dict())
        if "body" in self.hints:
            arguments["body"] = self.hints["body"].model_validate(_body_of(request))

        result = self.function(caller, **arguments)
        if result is None:
            return Response(status=204)
        if isinstance(result, Download):
            return result.response()
        if isinstance(result, list):
            return Response([item.model_dump(mode="json") for item in result])
        return Response(result.model_dump(mode="json"), self.status)


def _body_of(request: Request) -> Any:
    """The parsed JSON, or a multipart form's fields as a plain dictionary."""
    data: Any = request.data
    if not isinstance(data, MultiValueDict):
        return data
    return {name: values if name in REPEATABLE_FIELDS else values[-1] for name, values in data.lists()}


# The operations by route and method, in the order of their definition, which is also their order in the schema.
ROUTES: dict[str, dict[str, Operation]] = defaultdict(dict)


def operation(
    method: str, route: str, permission: Permission | None = None, status: int = 200
) -> Callable[[Function], Function]:
    """Register the decorated function. It stays a plain function, so one operation can call another."""
    if permission:
        route = f"studies/<slug:name>/{route}"

    def register(function: Function) -> Function:
        ROUTES[route][method.lower()] = Operation(function, permission, status)
        return function

    return register


# The schema


def _schema_decorator(operation: Operation) -> Callable[..., Any]:
    function = operation.function
    docstring = " ".join((function.__doc__ or "").split())
    first_sentence, _, rest = docstring.partition(". ")
    module_name = function.__module__.rpartition(".")[2]
    extensions = None
    if operation.permission:
        extensions = {"x-needs": operation.permission.value}
    return extend_schema(
        operation_id=function.__name__,
        summary=first_sentence.removesuffix("."),
        description=rest or first_sentence,
        tags=[module_name.capitalize()],
        extensions=extensions,
        parameters=_query_parameters(operation),
        request=_request_body(operation),
        responses=_responses(operation),
    )


def _query_parameters(operation: Operation) -> list[OpenApiParameter]:
    if "query" not in operation.hints:
        return []
    query = operation.hints["query"].model_json_schema()
    required = query.get("required", ())
    return [
        OpenApiParameter(name, schema, required=name in required, description=schema.get("description", ""))
        for name, schema in query["properties"].items()
    ]


def _request_body(operation: Operation) -> dict[str, Any] | None:
    if "body" not in operation.hints:
        return None
    media_type = "multipart/form-data" if operation.takes_files else "application/json"
    return {media_type: operation.hints["body"]}


def _responses(operation: Operation) -> dict[Any, OpenApiResponse]:
    responses: dict[Any, OpenApiResponse] = {
        status: OpenApiResponse(Problem, description) for status, description in ERROR_DESCRIPTIONS.items()
    }
    returned = operation.hints["return"]
    if returned is NoneType:
        responses[204] = OpenApiResponse(None, "Done.")
    elif returned is Download:
        responses[200, "*/*"] = OpenApiResponse(OpenApiTypes.BINARY, "The file.")
    elif get_origin(returned) is list:
        responses[200] = OpenApiResponse(_list_model(returned), "Done.")
    else:
        responses[operation.status] = OpenApiResponse(returned, "Done.")
    return responses


@cache
def _list_model(annotation: Any) -> type[BaseModel]:
    """drf-spectacular describes only models, so `list[JobState]` becomes the model `JobStateList`."""
    (item_model,) = get_args(annotation)
    return create_model(f"{item_model.__name__}List", __base__=RootModel, root=(annotation, ...))


# Errors


def _error_response(error: Exception) -> Response:
    """The response to an error that the caller can mend. Any other error is raised again."""
    if isinstance(error, FaultyStudy):
        lines = [str(fault) for fault in error.faults[:MAX_LINES_IN_DETAIL]]
        return _problem_response(422, "faults", "\n".join(lines), error.faults)
    if isinstance(error, Refused):
        return _problem_response(STATUS_OF_REFUSAL.get(error.code, 409), error.code, str(error))
    if isinstance(error, ValidationError):
        return _problem_response(400, "invalid", _describe_invalid_fields(error))
    if isinstance(error, RecursionError):
        return _problem_response(400, "invalid", "The body is nested too deeply.")
    if isinstance(error, TooManyFilesSent | TooManyFieldsSent):
        limit = settings.DATA_UPLOAD_MAX_NUMBER_FILES
        return _problem_response(413, "too_large", f"A request can have {limit:,} files. Zip them, or send several.")
    if isinstance(error, Http404):
        return _problem_response(404, "unknown", ERROR_DESCRIPTIONS[404])
    if isinstance(error, exceptions.APIException):
        return _problem_response(error.status_code, error.default_code, str(error.detail))
    raise error


def _describe_invalid_fields(error: ValidationError) -> str:
    lines = []
    for invalid in error.errors()[:MAX_LINES_IN_DETAIL]:
        field = ".".join(str(part) for part in invalid["loc"]) or "The body"
        lines.append(f"{field}: {invalid['msg']}.")
    return "\n".join(lines)


def _problem_response(status: int, code: str, detail: str, faults: list[Fault] | None = None) -> Response:
    problem = Problem(code=code, detail=UNSTORABLE.sub("", detail), faults=first_faults(faults or []))
    response = Response(problem.model_dump(), status)
    if status == 401:
        response["WWW-Authenticate"] = "Bearer"
    return response


# Views


class ParserByContentType(AlwaysJson):
    """Answers in JSON whatever the request accepts, and refuses a body that the route has no parser for."""

    def select_parser(self, request: Request, parsers: Any) -> Any:
        for parser in parsers:
            if request.content_type.startswith(parser.media_type):
                return parser
        return None


class ManagementView(APIView):
    authentication_classes = (BearerToken, SessionAuthentication)
    content_negotiation_class = ParserByContentType

    def handle_exception(self, exc: Exception) -> Response:
        return _error_response(exc)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        add_never_cache_headers(response)
        return super().finalize_response(request, response, *args, **kwargs)


def _view_method(operation: Operation) -> Any:
    def handle(self: APIView, request: Request, **arguments: Any) -> HttpResponseBase:
        return operation.respond_to(request, **arguments)

    return _schema_decorator(operation)(handle)


def _view(operations: dict[str, Operation]) -> Any:
    """The view of one route, with a method such as `get` or `post` for each of its operations."""
    parser: type[BaseParser] = JSONParser
    if any(operation.takes_files for operation in operations.values()):
        parser = MultiPartParser
    members: dict[str, Any] = {"parser_classes": [parser], "http_method_names": list(operations)}
    for method, operation in operations.items():
        members[method] = _view_method(operation)
    view_class: Any = type("Operations", (ManagementView,), members)
    return view_class.as_view()


def patterns() -> list[URLPattern]:
    """A URL pattern for each route. It is named after the route's first operation, such as `api-list_studies`."""
    url_patterns = []
    for route, operations in ROUTES.items():
        first, *_ = operations.values()
        url_patterns.append(path(route, _view(operations), name=f"api-{first.function.__name__}"))
    return url_patterns
