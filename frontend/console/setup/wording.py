"""The schema's keys, and the faults that name them, in a clinician's words."""

import re
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from django.utils.text import capfirst
from ruamel.yaml import YAML

from metrics.endpoints import endpoints
from studies.definition.advice_sources import ADVICE_SOURCES
from studies.definition.answer_kinds import ANSWER_KINDS
from studies.definition.faults import Fault, Key
from studies.definition.kinds import KindRegistry
from studies.definition.study_file.fields import STUDY, Field
from studies.languages import LANGUAGE_NAMES

from .wording_by_code import percentage_remedy, reworded

# The markup of a fault's message: a key or a value is in backticks, and a metric in single quotes.
SCHEMA_TERM = re.compile(r"`([^`]+)`")
ARTICLE_BEFORE_TERM = re.compile(r"\bA (?=`\w+`)")
QUOTED_NAME = re.compile(r"'(\w+)'")


@dataclass(frozen=True)
class Words:
    """See the top of `wording.yaml`."""

    label: str
    help: str | None = None
    more: bool = False
    when: dict[str, list[str]] = field(default_factory=dict)
    short: bool = False
    heading: str | None = None
    choices: dict[str, str] = field(default_factory=dict)
    cards: dict[str, str] = field(default_factory=dict)
    suggest: str = ""
    pick: str = ""
    empty: str = ""
    switch: str = ""
    noun: str = ""
    add: str = ""
    key: str = ""
    value: str = ""
    named_after: str = ""
    row: bool = False
    bare: bool = False
    blanks: bool = False
    rows: int = 3


@cache
def glossary() -> dict[str, dict[str, Words]]:
    """The words for each key, by the name of its part."""
    parts = YAML(typ="safe").load(files(__package__).joinpath("wording.yaml").read_bytes())
    parts["Definition"]["language"]["choices"] = LANGUAGE_NAMES
    _add_words_of_kinds(parts["Answer"], ANSWER_KINDS)
    _add_words_of_kinds(parts["Advice"], ADVICE_SOURCES)
    parts["Advice"]["source"]["cards"] = {name: source.summary for name, source in ADVICE_SOURCES.by_name.items()}
    words_by_part = {}
    for part, keys in parts.items():
        words_by_part[part] = {key: Words(**words) for key, words in keys.items()}
    return words_by_part


def _add_words_of_kinds(keys: dict[str, Any], registry: KindRegistry[Any]) -> None:
    """A kind names itself, and those of its keys that `wording.yaml` does not."""
    keys[registry.key]["choices"] = {name: kind.title for name, kind in registry.by_name.items()}
    for kind in registry.by_name.values():
        for key, kind_field in kind.model_fields.items():
            keys.setdefault(key, {"label": kind_field.title or _label_from_key(key)})
    for words in keys.values():
        if "not_for" in words:
            not_for = words.pop("not_for")
            words["when"] = {registry.key: [name for name in registry.by_name if name not in not_for]}


def _label_from_key(key: str) -> str:
    return key.replace("_", " ").capitalize()


def words_for(part: Field) -> Words:
    model, _, key = part.id.partition(".")
    return glossary().get(model, {}).get(key) or Words(_label_from_key(key))


def conditions_for_asking(part: Field) -> dict[str, list[str]]:
    """The values that other keys of its part must have for this one to be asked."""
    needed = part.only_with
    if needed:
        return {needed.key: needed.values}
    return words_for(part).when


def is_share(part: Field) -> bool:
    """Shares are stored from 0 to 1, and typed as percentages."""
    lowest = part.schema.get("minimum", part.schema.get("exclusiveMinimum"))
    highest = part.schema.get("maximum", part.schema.get("exclusiveMaximum"))
    return part.kind == "number" and lowest == 0 and highest == 1


def _fields_along(key: Key, root: Field) -> list[Field]:
    """The field of each name or index in a key, as far as they exist."""
    fields = []
    outer = root
    for name in key:
        inner = outer.item or outer.parts.get(str(name))
        if not inner:
            break
        fields.append(inner)
        outer = inner
    return fields


def describe_key(key: Key, root: Field = STUDY) -> str:
    """A key in the words of the forms, such as `Task 1 › The answer › Options`."""
    labels: list[str] = []
    for part, name in zip(_fields_along(key, root), key, strict=False):
        words = words_for(part)
        if isinstance(name, int):
            # `Task 1` takes the place of `Tasks`.
            labels[-1] = f"{words.noun or words.label} {name + 1}"
        elif part.id.endswith(f".{name}"):
            labels.append(words.label)
        else:
            labels.append(name)  # The author chose this key, as for a subscale.
    return " › ".join(labels)


def console_message(fault: Fault, root: Field = STUDY) -> str:
    """A fault in the console's words, with the labels that the forms give its keys and metrics."""
    fields = _fields_along(fault.key, root)
    if fields and is_share(fields[-1]) and "typed" in fault.values:
        return percentage_remedy(fault.values["typed"])
    message = reworded(fault)
    if fault.key[:1] == ("analysis",):
        message = QUOTED_NAME.sub(_endpoint_label, message)
    # Several parts can have a key of one name, so those around the fault are asked first.
    nearest_models = [part.model for part in reversed(fields) if part.model]
    return _with_labels(message, [*nearest_models, *glossary()])


def _endpoint_label(quoted: re.Match[str]) -> str:
    endpoint = endpoints().get(quoted[1])
    if not endpoint:
        return quoted[0]
    return f"“{capfirst(endpoint.name)}”"


def _with_labels(message: str, models: list[str]) -> str:
    def quoted_label(term: re.Match[str]) -> str:
        return f"“{label_of(term[1], models) or term[1]}”"

    # A label such as “A number” brings its own article.
    message = ARTICLE_BEFORE_TERM.sub("", message)
    return SCHEMA_TERM.sub(quoted_label, message)


def label_of(term: str, models: list[str]) -> str | None:
    """What the forms call a key, a value, or `key: value`, in the first of these models that has it."""
    for model in models:
        label = _label_in_part(term, glossary().get(model, {}))
        if label is not None:
            return label
    return None


def _label_in_part(term: str, words_by_key: dict[str, Words]) -> str | None:
    key, _, value = term.partition(": ")
    if value and key in words_by_key:
        words = words_by_key[key]
        if value in words.choices:
            return words.choices[value]
        if not words.choices:
            return f"{words.label}: {value}"
    for words in words_by_key.values():
        if term in words.choices:
            return words.choices[term]
    if term in words_by_key:
        return words_by_key[term].label
    return None
