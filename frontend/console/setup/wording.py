"""The schema's keys, and the faults that name them, in a clinician's words."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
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
from studies.definition.study_file.parsing import WORDING
from studies.languages import LANGUAGE_NAMES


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
    return {part: {key: Words(**words) for key, words in keys.items()} for part, keys in parts.items()}


def _add_words_of_kinds(keys: dict[str, Any], registry: KindRegistry[Any]) -> None:
    """A kind names itself, and those of its keys that `wording.yaml` does not."""
    keys[registry.key]["choices"] = {name: kind.title for name, kind in registry.by_name.items()}
    for kind in registry.by_name.values():
        for key, kind_field in kind.model_fields.items():
            keys.setdefault(key, {"label": kind_field.title or _label_from_key(key)})


def _label_from_key(key: str) -> str:
    return key.replace("_", " ").capitalize()


def words_for(part: Field) -> Words:
    model, _, key = part.id.partition(".")
    return glossary().get(model, {}).get(key) or Words(_label_from_key(key))


def conditions_for_asking(part: Field) -> dict[str, list[str]]:
    """The values that other keys of its part must have for this one to be asked."""
    needed = part.only_with
    return {needed.key: needed.values} if needed else words_for(part).when


def trail(key: Key, root: Field = STUDY) -> list[tuple[Field, str | int]]:
    """The fields that a key leads through, as far as they exist."""
    found: list[tuple[Field, str | int]] = []
    for step in key:
        if not (inner := root.item or root.parts.get(str(step))):
            break
        found.append((root := inner, step))
    return found


def describe_key(key: Key, root: Field = STUDY) -> str:
    """Such as `Task 1 › The answer › Options`."""
    names: list[str] = []
    for part, step in trail(key, root):
        words = words_for(part)
        if isinstance(step, int):
            names[-1] = f"{words.noun or words.label} {step + 1}"
        else:
            names.append(words.label if part.id.endswith(f".{step}") else step)
    return " › ".join(names)


PLAINER = {
    WORDING["missing"]: "Fill this in.",
    WORDING["string_type"]: "Fill this in.",
    WORDING["string_too_short"]: "Fill this in.",
    " See `firstread analyze --help`.": "",
    ", unable to parse string as an integer": "",
    ", unable to parse string as a number": "",
    "a valid integer": "a whole number",
    "a valid number": "a number",
    "List should have": "It needs",
    "String should have": "It can have",
    r"String should match pattern '^(https?://\S+)?$'": "Give an address that starts with https://",
    "Remove the key": "Clear this",
    "remove the key": "clear this",
    "Add `intermediate: true`": "Tick `intermediate`",
    "say `any_advice: true`": "tick `any_advice`",
    "Write `type": "Choose `type",
    "Check it with `preview`": "Look at it under “Cases”",
    "Use `kind": "Choose `kind",
    "in a column `excluded`": "under “Cases”",
    "primary_group picks one result of the primary endpoint, so name that in primary": "Choose a `primary` first",
    "write primary_group as": "Write it as",
    ": [0.1, 0.2]": ", such as 10, 20",
    "say so under `inspected_media`": "tick it under “Check and launch”",
    "Rename it.": "Match it under “Columns”.",
    "Rename this one.": "Leave it out under “Columns”, or rename it.",
}


def console_message(fault: Fault, root: Field = STUDY) -> str:
    """A fault is worded for the author of a file. Here its keys and metrics get the labels that the forms give them."""
    path = [part for part, _ in trail(fault.key, root)]
    if path and is_share(path[-1]) and "Found" in fault.message:
        return _about_a_percentage(fault.message)
    nearest_first = [part.model for part in reversed(path) if part.model] + list(glossary())
    message = fault.message
    for technical, plain in PLAINER.items():
        message = message.replace(technical, plain)
    message = re.sub(r" Its code is '\w+'\.", "", message)
    if fault.key[:1] == ("analysis",):
        message = re.sub(r"'(\w+)'", _endpoint_name, message)
    message = re.sub(r"\bA (`\w+`)", r"\1", message)
    return re.sub(r"`([^`]+)`", lambda quoted: f"“{label_of(quoted[1], nearest_first) or quoted[1]}”", message)


def _about_a_percentage(message: str) -> str:
    if not (found := re.match(r"Found '0?,(\d+)'", message)):
        return "Give a percentage from 0 to 100."
    meant = f"{Decimal(f'0.{found[1]}').scaleb(2):f}"
    return f"Did you mean {meant}%? Then write {meant}. For less than one per cent, write 0.{found[1]}% with its sign."


def label_of(term: str, models: list[str]) -> str | None:
    """What the forms call a key, a value, or `key: value`, in the first of these models that has it."""
    name, _, value = term.partition(": ")
    for model in models:
        keys = glossary().get(model, {})
        if value and name in keys and (value in keys[name].choices or not keys[name].choices):
            return keys[name].choices.get(value) or f"{keys[name].label}: {value}"
        for words in keys.values():
            if term in words.choices:
                return words.choices[term]
        if term in keys:
            return keys[term].label
    return None


def _endpoint_name(quoted: re.Match[str]) -> str:
    endpoint = endpoints().get(quoted[1])
    return f"“{capfirst(endpoint.name)}”" if endpoint else quoted[0]


def is_share(part: Field) -> bool:
    """Shares are stored from 0 to 1, and typed as percentages."""
    low, high = (
        part.schema.get(f"{end}imum", part.schema.get(f"exclusive{end.title()}imum")) for end in ("min", "max")
    )
    return part.kind == "number" and (low, high) == (0, 1)
