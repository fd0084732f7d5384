"""A form for any part of a schema, as a tree of controls. `values.py` reads it back when it is posted."""

import dataclasses
import re
import secrets
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from django.conf import settings

from studies.definition.faults import Fault, Key
from studies.definition.study_file.fields import Field, Json

from .field_rules import asked_fields, field_applies, has_switch, is_checkbox_list, is_default, is_repeated, keyed_items
from .field_text import NUMBER_KINDS, value_to_text
from .widgets import Control, Option, ShownWhen
from .wording import Words, conditions_for_asking, console_message, glossary, is_share, words_for

Labels = Mapping[str, str]
"""The values to choose from, each with its label."""
Choices = Mapping[str, Labels]

# The name of every input starts with this.
ROOT = "f"
# A text that may be longer than this gets a text area.
LONG_TEXT = 10_000


@dataclasses.dataclass
class Form:
    root: Field
    choices: Choices = dataclasses.field(default_factory=dict)
    """The lists that `pick` and `suggest` name in `wording.yaml`."""
    unasked: Collection[str] = ()
    """The ids of fields that get no control unless they already have a value."""
    hints: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    """By a field's id: the value that holds while it is left empty."""
    _controls_by_key: dict[Key, Control] = dataclasses.field(default_factory=dict, init=False)

    def draw(self, values: Json, faults: Iterable[Fault] = (), only: Sequence[str] = ()) -> Control:
        """The whole form, or `only` some of the root's keys. Each fault is shown beside its control."""
        top = Control("part", ROOT, Words("", bare=True))
        self._controls_by_key[()] = top
        self._add_fields(top, self.root, values, (), only)
        for fault in faults:
            control = self._innermost_control(fault.key)
            control.faults.append(console_message(fault, self.root))
        return top

    def draw_new_item(self, list_name: str) -> Control | None:
        """An empty item for a list such as `f.tasks.0.views`. None if the form has no such list."""
        if not re.fullmatch(r"[\w.]+", list_name):
            return None
        field = self._field_named(list_name)
        if not field or not field.item or not is_repeated(field):
            return None
        tag = f"n{secrets.token_hex(3)}"
        return self._draw_item(field, list_name, tag, key=("",), value=None)

    def _field_named(self, name: str) -> Field | None:
        field = self.root
        for segment in name.split(".")[1:]:
            inner = field.item or field.parts.get(segment)
            if not inner:
                return None
            field = inner
        return field

    def _innermost_control(self, key: Key) -> Control:
        while key not in self._controls_by_key:
            key = key[:-1]
        return self._controls_by_key[key]

    def _add_fields(self, container: Control, parent: Field, values: Json, key: Key, only: Sequence[str] = ()) -> None:
        """Put a control for each of the part's fields into the container."""
        asked = asked_fields(parent, values, self.unasked, only)
        for name in _keys_in_form_order(parent):
            if name not in asked:
                continue
            field = asked[name]
            value = values.get(name, field.default)
            control = self._draw_field(field, f"{container.name}.{name}", value, (*key, name))
            control.changed = not is_default(field, value)
            for deciding_key, allowed in conditions_for_asking(field).items():
                control.shown_when = ShownWhen(f"{container.name}.{deciding_key}", " ".join(allowed))
                # A value that does not apply stays in view, for the user to clear.
                control.hidden = not control.changed and not field_applies(field, parent, values)
            if control.words.more:
                container.more.append(control)
            else:
                container.main.append(control)

    def _draw_field(self, field: Field, name: str, value: Any, key: Key) -> Control:
        words = words_for(field)
        control = Control("text", name, words, label=words.label, help=_help_text(field, words))
        self._controls_by_key[key] = control
        if has_switch(field):
            control.has_switch = True
            control.switched_on = value is not None

        if field.kind == "part":
            control.widget = "part"
            self._add_fields(control, field, field.spelt_out(value), key)
        elif is_repeated(field):
            control.widget = "items"
            for index, (item_key, item) in enumerate(keyed_items(value)):
                control.main.append(self._draw_item(field, name, str(index), (*key, item_key), item))
        else:
            control.value = value_to_text(field, value)
            control.placeholder = value_to_text(field, self.hints.get(field.id))
            self._choose_widget(control, field)
        return control

    def _draw_item(self, list_field: Field, list_name: str, tag: str, key: Key, value: Any) -> Control:
        item_field = list_field.item
        assert item_field
        words = words_for(list_field)
        item = Control("item", f"{list_name}.{tag}", words, label=words.noun or "Item", list_name=list_name, tag=tag)
        if list_field.kind == "mapping":
            key_words = Words("", short=True)
            item.main.append(Control("text", f"{item.name}:key", key_words, label=words.key or "Name", value=key[-1]))
        if item_field.kind == "part":
            self._add_fields(item, item_field, item_field.spelt_out(value), key)
        else:
            value_control = self._draw_field(item_field, item.name, value, key)
            value_control.label = words.value or "Value"
            value_control.help = ""
            value_control.words = Words("", short=True, add=words.add)
            item.main.append(value_control)
        self._controls_by_key[key] = item
        return item

    def _choose_widget(self, control: Control, field: Field) -> None:
        """For a field that is one input. It stays a line of text unless another widget suits it better."""
        words = control.words
        value_field = field.item or field
        if is_checkbox_list(field):
            control.widget = "ticks"
            control.options = _checkbox_options(control, self._labels_for(value_field, words))
        elif field.kind == "choice" or words.pick:
            control.widget = "cards" if words.cards else "select"
            control.options = _single_choice_options(control, field, self._labels_for(value_field, words))
        elif field.kind == "boolean":
            control.widget = "check"
        elif value_field.kind in NUMBER_KINDS:
            if not field.item:  # Several numbers are typed on one line, with commas.
                control.widget = "number"
            if is_share(value_field):
                control.unit = "%"
        elif field.kind == "time":
            control.widget = "time"
            control.unit = settings.TIME_ZONE
        elif field.item:
            control.widget = "lines"
        elif "\n" in control.value or field.schema.get("maxLength", 0) > LONG_TEXT:
            control.widget = "markdown"

    def _labels_for(self, field: Field, words: Words) -> Labels:
        if self.choices.get(words.pick):
            return self.choices[words.pick]
        return {value: words.choices.get(value, value) for value in field.schema.get("enum", ())}


