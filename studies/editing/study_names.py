"""Choosing and changing a study's name, which is part of its addresses."""

from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Value
from django.db.models.functions import Concat, Substr
from django.utils.text import slugify
from pydantic import TypeAdapter, ValidationError

from studies.definition.faults import Fault, FaultyStudy
from studies.definition.study import Definition
from studies.models import Study

COPY_SUFFIXES = ("-preview", "-pilot", "-rehearsal")
MAX_LENGTH_FROM_TITLE = 40
NAME_VALIDATOR: TypeAdapter[str] = TypeAdapter(Definition.model_fields["name"].rebuild_annotation())


def unused_name_from(title: str) -> str:
    """For the title "Knee MRI": `knee-mri`, or else `knee-mri-2`, and so on."""
    stem = slugify(title)[:MAX_LENGTH_FROM_TITLE].strip("-_") or "study"
    name = stem
    if stem.endswith(COPY_SUFFIXES):
        name = f"{stem}-1"
    number = 1
    while Study.objects.filter(name=name).exists():
        number += 1
        name = f"{stem}-{number}"
    return name


def save_with_name(study: Study, name: Any) -> None:
    """Save a new study under this name, or rename an unlaunched one. Raises `FaultyStudy` if it cannot have it."""
    _check_name(study, name)
    old_name = study.name
    study.name = name
    try:
        with transaction.atomic():
            if study.pk:
                study.save(update_fields=["name"])
            else:
                study.save()
            # The copies are renamed too. Otherwise a study that later takes the old name would replace them.
            copy_suffix = Substr("name", len(old_name) + 1)
            study.copies.update(name=Concat(Value(name), copy_suffix))
    except IntegrityError:
        study.name = old_name
        raise _name_error(f"Another study is called '{name}'. Choose another name.", "name_taken") from None


def _check_name(study: Study, name: Any) -> None:
    if study.state != Study.State.DRAFT:
        raise _name_error(f"A launched study keeps its name, '{study.name}'.", "name_fixed")
    try:
        NAME_VALIDATOR.validate_python(name)
    except ValidationError:
        message = "Use up to 50 lower-case letters, digits, - and _, starting with a letter or digit."
        raise _name_error(message, "invalid_name") from None
    if name.endswith(COPY_SUFFIXES):
        message = f"Names that end in {', '.join(COPY_SUFFIXES)} are kept for copies. Choose another."
        raise _name_error(message, "reserved_name")


def _name_error(message: str, code: str) -> FaultyStudy:
    return FaultyStudy([Fault(message, key=("name",), code=code)])
