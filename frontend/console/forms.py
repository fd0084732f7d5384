"""How every form of the console is drawn, and how an action's refusal gets into it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting

from studies.definition.base import require_storable
from studies.definition.faults import FaultyStudy
from studies.refusals import Refused


class Renderer(TemplatesSetting):
    form_template_name = "console/forms/form.html"
    field_template_name = "console/forms/field.html"


class StorableText(forms.CharField):
    """Text that the database, a mail and an export can all hold. With `rows`, it has several lines."""

    def __init__(self, *, rows: int = 0, max_length: int = 2_000, **options: Any) -> None:
        widget = forms.Textarea({"rows": rows}) if rows else None
        super().__init__(max_length=max_length, widget=widget, **options)

    def validate(self, value: str) -> None:
        super().validate(value)
        try:
            require_storable(value)
        except ValueError as error:
            raise forms.ValidationError(f"This {error}.") from error


@contextmanager
def refusals_in(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    """Catch a refusal and add it to the form's errors, so that the page comes back with all that was typed.

    After a refusal, the view goes on below the `with` block.
    """
    try:
        yield
    except Refused as refusal:
        form.add_error(field, str(refusal).splitlines())
    except FaultyStudy as faulty:
        form.add_error(field, [str(fault) for fault in faulty.faults])