def _keys_in_form_order(parent: Field) -> list[str]:
    """As in `wording.yaml`, and then the keys that it does not have."""
    worded = list(glossary().get(parent.model, ()))
    return worded + [key for key in parent.parts if key not in worded]


def _help_text(field: Field, words: Words) -> str:
    if words.help is not None:
        return words.help
    description = " ".join(field.schema["description"].split())
    return description.replace("`", "")


def _checkbox_options(control: Control, labels: Labels) -> list[Option]:
    """A browser posts ticked boxes in the page's order. That order counts, so it must be the stored one."""
    ticked = control.value.split("\n") if control.value else []
    if control.words.pick:
        values = list(dict.fromkeys([*ticked, *labels]))
    else:
        # The schema's own choices keep their order, or else its reverse, as `support: [XAI, AI]` needs.
        unknown = [value for value in ticked if value not in labels]
        values = list(dict.fromkeys([*unknown, *labels]))
        ticked_in_page_order = [value for value in values if value in ticked]
        if ticked_in_page_order != ticked:
            values.reverse()
    return [Option(value, labels.get(value, value), chosen=value in ticked) for value in values]


def _single_choice_options(control: Control, field: Field, labels: Labels) -> list[Option]:
    offered = {}
    if field.default is None:
        offered[""] = control.words.empty or "Choose…"
    offered.update(labels)
    if control.value and control.value not in offered:
        offered[control.value] = control.value  # A stored value is not lost because it is wrong.

    options = []
    for value, label in offered.items():
        description = control.words.cards.get(value, "")
        options.append(Option(value, label, chosen=value == control.value, description=description))
    return options
