"""The bodies and query parameters that several operations of the management API share.

Users generate clients from the OpenAPI schema, in which a body's class name, its docstring and the docstrings of its
fields all appear. So a class that is renamed keeps its old name there, with `named_in_schema`.
"""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any, Literal, Self, TypeVar

from django.core.files.uploadedfile import UploadedFile
from pydantic import BaseModel, ConfigDict, Field, InstanceOf, WithJsonSchema, create_model

from studies.definition.base import UNSTORABLE, WITHOUT_SOURCE, Line
from studies.definition.faults import Fault

MAX_FAULTS_LISTED = 1000

Model = TypeVar("Model", bound=BaseModel)
Revision = Annotated[int, Field(ge=0, lt=2**31, description="The draft's revision that you read.")]
File = Annotated[InstanceOf[UploadedFile], WithJsonSchema({"type": "string", "format": "binary"})]
RoleName = Literal["owner", "editor", "analyst", "monitor"]


def named_in_schema(name: str) -> Callable[[type[Model]], type[Model]]:
    """Decorate a body whose name in the schema differs from its name in the code."""

    def rename(model: type[Model]) -> type[Model]:
        return create_model(
            name, __base__=model, __doc__=model.__doc__, __module__=model.__module__, __cls_kwargs__=WITHOUT_SOURCE
        )

    return rename


class RequestData(BaseModel):
    """A request's JSON body, or its query parameters. Unknown keys are refused."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class MultipartBody(RequestData):
    """A multipart form, for a request that uploads files."""


class ResponseBody(BaseModel):
    """A response's JSON body. Each lists its fields, so that a new database column never leaks by itself."""

    model_config = ConfigDict(
        from_attributes=True, use_attribute_docstrings=True, json_schema_serialization_defaults_required=True
    )

    @classmethod
    def from_object(cls, source: object, **given: Any) -> Self:
        """Take each field from the attribute of `source` with the same name, unless it is given."""
        copied = {name: getattr(source, name) for name in cls.model_fields if name not in given}
        return cls(**copied, **given)


class PageQuery(RequestData):
    """The query parameters of a list that can be long."""

    offset: int = Field(0, ge=0, lt=2**31)
    """How many to skip."""
    limit: int = Field(1_000, ge=1, le=10_000)
    """The most to return. A shorter list is the last."""

    def page_of(self, rows: Any) -> Any:
        return rows[self.offset : self.offset + self.limit]


class Reason(RequestData):
    reason: Line
    """It is kept in the audit trail."""


class Count(ResponseBody):
    count: int


class FaultFound(ResponseBody):
    message: str
    file: str
    key: list[str | int]
    """The path to a value of the design, with list items counted from 0; or a column of the case table."""
    row: int | None

    @classmethod
    def from_fault(cls, fault: Fault) -> Self:
        """A fault can quote what was sent, so characters that JSON cannot encode are taken out."""
        key = [UNSTORABLE.sub("", part) if isinstance(part, str) else part for part in fault.key]
        return cls.from_object(fault, message=UNSTORABLE.sub("", fault.message), key=key)


def first_faults(faults: list[Fault]) -> list[FaultFound]:
    return [FaultFound.from_fault(fault) for fault in faults[:MAX_FAULTS_LISTED]]


class Problem(ResponseBody):
    code: str
    """For programs."""
    detail: str
    """What went wrong, and what to do."""
    faults: list[FaultFound] = []


class JobState(ResponseBody):
    id: int
    kind: str
    state: Literal["queued", "running", "done", "failed"]
    progress: float
    """From 0 to 1."""
    result: dict[str, Any] | None
    error: str
    created_at: datetime
    finished_at: datetime | None
